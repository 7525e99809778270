"""Locality-aware NMS for dense rotated boxes, with no loop over pixels.

EAST scans the rows and merges each box into the one before. Here every pixel is compared with its
neighbours at once, and each connected group of agreeing pixels becomes one box.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from textdet.geometry.nms import polygon_nms
from textdet.geometry.polygons import Floats, Indices
from textdet.geometry.rotated_boxes import RotatedBoxes

_LATER_NEIGHBOURS = ((0, 1), (1, -1), (1, 0), (1, 1))
_PEAK_POWER = 32  # peaks crowd above 0.99; this spreads them for thresholds, and keeps their order


def locality_aware_nms(
    cells: Indices,
    boxes: RotatedBoxes,
    scores: Floats,
    *,
    merge_iou: float,
    nms_iou: float,
    nearest_sides: bool,
    score_by_peak: bool,
) -> tuple[Floats, Floats]:
    """Reduce one box per pixel to one box per word.

    Args:
        cells: (N, 2) row and column of each box in the score map.
        merge_iou: neighbouring pixels join when their boxes overlap by more than this.
        nms_iou: the threshold of the standard NMS that follows.
        nearest_sides: let the pixels near a side place it. Otherwise scores alone are the weights.
        score_by_peak: score a box by its surest pixel, and not by its pixels' mean.

    Returns:
        (M, 4, 2) corners and (M,) scores.
    """
    if not len(cells):
        return np.zeros((0, 4, 2)), np.zeros(0)
    groups = _group_agreeing_neighbours(cells, boxes, merge_iou)
    corners = _merge_groups(groups, boxes, scores, nearest_sides).corners()
    # As in EAST, a merged box competes with its summed score, so a word beats its stray pixels.
    support = np.bincount(groups, scores).astype(float)
    kept = polygon_nms(list(corners), support, nms_iou)
    if score_by_peak:
        peaks = np.zeros(len(support))
        np.maximum.at(peaks, groups, scores)
        return corners[kept], peaks[kept] ** _PEAK_POWER
    return corners[kept], (support / np.bincount(groups))[kept]


def _group_agreeing_neighbours(cells: Indices, boxes: RotatedBoxes, merge_iou: float) -> Indices:
    count = len(cells)
    rows, columns = cells.T
    # The spare row and column stay empty; column -1 wraps round to the spare one.
    grid = np.full((rows.max() + 2, columns.max() + 2), -1)
    grid[rows, columns] = np.arange(count)
    neighbours = np.stack([grid[rows + down, columns + right] for down, right in _LATER_NEIGHBOURS])
    first, second = np.nonzero(neighbours >= 0)[1], neighbours[neighbours >= 0]
    agree = _neighbour_iou(boxes[first], boxes[second]) > merge_iou
    links = coo_array((np.ones(agree.sum()), (first[agree], second[agree])), shape=(count, count))
    return connected_components(links, directed=False)[1]


def _neighbour_iou(first: RotatedBoxes, second: RotatedBoxes) -> Floats:
    """IoU once both boxes are turned parallel about their shared pixel, as in EAST's loss."""

    def area(distances: Floats) -> Floats:
        return (distances[:, :2] + distances[:, 2:]).clip(min=0).prod(axis=1)

    other = second.turned_towards(first.angles).seen_from(first.points).distances
    shared = area(np.minimum(first.distances, other))
    return shared / (area(first.distances) + area(other) - shared).clip(min=1e-9)


def _merge_groups(
    groups: Indices, boxes: RotatedBoxes, scores: Floats, nearest_sides: bool
) -> RotatedBoxes:
    def mean(values: Floats, weights: Floats) -> Floats:
        weights = np.broadcast_to(weights, values.shape)
        columns = zip(values.T, weights.T, strict=True)
        return np.stack(
            [np.bincount(groups, v * w) / np.bincount(groups, w) for v, w in columns], 1
        )

    weights = scores[:, None]
    # Four times the angle is the same for all equivalent forms of a box, so it can be averaged.
    sin, cos = mean(np.stack([np.sin(4 * boxes.angles), np.cos(4 * boxes.angles)], 1), weights).T
    angles = np.arctan2(sin, cos) / 4
    centres = mean(boxes.points, weights)
    distances = boxes.turned_towards(angles[groups]).distances
    from_centres = RotatedBoxes(boxes.points, distances, angles[groups]).seen_from(centres[groups])
    if nearest_sides:
        # A distance's error grows with the distance, so these are inverse-variance weights.
        weights = weights / (np.abs(distances) + 1) ** 2
    return RotatedBoxes(centres, mean(from_centres.distances, weights), angles)
