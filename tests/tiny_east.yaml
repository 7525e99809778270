# For tests of many runs, which need no more than a model that trains.
_BASE_: ../configs/east_contrast/quick.yaml
MODEL:
  DEVICE: cpu
  TIMM:
    NAME: resnet10t
    WEIGHTS: random
    OPTIONS: {channels: [8, 8, 8, 8], stem_width: 8}
  EAST:
    MERGE_CHANNELS: [8, 8, 8]
    CONTRAST: {HIDDEN_DIM: 8}
DATASETS: {VAL: [], TEST: []}
INPUT:
  MOSAIC: [1, 1]
  CROP: {SIZE: 64}
SOLVER: {IMS_PER_BATCH: 2}
VIS_PERIOD: 0
