# Table 1, MLT: 40 epochs of phase 1, then 160. The test set gives a zip for the official server.
_BASE_: base.yaml
DATASETS:
  TRAIN: [mlt2017_trainval]
  TEST: [mlt2017_test]
SOLVER:
  PHASE1: {ITERS: 18000, BASE_LR: 0.02}
  BASE_LR: 0.04
  MAX_ITER: 90000
  STEPS: [45000, 72000]
OUTPUT_DIR: output/core_text/mlt2017
