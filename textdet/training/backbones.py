"""Any timm model as a detectron2 backbone, alone or under an FPN."""

import math
from typing import Any, Self

import timm
import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import BACKBONE_REGISTRY, FPN, Backbone
from detectron2.modeling.backbone.fpn import LastLevelMaxPool
from torch import Tensor, nn
from torch.nn import functional as F

from textdet.errors import TextdetError
from textdet.training.depthwise import fast_depthwise_gradients
from textdet.training.fixed_gates import fix_gates

STRIDES = {"res2": 4, "res3": 8, "res4": 16, "res5": 32}
# Transformers take any image size only when asked: ViTs in one way, and Swin in another.
_ANY_SIZE_OPTIONS: tuple[dict[str, bool], ...] = (
    {},
    {"dynamic_img_size": True, "dynamic_img_pad": True},
    {"strict_img_size": False},
)


@BACKBONE_REGISTRY.register()
class TimmBackbone(Backbone):
    """Gives `res2` to `res5`. It starts from random weights: see `load_pretrained`."""

    @configurable
    def __init__(
        self,
        *,
        name: str,
        freeze_at: int,
        after_pooling: bool,
        fixed_gates: bool,
        options: dict[str, Any],
    ) -> None:
        """`freeze_at` n freezes the layers down to stride 2**n, their statistics included."""
        super().__init__()
        self.name, self.options, self.after_pooling = name, options, after_pooling
        self.body, self.fixed_gates = self._create_for_any_size(), fixed_gates
        if fixed_gates:
            fix_gates(self.body)
        stages = self.body.feature_info.get_dicts()
        # For each level, the last stage of the nearest stride: a ViT has one stride for all four.
        self.stages = [
            min(
                reversed(range(len(stages))),
                key=lambda i: abs(math.log2(stages[i]["reduction"] * (1 + after_pooling) / stride)),
            )
            for stride in STRIDES.values()
        ]
        self.channels = [stages[index]["num_chs"] for index in self.stages]
        frozen = [stage["module"] for stage in stages if stage["reduction"] <= 2**freeze_at]
        self.frozen_layers = _layers_through(self.body, frozen[-1]) if freeze_at and frozen else []
        for layer in self.frozen_layers:
            for parameter in layer.parameters(recurse=False):
                parameter.requires_grad = False
        self.wholly_frozen = False

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: ShapeSpec | None = None) -> dict[str, Any]:
        return {
            "name": cfg.MODEL.TIMM.NAME,
            "freeze_at": cfg.MODEL.BACKBONE.FREEZE_AT,
            "after_pooling": cfg.MODEL.TIMM.AFTER_POOLING,
            "fixed_gates": cfg.MODEL.TIMM.FIXED_GATES,
            "options": dict(cfg.MODEL.TIMM.OPTIONS),
        }

    def _create(self, **arguments: Any) -> Any:
        try:
            return timm.create_model(self.name, features_only=True, **self.options, **arguments)
        except Exception as error:  # timm, the hub and the file loaders share no base class
            raise TextdetError(
                f"cannot load the timm model {self.name}: {error}\n"
                'MODEL.TIMM.WEIGHTS may be "imagenet" (downloaded), a local file, or "random".'
            ) from error

    @torch.no_grad()
    def _create_for_any_size(self) -> Any:
        given, errors = self.options, []
        for options in _ANY_SIZE_OPTIONS:
            self.options = options | given
            try:
                body = self._create(pretrained=False)
                body.eval()(torch.zeros(1, 3, 64, 96))
                return body.train()
            except TextdetError:
                if not options:
                    raise
            except (AssertionError, RuntimeError, ValueError) as error:
                errors.append(error)
        raise TextdetError(f"timm's {self.name} cannot take images of any size: {errors[0]}")

    def load_pretrained(self, weights: str) -> None:
        """Load what `MODEL.TIMM.WEIGHTS` names. Only a fresh run needs this, or the network."""
        if weights != "random":
            source = None if weights == "imagenet" else {"file": weights}
            pretrained = self._create(pretrained=True, pretrained_cfg_overlay=source)
            if self.fixed_gates:
                fix_gates(pretrained)
            self.body.load_state_dict(pretrained.state_dict())

    def freeze_wholly(self, frozen: bool) -> None:
        self.wholly_frozen = frozen
        self.train(self.training)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self.body.modules() if self.wholly_frozen else self.frozen_layers:
            layer.training = False
        return self

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        learning = torch.is_grad_enabled() and not self.wholly_frozen
        with torch.set_grad_enabled(learning), fast_depthwise_gradients():
            outputs = self.body(images.contiguous(memory_format=torch.channels_last))
        features = [outputs[index] for index in self.stages]
        if getattr(self.body, "output_fmt", None) == "NHWC":
            features = [feature.permute(0, 3, 1, 2) for feature in features]
        if self.after_pooling:
            features = [F.max_pool2d(feature, 2) for feature in features]
        levels = {}
        for (name, stride), feature in zip(STRIDES.items(), features, strict=True):
            size = tuple(side // stride for side in images.shape[2:])
            fits = feature.shape[2:] == size
            levels[name] = feature if fits else F.interpolate(feature, size, mode="bilinear")
        return levels

    def output_shape(self) -> dict[str, ShapeSpec]:
        return {
            name: ShapeSpec(channels=channels, stride=stride)
            for (name, stride), channels in zip(STRIDES.items(), self.channels, strict=True)
        }

    @property
    def size_divisibility(self) -> int:
        return STRIDES["res5"]


def _layers_through(body: nn.Module, last: str) -> list[nn.Module]:
    """The modules up to the named one, with all that it holds."""
    layers: list[nn.Module] = []
    for name, module in body.named_modules():
        # timm wraps some families in `model`, and flattens others' nested names with underscores.
        if name.removeprefix("model.").replace(".", "_") == last.replace(".", "_"):
            return [*layers, *module.modules()]
        if not any(module.children()):
            layers.append(module)
    raise TextdetError(f"cannot find {last} to freeze; set MODEL.BACKBONE.FREEZE_AT 0")


@BACKBONE_REGISTRY.register()
def build_timm_fpn_backbone(cfg: CfgNode, input_shape: ShapeSpec) -> FPN:
    return FPN(
        bottom_up=TimmBackbone(cfg, input_shape),
        in_features=cfg.MODEL.FPN.IN_FEATURES,
        out_channels=cfg.MODEL.FPN.OUT_CHANNELS,
        norm=cfg.MODEL.FPN.NORM,
        top_block=LastLevelMaxPool(),
        fuse_type=cfg.MODEL.FPN.FUSE_TYPE,
    )
