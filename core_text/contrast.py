"""The instance-wise contrastive loss (Eqs. 3 and 4), and the embeddings that it trains."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from detectron2.config import CfgNode, configurable
from detectron2.structures import Boxes, pairwise_ioa, pairwise_iou
from detectron2.utils.events import get_event_storage
from torch import Tensor, nn
from torch.nn import functional as F

from textdet.scoring.sub_texts import MIN_IOU
from textdet.training.devices import full_precision

BACKGROUND = -1
FULL_TEXT_IOU = 0.5


class Pairs(NamedTuple):
    """What N ground-truth boxes are contrasted with, among the R RoIs of their images."""

    queries: Tensor  # (N,) places among the RoIs
    positives: Tensor  # (N, R) flags
    negatives: Tensor  # (N, R) flags


def assign_instances(proposals: Boxes, truths: Boxes, beta: float) -> Tensor:
    """For each proposal, the instance of which it is a full-text or a sub-text, or `BACKGROUND`."""
    if not len(truths):
        return torch.full((len(proposals),), BACKGROUND, device=proposals.device)
    iou, instance = pairwise_iou(truths, proposals).max(dim=0)
    iof = pairwise_ioa(truths, proposals).gather(0, instance[None])[0]
    belongs = (iou >= FULL_TEXT_IOU) | ((iou > MIN_IOU) & (iof > beta))
    return instance.where(belongs, BACKGROUND)


def info_nce(
    queries: Tensor, keys: Tensor, positives: Tensor, negatives: Tensor, tau: float
) -> Tensor:
    """Eq. 3 for each positive, averaged over a query's positives.

    Args:
        queries, keys: (N, D) and (R, D), of unit length.
        positives, negatives: (N, R) flags.

    Returns:
        (N,), with 0 for a query that has no positive or no negative.
    """
    logits = queries @ keys.T / tau
    # The lowest float, since a row of -inf would have no finite gradient.
    against = logits.masked_fill(~negatives, torch.finfo(logits.dtype).min).logsumexp(
        1, keepdim=True
    )
    # -log(e^p / (e^p + e^n)) = softplus(n - p)
    return (F.softplus(against - logits) * positives).sum(1) / positives.sum(1).clamp(min=1)


class InstanceContrast(nn.Module):
    @configurable
    def __init__(
        self,
        *,
        dim: int,
        num_stages: int,
        embedding_dim: int,
        weight: float,
        temperature: float,
        sub_text_iof: float,
        background_negatives: bool,
    ) -> None:
        super().__init__()
        self.weight, self.temperature = weight, temperature
        self.sub_text_iof, self.background_negatives = sub_text_iof, background_negatives
        self.projections = nn.ModuleList(
            nn.Sequential(nn.Linear(dim, dim), nn.ReLU(inplace=True), nn.Linear(dim, embedding_dim))
            for _ in range(num_stages)
        )

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        return {
            "dim": cfg.MODEL.ROI_BOX_HEAD.FC_DIM,
            "num_stages": cfg.MODEL.ROI_BOX_HEAD.NUM_FC,
            **{key.lower(): value for key, value in cfg.MODEL.CORE.CONTRAST.items()},
        }

    def find_pairs(self, proposals: Boxes, truths: Boxes, ignored: Tensor) -> Pairs:
        """For one image, whose RoIs are its proposals and then its truths; `ignored` flags RoIs."""
        instances = torch.arange(len(truths), device=truths.device)
        owners = torch.cat([assign_instances(proposals, truths, self.sub_text_iof), instances])
        same = owners == instances[:, None]
        is_proposal = torch.arange(len(owners), device=truths.device) < len(proposals)
        usable = ~ignored if self.background_negatives else ~ignored & (owners != BACKGROUND)
        return Pairs(len(proposals) + instances, same & usable & is_proposal, ~same & usable)

    def embed(self, relation_features: Tensor, stage: int) -> Tensor:
        return F.normalize(self.projections[stage](relation_features).float(), dim=1)

    def forward(self, relation_features: Sequence[Tensor], pairs: Sequence[Pairs]) -> Tensor:
        """Each stage's (R, dim) relation features, and each image's pairs -> the loss."""
        counts = [image.positives.shape[1] for image in pairs]
        terms = []
        for stage, features in enumerate(relation_features):
            embeddings = self.embed(features, stage)
            with full_precision(embeddings):
                terms += [
                    info_nce(
                        keys[image.queries],
                        keys,
                        image.positives,
                        image.negatives,
                        self.temperature,
                    )
                    for keys, image in zip(embeddings.split(counts), pairs, strict=True)
                ]
        queries = sum(int(image.positives.any(dim=1).sum()) for image in pairs)
        get_event_storage().put_scalars(
            **{
                "contrast/queries": queries,
                "contrast/positives": sum(int(image.positives.sum()) for image in pairs),
                "contrast/negatives": sum(int(image.negatives.sum()) for image in pairs),
            }
        )
        return self.weight * torch.cat(terms).sum() / max(queries * len(self.projections), 1)
