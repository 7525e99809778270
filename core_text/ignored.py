"""Regions labelled as unreadable: neither text nor background."""

import torch
from detectron2.structures import Boxes, Instances, pairwise_ioa
from torch import Tensor

_IGNORED_SHARE = 0.5


def split_ignored(targets: Instances) -> tuple[Instances, Boxes]:
    """The cared-for instances, and the bounding boxes of those marked `gt_ignored`.

    Boxes, since the proposal that fits a slanted ignored word lies mostly outside its polygon.
    """
    if not targets.has("gt_ignored"):
        return targets, targets.gt_boxes[:0]
    return targets[~targets.gt_ignored], targets.gt_boxes[targets.gt_ignored]


def mostly_inside(boxes: Boxes, regions: Boxes) -> Tensor:
    """For each box, whether more than half of it lies in one of the regions."""
    return torch.any(pairwise_ioa(regions, boxes) > _IGNORED_SHARE, dim=0)
