# The compact model on generated images, in a few minutes.
_BASE_: cpu_icdar2015.yaml
MODEL:
  EAST:
    CONTRAST: {START_ITER: 250}
DATASETS:
  TRAIN: [synth_train]
  VAL: [synth_val]
  TEST: [synth_test]
DATALOADER: {CROPS_PER_IMAGE: 1}
INPUT:
  MOSAIC: [2, 2]
  CROP: {SIZE: 256, SCALES: [0.8, 1.2]}
SOLVER: {IMS_PER_BATCH: 3, BASE_LR: 0.004, WARMUP_ITERS: 30, MAX_ITER: 300}
TEST:
  # So short a run is not yet sure of any pixel.
  DECODING: {PIXEL_THRESHOLD: 0.5, SCORE_BY_PEAK: false}
OUTPUT_DIR: output/east_contrast/quick
