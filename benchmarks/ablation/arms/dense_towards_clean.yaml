_BASE_: dense.yaml
MODEL:
  META_ARCHITECTURE: TowardsCleanEast
  EAST:
    CONTRAST: {WEIGHT: 0.05}
