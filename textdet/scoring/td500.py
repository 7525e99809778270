"""The protocol of MSRA-TD500, from its description by Yao et al. (2012)."""

from collections.abc import Sequence

import numpy as np

from textdet.formats.records import TextInstance
from textdet.geometry.polygons import Floats, find_overlaps, upright_shapes
from textdet.geometry.rotated_boxes import RotatedBoxes
from textdet.scoring.iou import Matching, match_first_free
from textdet.scoring.scene import Scene

_MAX_ANGLE = np.pi / 8


def _rectangles(instances: Sequence[TextInstance]) -> tuple[Floats, Floats, Floats]:
    """Centres, half sides and angles, with the angles within 45 degrees of level."""
    boxes = RotatedBoxes.around([instance.polygon for instance in instances])
    return boxes.points, boxes.distances[:, :2], boxes.angles


def match_turned_boxes(scene: Scene, iou_threshold: float = 0.5) -> Matching:
    """Compare rectangles after turning each upright about its own centre."""
    truths, detections = _rectangles(scene.truths), _rectangles(scene.detections)
    reaches = (
        upright_shapes(
            np.hstack([centres - halves.max(1)[:, None], centres + halves.max(1)[:, None]])
        )
        for centres, halves, _ in (truths, detections)
    )
    near = find_overlaps(*reaches)
    near = near.where(scene.cared[near.first] & scene.counted[near.second])
    centres, halves, angles = (values[near.first] for values in truths)
    found_centres, found_halves, found_angles = (values[near.second] for values in detections)
    # A box at 44 degrees and one at 46 are alike, though their level forms have swapped sides.
    turns = np.rint((angles - found_angles) / (np.pi / 2))
    found_halves = np.where(turns[:, None] % 2, found_halves[:, ::-1], found_halves)
    aligned = np.abs(angles - found_angles - turns * np.pi / 2) < _MAX_ANGLE
    starts = np.maximum(centres - halves, found_centres - found_halves)
    ends = np.minimum(centres + halves, found_centres + found_halves)
    shared = (ends - starts).clip(min=0).prod(axis=1)
    union = 4 * (halves.prod(axis=1) + found_halves.prod(axis=1)) - shared
    close = aligned & (shared > iou_threshold * union)
    return match_first_free(scene, near.first[close], near.second[close])
