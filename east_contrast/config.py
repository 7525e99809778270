"""The config keys of EAST and its contrastive branch. Defaults are the paper's."""

from detectron2.config import CfgNode

from textdet.degradations import DEGRADATIONS


def add_east_config(cfg: CfgNode) -> None:
    cfg.MODEL.EAST = east = CfgNode()
    east.MERGE_CHANNELS = (128, 64, 32)  # of m1, m2 and m3
    east.SHRINK = 0.3  # how far a word's positive region recedes, in reference lengths l_i
    east.GEOMETRY_WEIGHT = 1.0  # lambda
    east.ANGLE_WEIGHT = 10.0  # lambda_theta
    # Beyond the paper: cross-entropy beside dice, which has no gradient when there is no text.
    east.CROSS_ENTROPY_WEIGHT = 0.0
    # Beyond the paper: a word's pixels weigh (their count) ** -WORD_BALANCE; 1 makes words equal.
    east.WORD_BALANCE = 0.0

    east.CONTRAST = CfgNode()
    east.CONTRAST.WEIGHT = 1.0  # mu; 0 keeps the two views and drops the branch
    east.CONTRAST.TEMPERATURE = 0.5  # tau
    east.CONTRAST.START_ITER = 5000  # until then, detection alone on one view
    east.CONTRAST.GRID = 8  # m3 is pooled to GRID x GRID before it is flattened
    east.CONTRAST.HIDDEN_DIM = 512
    east.CONTRAST.EMBEDDING_DIM = 128

    # Drawn anew for each view, as INPUT.JITTER is.
    cfg.INPUT.VIEWS = views = CfgNode()
    views.BLUR = False
    views.BLUR_PROBABILITY = 0.5
    views.BLUR_SIGMAS = (0.1, 2.0)
    views.GREY = False
    views.GREY_PROBABILITY = 0.2
    # Beyond the paper: how often a crop's last view suffers one of `textdet.degradations`.
    views.DEGRADE_PROBABILITY = 0.0
    views.DEGRADATIONS = tuple(DEGRADATIONS)  # one that is named twice comes twice as often
    # The paper tries these two and rejects them: they break the views' correspondence.
    views.CROP = False
    views.FLIP = False
