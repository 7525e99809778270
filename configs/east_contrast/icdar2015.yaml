# Table 2, and the row CJ of Table 4.
_BASE_: base.yaml
DATASETS:
  TRAIN: [icdar2015_train]
  VAL: [icdar2015_val]
  TEST: [icdar2015_test]
OUTPUT_DIR: output/east_contrast/icdar2015
