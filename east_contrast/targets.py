"""EAST's dense RBOX targets, drawn at the output's resolution, each word inside its own bounds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
import torch
from torch import Tensor

from textdet.formats.records import TextInstance
from textdet.geometry.polygons import Indices, Polygon, signed_area
from textdet.geometry.rotated_boxes import RotatedBoxes, as_quadrangle
from textdet.inference.decoding import RBOX_STRIDE

_MIN_DISTANCE = 0.5


class Targets(NamedTuple):
    """Maps of one image; a batch adds a leading dimension."""

    text: Tensor  # (H, W), true in the shrunk words
    cared: Tensor  # (H, W), false in ignored regions
    distances: Tensor  # (4, H, W), as in `textdet.geometry.rotated_boxes`
    angles: Tensor  # (H, W)
    word_sizes: Tensor  # (H, W), how many cells the word has


def shrink_quadrangle(quadrangle: Polygon, ratio: float) -> Polygon:
    """Eq. 1: move each vertex along its edges by `ratio` of the shorter, the long pair first."""
    lengths = np.linalg.norm(np.roll(quadrangle, -1, axis=0) - quadrangle, axis=1)
    moves = ratio * np.minimum(lengths, np.roll(lengths, 1))
    shrunk = quadrangle.copy()
    for start in (0, 2, 1, 3) if lengths[::2].sum() >= lengths[1::2].sum() else (1, 3, 0, 2):
        end = (start + 1) % 4
        edge = shrunk[end] - shrunk[start]
        direction = edge / max(float(np.hypot(*edge)), 1e-9)
        shrunk[start] += moves[start] * direction
        shrunk[end] -= moves[end] * direction
    return shrunk


def draw_targets(
    instances: Sequence[TextInstance], height: int, width: int, shrink: float
) -> Targets:
    """Targets for an image of `height` x `width` pixels."""
    shape = (-(-height // RBOX_STRIDE), -(-width // RBOX_STRIDE))
    cared = np.ones(shape, dtype=bool)
    distances = np.zeros((4, *shape), dtype=np.float32)
    angles, word_sizes = np.zeros((2, *shape), dtype=np.float32)
    # Where words overlap, the smaller is drawn last and wins.
    for instance in sorted(instances, key=lambda instance: -signed_area(instance.polygon)):
        if instance.ignored:
            cared[_cells_inside(instance.polygon, shape)] = False
            continue
        core = shrink_quadrangle(as_quadrangle(instance.polygon), shrink)
        rows, columns = _cells_inside(core, shape)
        if not len(rows):
            # A thin word can slip between the cells' centres; it still gets the nearest cell.
            nearest = (core.mean(axis=0)[::-1] // RBOX_STRIDE).clip(0, np.subtract(shape, 1))
            rows, columns = nearest.astype(np.intp)[:, None]
        centres = (np.column_stack([columns, rows]) + 0.5) * RBOX_STRIDE
        boxes = RotatedBoxes.around(instance.polygon).seen_from(centres)
        distances[:, rows, columns] = boxes.distances.T.clip(min=_MIN_DISTANCE)
        angles[rows, columns] = boxes.angles
        word_sizes[rows, columns] = len(rows)
    return Targets(*map(torch.from_numpy, (word_sizes > 0, cared, distances, angles, word_sizes)))


def _cells_inside(polygon: Polygon, shape: tuple[int, int]) -> tuple[Indices, Indices]:
    """Rows and columns of the cells whose centres the polygon holds."""
    cells = polygon / RBOX_STRIDE - 0.5
    left, top = np.ceil(cells.min(axis=0)).clip(min=0).astype(int)
    right, bottom = np.minimum(np.floor(cells.max(axis=0)) + 1, shape[::-1]).astype(int)
    if len(polygon) < 3:
        right = left
    rows, columns = np.meshgrid(np.arange(top, bottom), np.arange(left, right), indexing="ij")
    inside = shapely.intersects_xy(shapely.Polygon(cells) if rows.size else None, columns, rows)
    return rows[inside], columns[inside]
