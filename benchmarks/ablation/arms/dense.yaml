_BASE_: ../../../configs/east_contrast/ablation/degraded_no_contrast.yaml
MODEL:
  META_ARCHITECTURE: DenseEast
  EAST:
    CONTRAST: {WEIGHT: 0.2, TEMPERATURE: 0.2, HIDDEN_DIM: 128, EMBEDDING_DIM: 64}
