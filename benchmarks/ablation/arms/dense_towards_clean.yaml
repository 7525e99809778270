_BASE_: ../../../configs/east_contrast/ablation/dense.yaml
MODEL:
  META_ARCHITECTURE: TowardsCleanEast
  EAST:
    CONTRAST: {WEIGHT: 0.05}
