_BASE_: ../../../configs/east_contrast/ablation/degraded_no_contrast.yaml
MODEL:
  META_ARCHITECTURE: AgreeingEast
  EAST:
    CONTRAST: {WEIGHT: 2.0}
