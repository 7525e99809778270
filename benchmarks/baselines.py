"""What our models are timed against: stock detectron2, and plain PyTorch."""

from importlib.resources import files

import cv2
import numpy as np
import torch
from detectron2.config import CfgNode, get_cfg
from detectron2.modeling import build_model
from detectron2.structures import Instances
from torch import Tensor, nn

from core_text.relation import RelationBlock
from east_contrast.model import ContrastiveEast
from textdet.training.config import LocalConfigFile

_RECIPE = "model_zoo/configs/COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_1x.yaml"


def stock_config() -> CfgNode:
    """detectron2's Mask R-CNN R50-FPN, for one class."""
    cfg, recipe = get_cfg(), LocalConfigFile.load_yaml_with_base(str(files("detectron2") / _RECIPE))
    cfg.merge_from_other_cfg(CfgNode(recipe))
    cfg.MODEL.DEVICE = "cpu"
    cfg.MODEL.ROI_HEADS.NUM_CLASSES = 1
    cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST = 0.0
    return cfg


def stock_mask_rcnn() -> nn.Module:
    model = build_model(stock_config())
    for name, buffer in model.named_buffers():
        # Random weights under frozen BatchNorm would grow the features until the boxes overflow.
        if name.endswith("running_var"):
            buffer.fill_(100 if "stem" in name else 2)
    return model


def pasted_rectangles(found: Instances) -> list[object]:
    """The largest part of each full-size mask."""
    masks = found.pred_masks.cpu().numpy().view(np.uint8)
    parts = (
        cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0] for mask in masks
    )
    return [cv2.minAreaRect(max(each, key=cv2.contourArea)) for each in parts if each]


def plain_east(cfg: CfgNode) -> nn.Module:
    """The same network, in PyTorch's default memory order."""
    model = ContrastiveEast(cfg)
    model.backbone.body.register_forward_pre_hook(lambda _, images: images[0].contiguous())
    return model


def literal_relation(block: RelationBlock, appearance: Tensor, boxes: Tensor) -> Tensor:
    """Eqs. 1 and 2 of CORE-Text, head by head."""
    centres, sizes = (boxes[:, 2:] + boxes[:, :2]) / 2, boxes[:, 2:] - boxes[:, :2]
    offsets = ((centres[:, None] - centres).abs() / sizes[:, None]).clamp(min=1e-3)
    ratios = torch.cat([offsets, sizes[:, None] / sizes], dim=2).log()
    phases = (100 * ratios[..., None] / 1000 ** (torch.arange(8).to(boxes) / 8)).flatten(2)
    geometry = block.geometry(torch.cat([phases.sin(), phases.cos()], dim=2)).clamp(min=1e-6)
    projections = (
        layer(appearance).chunk(block.num_heads, dim=1)
        for layer in (block.query, block.key, block.value)
    )
    heads = []
    for prior, queries, keys, values in zip(geometry.unbind(2), *projections, strict=True):
        weights = prior * (queries @ keys.T / keys.shape[1] ** 0.5).exp()
        heads.append(weights / weights.sum(dim=1, keepdim=True) @ values)
    return torch.cat(heads, dim=1)
