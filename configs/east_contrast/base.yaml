# The paper's model and schedule. Leaves add the data.
MODEL:
  META_ARCHITECTURE: ContrastiveEast
  BACKBONE: {NAME: TimmBackbone, FREEZE_AT: 0}
  TIMM: {NAME: vgg16_bn.tv_in1k, AFTER_POOLING: true}
INPUT:
  CROP: {TYPE: window, SIZE: 512, SCALES: [0.8, 1.2]}
  JITTER: {ENABLED: true}
  MIN_SIZE_TEST: 0
  MAX_SIZE_TEST: 1280
SOLVER:
  OPTIMIZER: RAdam
  LOOKAHEAD: {STEPS: 6, ALPHA: 0.5}
  IMS_PER_BATCH: 20
  BASE_LR: 0.001
  WEIGHT_DECAY: 0.0
  WARMUP_ITERS: 0
  STEPS: []
  MAX_ITER: 40000  # 100 epochs of detection alone, then 700 with the branch
  CHECKPOINT_PERIOD: 1000
TEST:
  EVAL_PERIOD: 5000
