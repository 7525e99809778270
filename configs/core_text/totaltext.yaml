# Table 1, Total-Text.
_BASE_: icdar2015.yaml
DATASETS:
  TRAIN: [totaltext_train]
  VAL: [totaltext_val]
  TEST: [totaltext_test]
INPUT: {MAX_SIZE_TEST: 1280}
SOLVER: {MAX_ITER: 3140, STEPS: [1570]}
OUTPUT_DIR: output/core_text/totaltext
