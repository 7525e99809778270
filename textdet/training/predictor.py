"""Running a PyTorch model on images."""

from functools import partial

import torch
from detectron2.config import CfgNode
from detectron2.evaluation import inference_context
from torch import nn

from textdet.formats.images import Pixels
from textdet.inference.decoding import DecodingSettings, Outputs
from textdet.inference.pipeline import InferenceSettings, Pipeline
from textdet.training.devices import fast_arithmetic
from textdet.training.loader import image_tensor
from textdet.training.methods import find_method

_PROPOSALS_PER_WORD = 6  # about as many as NMS leaves around one


def build_pipeline(cfg: CfgNode, model: nn.Module, *, curved_data: bool = False) -> Pipeline:
    return Pipeline(partial(_run, cfg, model), inference_settings(cfg, curved_data=curved_data))


def inference_settings(cfg: CfgNode, *, curved_data: bool = False) -> InferenceSettings:
    kind = find_method(cfg.MODEL.META_ARCHITECTURE).output_kind
    decoding = {key.lower(): value for key, value in cfg.TEST.DECODING.items()}
    shape = decoding.pop("shape")
    has_masks = kind == "box_masks"
    proposals = cfg.MODEL.RPN.POST_NMS_TOPK_TEST if has_masks else 0
    curved = has_masks and (curved_data if shape == "auto" else shape == "curved")
    return InferenceSettings(
        kind,
        DecodingSettings(curved=curved, **decoding),
        cfg.INPUT.MIN_SIZE_TEST,
        cfg.INPUT.MAX_SIZE_TEST,
        all_sizes=cfg.TEST.ALL_SIZES,
        words_per_pass=proposals // _PROPOSALS_PER_WORD,
        max_zoom=cfg.INPUT.MAX_ZOOM_TEST,
        handover_height=cfg.TEST.HANDOVER_HEIGHT,
    )


def _run(cfg: CfgNode, model: nn.Module, image: Pixels) -> Outputs:
    with inference_context(model), torch.no_grad(), fast_arithmetic(cfg):
        (outputs,) = model([{"image": image_tensor(image)}])
    return {name: tensor.float().cpu().numpy() for name, tensor in outputs.items()}
