# Table 3: 100 and 700 epochs of MSRA-TD500 with HUST-TR400.
_BASE_: base.yaml
MODEL:
  EAST:
    CONTRAST: {START_ITER: 3500}
DATASETS:
  TRAIN: [msra_td500_train, hust_tr400_trainval]
  VAL: [msra_td500_val]
  TEST: [msra_td500_test]
SOLVER: {MAX_ITER: 28000}
OUTPUT_DIR: output/east_contrast/msra_td500
