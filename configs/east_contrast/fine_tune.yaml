# The bundled model on your own labels: give DATASETS.TRAIN and an OUTPUT_DIR.
_BASE_: bundled.yaml
MODEL:
  WEIGHTS: east
DATASETS: {TRAIN: [], VAL: [], TEST: []}
SYNTH: {SHARE: 0.0, FONTS: []}
INPUT:
  MOSAIC: [2, 2]
SOLVER: {BASE_LR: 0.0003, WARMUP_ITERS: 30, MAX_ITER: 450, CHECKPOINT_PERIOD: 150}
TEST: {EVAL_PERIOD: 150, SCORE_THRESHOLD: -1.0}
OUTPUT_DIR: output/east_contrast/fine_tune
