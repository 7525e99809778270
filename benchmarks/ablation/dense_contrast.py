"""Beyond the paper: losses between matching locations of the two views, which must not move.

A few whole images are told apart by their layout alone. A location is not, so its features must
survive whatever was done to the second view. None of these beats its control, so none is in the
package.
"""

import torch
from detectron2.config import CfgNode
from detectron2.modeling import META_ARCH_REGISTRY
from torch import Tensor, nn
from torch.nn import functional as F

from east_contrast import ContrastiveEast, add_east_config
from east_contrast.contrast import nt_xent
from east_contrast.mapper import EastMapper
from textdet.training.devices import full_precision
from textdet.training.methods import Method, register_method

_LOCATIONS = 256  # of a batch, about half of them on words
_POOLING = 2  # of m3, since neighbouring cells are too alike to be each other's negatives


def matching_locations(merged: Tensor, text: Tensor) -> Tensor:
    """m3 of N first views and then N second views, and (N, H, W) flags -> (2, locations, C)."""
    on_word = F.max_pool2d(text.float(), _POOLING).flatten()
    chances = on_word / on_word.sum().clamp(min=1) + 1 / len(on_word)
    chosen = chances.multinomial(min(_LOCATIONS, len(chances)))
    cells = F.avg_pool2d(merged, _POOLING).movedim(1, -1)
    return cells.reshape(2, -1, merged.shape[1])[:, chosen]


class DenseContrast(nn.Module):
    def __init__(self, channels: int, settings: CfgNode) -> None:
        super().__init__()
        self.temperature = settings.TEMPERATURE
        self.projection = nn.Sequential(
            nn.Linear(channels, settings.HIDDEN_DIM),
            nn.ReLU(inplace=True),
            nn.Linear(settings.HIDDEN_DIM, settings.EMBEDDING_DIM),
        )

    def forward(self, merged: Tensor, text: Tensor) -> Tensor:
        first, second = self.projection(matching_locations(merged, text)).float()
        with full_precision(first):
            return nt_xent(first, second, self.temperature)


@META_ARCH_REGISTRY.register()
class DenseEast(ContrastiveEast):
    """NT-Xent, with the other locations as negatives."""

    @staticmethod
    def build_contrast(channels: int, settings: CfgNode) -> nn.Module:
        return DenseContrast(channels, settings)

    def contrastive_loss(self, merged: Tensor, text: Tensor) -> Tensor:
        return self.contrast(merged, text)


@META_ARCH_REGISTRY.register()
class TowardsCleanEast(DenseEast):
    """Only the degraded view's features move, so that the clean ones lose no detail."""

    def contrastive_loss(self, merged: Tensor, text: Tensor) -> Tensor:
        clean, degraded = merged.chunk(2)
        return super().contrastive_loss(torch.cat([clean.detach(), degraded]), text)


@META_ARCH_REGISTRY.register()
class AgreeingEast(ContrastiveEast):
    """No projection and no negatives: the degraded view's features copy the clean view's."""

    def contrastive_loss(self, merged: Tensor, text: Tensor) -> Tensor:
        clean, degraded = matching_locations(merged, text).float()
        return 1 - F.cosine_similarity(clean.detach(), degraded).mean()


for _model in DenseEast, TowardsCleanEast, AgreeingEast:
    register_method(_model.__name__, Method(add_east_config, EastMapper, "rbox_maps"))
