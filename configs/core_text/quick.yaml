# The compact model on generated images, in a few minutes.
_BASE_: cpu_icdar2015.yaml
MODEL:
  RPN: {POST_NMS_TOPK_TRAIN: 64, POST_NMS_TOPK_TEST: 100}
DATASETS:
  TRAIN: [synth_train]
  VAL: [synth_val]
  TEST: [synth_test]
DATALOADER: {CROPS_PER_IMAGE: 1}
INPUT:
  MOSAIC: [2, 2]
  CROP: {SIZE: 256, SCALES: [0.8, 1.2]}
SOLVER: {IMS_PER_BATCH: 3, BASE_LR: 0.001, WARMUP_ITERS: 40, MAX_ITER: 300}
OUTPUT_DIR: output/core_text/quick
