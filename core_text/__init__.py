"""CORE-Text (Lin et al., 2021). Importing the package registers the method and its parts."""

import warnings

from core_text.config import add_core_config
from core_text.mapper import CoreTextMapper
from core_text.model import CoreText
from core_text.roi_heads import CoreROIHeads
from core_text.rpn import TextRPN
from textdet.training.methods import Method, register_method

__all__ = ["CoreROIHeads", "CoreText", "TextRPN", "add_core_config"]

# detectron2 0.6 calls it the old way, for anchors.
warnings.filterwarnings("ignore", "torch.meshgrid: in an upcoming release")

register_method(CoreText.__name__, Method(add_core_config, CoreTextMapper, "box_masks"))
