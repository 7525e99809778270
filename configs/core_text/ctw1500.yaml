# Table 1, CTW1500, with its first labels; the names ctw1500_v2_* give the second.
_BASE_: icdar2015.yaml
DATASETS:
  TRAIN: [ctw1500_v1_train]
  VAL: [ctw1500_v1_val]
  TEST: [ctw1500_v1_test]
INPUT: {MAX_SIZE_TEST: 640}
OUTPUT_DIR: output/core_text/ctw1500
