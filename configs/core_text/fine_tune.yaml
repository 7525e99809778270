# The bundled model on your own labels: give DATASETS.TRAIN and an OUTPUT_DIR.
_BASE_: bundled.yaml
MODEL: {WEIGHTS: core-text}
DATASETS: {TRAIN: [], VAL: [], TEST: []}
SYNTH: {SHARE: 0.0, FONTS: []}
INPUT:
  MOSAIC: [2, 2]
SOLVER: {BASE_LR: 0.0002, WARMUP_ITERS: 30, MAX_ITER: 450, CHECKPOINT_PERIOD: 150}
TEST:
  EVAL_PERIOD: 150
  DECODING: {SHAPE: auto}
OUTPUT_DIR: output/core_text/fine_tune
