# A compact model for ICDAR 2015 that trains on a CPU.
_BASE_: base.yaml
MODEL:
  BACKBONE: {FREEZE_AT: 1}
  TIMM: {NAME: mobilenetv3_large_100.ra_in1k, FIXED_GATES: true, AFTER_POOLING: false}
  EAST:
    MERGE_CHANNELS: [128, 64, 32]
    ANGLE_WEIGHT: 20.0
    CROSS_ENTROPY_WEIGHT: 5.0
    WORD_BALANCE: 0.5
    # Never reached: at this size the branch lowers Hmean, and its second view doubles the cost.
    CONTRAST: {WEIGHT: 0.1, START_ITER: 1000000}
DATASETS:
  TRAIN: [icdar2015_train]
  VAL: [icdar2015_val]
  TEST: [icdar2015_test]
DATALOADER: {CROPS_PER_IMAGE: 8, REPEAT_BY_WORDS: true}
INPUT:
  MOSAIC: [3, 5]
  CROP: {SIZE: 384, SCALES: [0.7, 1.7], MAX_ASPECT: 1.25, AROUND_TEXT: 0.75}
  JITTER: {STRENGTHS: [0.4, 0.4, 0.4, 0.1]}
SOLVER:
  OPTIMIZER: AdamW
  LOOKAHEAD: {STEPS: 0}
  IMS_PER_BATCH: 2
  BASE_LR: 0.003
  WEIGHT_DECAY: 0.05
  MAX_GRADIENT_NORM: 5.0
  LR_SCHEDULER_NAME: WarmupCosineLR
  WARMUP_ITERS: 150
  MAX_ITER: 11500
  CHECKPOINT_PERIOD: 500
TEST:
  EVAL_PERIOD: 0
  ALL_SIZES: true
  DECODING: {PIXEL_THRESHOLD: 0.8, MERGE_IOU: 0.6, NEAREST_SIDES: true, SCORE_BY_PEAK: true}
OUTPUT_DIR: output/east_contrast/cpu_icdar2015
