# Table 1, ICDAR 2015: 40 epochs, from the model that mlt2017.yaml trains.
_BASE_: base.yaml
MODEL:
  WEIGHTS: output/core_text/mlt2017/model_final.pth
DATASETS:
  TRAIN: [icdar2015_train]
  VAL: [icdar2015_val]
  TEST: [icdar2015_test]
SOLVER: {BASE_LR: 0.002, MAX_ITER: 2500, STEPS: [1250]}
OUTPUT_DIR: output/core_text/icdar2015
