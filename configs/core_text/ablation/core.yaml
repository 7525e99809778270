# Table 2, Base + CORE: 40 epochs on MLT's training set, scored on its validation set. The
# threshold comes from held-out training images.
_BASE_: ../base.yaml
DATASETS:
  TRAIN: [mlt2017_train]
  TEST: [mlt2017_val]
SOLVER: {BASE_LR: 0.04, MAX_ITER: 18000, STEPS: [9000, 14400]}
OUTPUT_DIR: output/core_text/ablation/core
