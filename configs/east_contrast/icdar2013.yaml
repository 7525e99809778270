# Table 1: 100 and 700 epochs of both ICDAR training sets.
_BASE_: base.yaml
MODEL:
  EAST:
    CONTRAST: {START_ITER: 6150}
DATASETS:
  TRAIN: [icdar2013_train, icdar2015_trainval]
  VAL: [icdar2013_val]
  TEST: [icdar2013_test]
SOLVER: {MAX_ITER: 49200}
OUTPUT_DIR: output/east_contrast/icdar2013
