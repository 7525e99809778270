# Beyond the paper: NT-Xent between matching locations of a clean and a degraded view.
_BASE_: degraded_no_contrast.yaml
MODEL:
  EAST:
    CONTRAST: {DENSE: true, WEIGHT: 0.2, TEMPERATURE: 0.2, HIDDEN_DIM: 128, EMBEDDING_DIM: 64}
OUTPUT_DIR: output/east_contrast/ablation/dense
