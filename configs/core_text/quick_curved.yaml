# The same on generated curved lines.
_BASE_: quick.yaml
DATASETS:
  TRAIN: [synth_curved_train]
  VAL: [synth_curved_val]
  TEST: [synth_curved_test]
INPUT:
  MOSAIC: [1, 1]  # the lines are too long for tiles
MODEL:
  RPN: {POST_NMS_TOPK_TRAIN: 32}
SOLVER: {IMS_PER_BATCH: 4, MAX_ITER: 600}
OUTPUT_DIR: output/core_text/quick_curved
