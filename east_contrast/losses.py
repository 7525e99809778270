"""EAST's detection losses (Eqs. 3 to 6)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from east_contrast.head import Predictions
from east_contrast.targets import Targets

_EPSILON = 1e-6


def dice_loss(scores: Tensor, text: Tensor, weights: Tensor) -> Tensor:
    """Eq. 3, over all the pixels given."""
    overlap = (weights * scores * text).sum()
    return 1 - 2 * overlap / ((weights * (scores + text)).sum() + _EPSILON)


def iou_loss(predicted: Tensor, target: Tensor) -> Tensor:
    """Eq. 5: (P, 4) distances to the sides -> (P,)."""

    def area(distances: Tensor) -> Tensor:
        return (distances[:, 0] + distances[:, 2]) * (distances[:, 1] + distances[:, 3])

    overlap = area(torch.minimum(predicted, target))
    union = area(predicted) + area(target) - overlap
    return -torch.log(overlap.clamp(min=_EPSILON) / union)


def geometry_losses(
    distances: Tensor,
    angles: Tensor,
    target_distances: Tensor,
    target_angles: Tensor,
    angle_weight: float,
) -> tuple[Tensor, Tensor]:
    """The edge and weighted angle terms of Eq. 4 for P pixels, each (P,).

    The paper has one target. At 45 degrees it jumps while the box hardly changes, so each pixel is
    held to whichever equivalent form of its box it is nearest.
    """
    turns = (0, -1, 1)
    edge = torch.stack([iou_loss(distances, target_distances.roll(-turn, 1)) for turn in turns])
    errors = torch.stack([angles - target_angles - turn * math.pi / 2 for turn in turns])
    angle = angle_weight * (1 - errors.cos())
    nearest = (edge + angle).argmin(dim=0, keepdim=True)
    return edge.gather(0, nearest)[0], angle.gather(0, nearest)[0]


@dataclass(frozen=True)
class DetectionLoss:
    geometry_weight: float
    angle_weight: float
    cross_entropy_weight: float
    word_balance: float

    def __call__(self, predictions: Predictions, targets: Targets) -> dict[str, Tensor]:
        """The losses of one view of a batch."""
        positive = targets.text & targets.cared
        balance = targets.word_sizes[positive] ** -self.word_balance
        shares = balance / balance.sum()
        weights = targets.cared.float()
        weights[positive] = shares * len(shares)

        edge, angle = geometry_losses(
            predictions.distances.movedim(1, -1)[positive],
            predictions.angles[positive],
            targets.distances.movedim(1, -1)[positive],
            targets.angles[positive],
            self.angle_weight,
        )
        text = targets.text.float()
        losses = {
            "loss_dice": dice_loss(predictions.logits.sigmoid(), text, weights),
            "loss_iou": self.geometry_weight * (shares * edge).sum(),
            "loss_angle": self.geometry_weight * (shares * angle).sum(),
        }
        if self.cross_entropy_weight:
            entropy = F.binary_cross_entropy_with_logits(predictions.logits, text, weights)
            losses["loss_cross_entropy"] = self.cross_entropy_weight * entropy
        return losses
