_BASE_: ../../../configs/east_contrast/ablation/dense.yaml
INPUT:
  VIEWS: {DEGRADE_PROBABILITY: 0.4}
