# The paper's model and augmentation. Leaves add the data and the schedule.
MODEL:
  META_ARCHITECTURE: CoreText
  MASK_ON: true
  BACKBONE: {NAME: build_timm_fpn_backbone, FREEZE_AT: 2}
  TIMM: {NAME: resnet50.a1_in1k}
  FPN:
    IN_FEATURES: [res2, res3, res4, res5]
  ANCHOR_GENERATOR:
    SIZES: [[19.28], [38.56], [77.12], [154.24], [308.48]]  # 4.82 x stride
    # Height / width: the inverses of the paper's 0.57, 1.10, 1.82, 2.81 and 5.54.
    ASPECT_RATIOS: [[1.754, 0.909, 0.549, 0.356, 0.181]]
  PROPOSAL_GENERATOR: {NAME: TextRPN}
  RPN:
    IN_FEATURES: [p2, p3, p4, p5, p6]
    PRE_NMS_TOPK_TRAIN: 2000
    PRE_NMS_TOPK_TEST: 1000
    POST_NMS_TOPK_TRAIN: 1000
    POST_NMS_TOPK_TEST: 1000
  ROI_HEADS:
    NAME: CoreROIHeads
    NUM_CLASSES: 1
    IN_FEATURES: [p2, p3, p4, p5]
    BATCH_SIZE_PER_IMAGE: 512
    POSITIVE_FRACTION: 0.25
    NMS_THRESH_TEST: 0.5
    SCORE_THRESH_TEST: 0.2  # the least score that is worth a mask; TEST.SCORE_THRESHOLD comes after
  ROI_BOX_HEAD: {NUM_FC: 2, FC_DIM: 1024, POOLER_RESOLUTION: 7}
  ROI_MASK_HEAD: {NUM_CONV: 4, POOLER_RESOLUTION: 14}
INPUT:
  CROP: {TYPE: stretch, SIZE: 640, FLIP_PROBABILITY: 0.5}
  # The long side goes to MAX_SIZE_TEST.
  MIN_SIZE_TEST: 100000
  MAX_SIZE_TEST: 1920
SOLVER:
  IMS_PER_BATCH: 16
  MOMENTUM: 0.9
  WEIGHT_DECAY: 0.0001
  WEIGHT_DECAY_NORM: 0.0001
  WARMUP_ITERS: 500
  MAX_GRADIENT_NORM: 35.0
  CHECKPOINT_PERIOD: 1000
TEST:
  DETECTIONS_PER_IMAGE: -1  # no cap beyond the number of proposals
  EVAL_PERIOD: 5000
