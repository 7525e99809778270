"""EAST's output layers."""

import math
from typing import NamedTuple

from torch import Tensor, nn

from east_contrast.merging import conv_block
from textdet.training.devices import full_precision

_TYPICAL_DISTANCE = 16.0
_MAX_LOG_DISTANCE = 10.0  # only against overflow: 350,000 pixels
_TEXT_PRIOR = 0.05


class Predictions(NamedTuple):
    logits: Tensor  # (N, H, W)
    distances: Tensor  # (N, 4, H, W), in input pixels
    angles: Tensor  # (N, H, W)


class RboxHead(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.hidden = conv_block(channels, channels, 3)
        self.outputs = nn.Conv2d(channels, 6, 1)
        nn.init.normal_(self.outputs.weight, std=0.01)
        assert self.outputs.bias is not None
        nn.init.zeros_(self.outputs.bias)
        nn.init.constant_(self.outputs.bias[:1], math.log(_TEXT_PRIOR / (1 - _TEXT_PRIOR)))

    def forward(self, merged: Tensor) -> Predictions:
        hidden = self.hidden(merged)
        with full_precision(hidden):
            raw = self.outputs(hidden.float())
            # An exponential, where EAST has 512 times a sigmoid, so that long lines meet no cap.
            distances = _TYPICAL_DISTANCE * raw[:, 1:5].clamp(max=_MAX_LOG_DISTANCE).exp()
            return Predictions(raw[:, 0], distances, (raw[:, 5].sigmoid() - 0.5) * math.pi)
