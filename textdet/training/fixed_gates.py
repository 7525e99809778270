"""Squeeze-and-excitation layers, turned into one learnt gain for each channel.

Their gates read the mean of the whole image, so a word's features would depend on how much lies
around it: a training crop, a photo and a tile of it would each give other ones.
"""

import torch
from torch import Tensor, nn

_GATED_LAYERS = ("SqueezeExcite", "SEModule")  # timm does not export the first


class FixedGate(nn.Module):
    def __init__(self, gains: Tensor) -> None:
        super().__init__()
        self.gains = nn.Parameter(gains)

    def forward(self, features: Tensor) -> Tensor:
        return features * self.gains.to(features.dtype)[:, None, None]


@torch.no_grad()
def fix_gates(body: nn.Module) -> None:
    """Each gain starts at what its gate gives for noise with the spectrum of photos."""
    gains: dict[str, Tensor] = {}
    for name, layer in body.named_modules():
        if type(layer).__name__ in _GATED_LAYERS:
            layer.get_submodule("gate").register_forward_hook(
                lambda _, __, gates, name=name: gains.update({name: gates.mean((0, 2, 3))})
            )
    seeded = torch.Generator().manual_seed(0)
    octaves = (torch.randn(2, 3, side, side, generator=seeded) for side in (2, 4, 8, 16, 32, 64))
    noise = sum(nn.functional.interpolate(each, 128, mode="bilinear") for each in octaves)
    body.eval()(noise / 2)
    body.train()
    for name, gain in gains.items():
        body.set_submodule(name, FixedGate(gain))
