"""The config keys that both methods share, on top of detectron2's."""

from detectron2.config import CfgNode

from textdet.inference.pyramid import HANDOVER_HEIGHT


def add_textdet_config(cfg: CfgNode) -> None:
    cfg.SEED = 0
    cfg.VIS_PERIOD = 500  # steps between sample pictures in TensorBoard; 0 for none
    cfg.DATALOADER.NUM_WORKERS = -1  # -1 leaves the cores to the model on a CPU, and is 4 on a GPU
    # Crops taken from an image, in nearby steps, each time that it is decoded.
    cfg.DATALOADER.CROPS_PER_IMAGE = 1
    # An image of n words comes sqrt(n) times an epoch, since a small crop shows few of them.
    cfg.DATALOADER.REPEAT_BY_WORDS = False
    # Chooses the score threshold. If empty, a seeded share of DATASETS.TRAIN is held out.
    cfg.DATASETS.VAL = ()

    # Scenes like those of `textdet synth --varied`, generated while training.
    cfg.SYNTH = CfgNode()
    cfg.SYNTH.SHARE = 0.0  # of the training images
    cfg.SYNTH.FONTS = ()  # folders; with none there is one Latin font
    cfg.SYNTH.PHOTO_SHARE = 0.7  # of the scenes, which are set on an image of DATASETS.TRAIN
    cfg.SYNTH.CURVED_SHARE = 0.0
    cfg.SYNTH.LINE_LABELS = False  # one label for each line, to match data that is labelled so

    cfg.MODEL.DEVICE = "auto"
    cfg.INPUT.FORMAT = "RGB"
    cfg.MODEL.PIXEL_MEAN = [123.675, 116.28, 103.53]
    cfg.MODEL.PIXEL_STD = [58.395, 57.12, 57.375]

    cfg.MODEL.TIMM = CfgNode()
    cfg.MODEL.TIMM.NAME = "resnet50.a1_in1k"
    # "imagenet" (from the Hugging Face hub), "random", or a file. Unused when MODEL.WEIGHTS is set.
    cfg.MODEL.TIMM.WEIGHTS = "imagenet"
    # Read each stage after the max-pool that follows it, as EAST does with VGG.
    cfg.MODEL.TIMM.AFTER_POOLING = False
    # Replace squeeze-and-excitation with learnt gains, which ignore the rest of the image.
    cfg.MODEL.TIMM.FIXED_GATES = False
    cfg.MODEL.TIMM.OPTIONS = CfgNode(new_allowed=True)  # further arguments of timm.create_model

    cfg.INPUT.MAX_ZOOM_TEST = 0.0  # the most that MIN_SIZE_TEST may enlarge by; 0 for no limit
    cfg.INPUT.CROP = CfgNode()
    cfg.INPUT.CROP.SIZE = 640  # training images are squares of this side
    # "window": scale the image and cut a square out. "stretch": cut a part out and resize it.
    cfg.INPUT.CROP.TYPE = "window"
    cfg.INPUT.CROP.SCALES = (0.8, 1.2)  # window: relative to the size used at test time
    cfg.INPUT.CROP.MAX_ASPECT = 1.0  # window: most that x and y scales differ by
    cfg.INPUT.CROP.AROUND_TEXT = 0.0  # window: share of crops that are placed on a word
    # window: the other crops favour railings, lamps and the like, which pass for text, over floors.
    cfg.INPUT.CROP.AROUND_EDGES = False
    cfg.INPUT.CROP.PROBABILITY = 0.5  # stretch: the other images are resized whole
    cfg.INPUT.CROP.SIDE_SHARES = (0.25, 1.0)  # stretch
    cfg.INPUT.CROP.MIN_VISIBLE = 0.5  # a word with less of its area in the crop is ignored
    cfg.INPUT.CROP.MAX_DEGREES = 10.0
    cfg.INPUT.CROP.MAX_SHEAR = 0.0  # the steepest slope that a level line may be given
    cfg.INPUT.CROP.FLIP_PROBABILITY = 0.0
    # The most columns and rows of crops, each from another image, that make up one training image.
    cfg.INPUT.MOSAIC = (1, 1)
    cfg.INPUT.JITTER = CfgNode()
    cfg.INPUT.JITTER.ENABLED = False
    cfg.INPUT.JITTER.STRENGTHS = (0.5, 0.5, 0.5, 0.25)  # brightness, contrast, saturation, hue

    cfg.SOLVER.OPTIMIZER = "SGD"  # or "AdamW", "RAdam"
    cfg.SOLVER.AMP.ENABLED = True  # on CUDA, and on CPUs that have bfloat16
    cfg.SOLVER.MAX_GRADIENT_NORM = 0.0  # over all tensors together; 0 does not clip
    # Each worker passes its share of IMS_PER_BATCH in this many parts, to need less memory.
    cfg.SOLVER.ACCUMULATION_STEPS = 1
    cfg.SOLVER.LOOKAHEAD = CfgNode()
    cfg.SOLVER.LOOKAHEAD.STEPS = 0  # k; 0 turns Lookahead off
    cfg.SOLVER.LOOKAHEAD.ALPHA = 0.5
    # Steps before the MAX_ITER main ones, with an optimiser and a cosine schedule of their own.
    cfg.SOLVER.PHASE1 = CfgNode()
    cfg.SOLVER.PHASE1.ITERS = 0
    cfg.SOLVER.PHASE1.BASE_LR = 0.02

    cfg.TEST.SCORE_THRESHOLD = -1.0  # negative: choose it on the validation data
    # Never shrink an image to INPUT.MAX_SIZE_TEST: cut it into tiles of that side. Look for huge
    # lettering in smaller copies too. The papers test at one size.
    cfg.TEST.ALL_SIZES = False
    cfg.TEST.HANDOVER_HEIGHT = HANDOVER_HEIGHT  # text in a smaller copy counts from this height
    cfg.TEST.PICTURES = 20  # how many of each test set's images are saved with their detections
    # The fields of textdet.inference.decoding.DecodingSettings.
    cfg.TEST.DECODING = CfgNode()
    cfg.TEST.DECODING.NMS_IOU = 0.2
    cfg.TEST.DECODING.SHAPE = "auto"  # "quadrangle", "curved", or "auto" for the dataset's own
    cfg.TEST.DECODING.PIXEL_THRESHOLD = 0.9
    cfg.TEST.DECODING.MERGE_IOU = 0.2
    cfg.TEST.DECODING.NEAREST_SIDES = False
    cfg.TEST.DECODING.SCORE_BY_PEAK = False
    # For masks, on data that is labelled by lines: see textdet.geometry.joining.Joining.
    cfg.TEST.DECODING.JOIN = False
    cfg.TEST.DECODING.JOIN_SCORE = 0.2
    cfg.TEST.DECODING.JOIN_GAP = 0.0
    cfg.TEST.DECODING.JOIN_SIMILARITY = 0.8  # all pass where the model has no contrastive loss
