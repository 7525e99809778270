"""The config keys of the CORE module. Defaults are the paper's."""

from detectron2.config import CfgNode


def add_core_config(cfg: CfgNode) -> None:
    cfg.MODEL.CORE = core = CfgNode()
    # There is one CORE module for each of ROI_BOX_HEAD.NUM_FC, as wide as ROI_BOX_HEAD.FC_DIM.
    core.RELATION = True  # false gives the paper's Base: plain layers and no contrastive loss
    core.NUM_HEADS = 16  # N_r
    # Beyond the paper: a layer norm before each relation block. Under AdamW the features otherwise
    # grow until the attention saturates, and training diverges.
    core.NORMALISE = False
    # Beyond the paper: at inference, attend only to proposals within this many pixels (0 for all).
    # A model trained on small crops has never seen distant ones, and they mislead it.
    core.TEST_REACH = 0

    core.CONTRAST = CfgNode()
    core.CONTRAST.WEIGHT = 0.01  # lambda; 0 gives the paper's VRM
    core.CONTRAST.TEMPERATURE = 0.2  # tau
    core.CONTRAST.SUB_TEXT_IOF = 0.7  # beta
    core.CONTRAST.EMBEDDING_DIM = 128
    # Also contrast with proposals that belong to no instance, as the authors' released code does.
    core.CONTRAST.BACKGROUND_NEGATIVES = False
