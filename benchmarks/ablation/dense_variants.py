"""Losses between matching locations that the `dense` ablation compares with the package's own."""

import torch
from detectron2.modeling import META_ARCH_REGISTRY
from torch import Tensor
from torch.nn import functional as F

from east_contrast import ContrastiveEast, add_east_config
from east_contrast.dense_contrast import matching_locations
from east_contrast.mapper import EastMapper
from textdet.training.methods import Method, register_method


@META_ARCH_REGISTRY.register()
class TowardsCleanEast(ContrastiveEast):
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


for _model in TowardsCleanEast, AgreeingEast:
    register_method(_model.__name__, Method(add_east_config, EastMapper, "rbox_maps"))
