"""EAST's dense RBOX targets, drawn at the output's resolution, for all words at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
import torch
from torch import Tensor

from textdet.formats.records import TextInstance
from textdet.geometry.polygons import (
    Floats,
    Indices,
    Polygon,
    bounding_boxes,
    raw_shapes,
    signed_area,
)
from textdet.geometry.rotated_boxes import RotatedBoxes
from textdet.inference.decoding import RBOX_STRIDE

_MIN_DISTANCE = 0.5
_NEXT, _PREVIOUS = [1, 2, 3, 0], [3, 0, 1, 2]  # of a quadrangle's vertices


class Targets(NamedTuple):
    """Maps of one image; a batch adds a leading dimension."""

    text: Tensor  # (H, W), true in the shrunk words
    cared: Tensor  # (H, W), false in ignored regions
    distances: Tensor  # (4, H, W), as in `textdet.geometry.rotated_boxes`
    angles: Tensor  # (H, W)
    word_sizes: Tensor  # (H, W), how many cells the word has


def shrink_quadrangles(quadrangles: Floats, ratio: float) -> Floats:
    """Eq. 1 for (N, 4, 2): move each vertex along its edges by `ratio` of the shorter of the two,
    the long pair of edges first."""
    lengths = np.linalg.norm(quadrangles[:, _NEXT] - quadrangles, axis=2)
    moves = ratio * np.minimum(lengths, lengths[:, _PREVIOUS])[..., None]
    is_long = (lengths[:, ::2].sum(1) >= lengths[:, 1::2].sum(1))[:, None] == [1, 0, 1, 0]
    for moving in is_long, ~is_long:
        edges = quadrangles[:, _NEXT] - quadrangles
        along = edges * (moving / np.linalg.norm(edges, axis=2).clip(min=1e-9))[..., None]
        quadrangles = quadrangles + moves * (along - along[:, _PREVIOUS])
    return quadrangles


def draw_targets(
    instances: Sequence[TextInstance], height: int, width: int, shrink: float
) -> Targets:
    """Targets for an image of `height` x `width` pixels."""
    shape = (-(-height // RBOX_STRIDE), -(-width // RBOX_STRIDE))
    cared = np.ones(shape, dtype=bool)
    distances = np.zeros((4, *shape), dtype=np.float32)
    angles, word_sizes = np.zeros((2, *shape), dtype=np.float32)
    if ignored := [instance.polygon for instance in instances if instance.ignored]:
        _, rows, columns = _cells_inside(ignored, shape)
        cared[rows, columns] = False
    if words := [instance.polygon for instance in instances if not instance.ignored]:
        # Where words overlap, the smaller is drawn last and wins.
        words.sort(key=signed_area, reverse=True)
        rectangles = RotatedBoxes.around(words)
        quadrangles = [
            word if len(word) == 4 else corners
            for word, corners in zip(words, rectangles.corners(), strict=True)
        ]
        cores = shrink_quadrangles(np.array(quadrangles), shrink)
        owners, rows, columns = _cells_of_cores(cores, shape)
        centres = (np.column_stack([columns, rows]) + 0.5) * RBOX_STRIDE
        boxes = rectangles[owners].seen_from(centres)
        distances[:, rows, columns] = boxes.distances.T.clip(min=_MIN_DISTANCE)
        angles[rows, columns] = boxes.angles
        word_sizes[rows, columns] = np.bincount(owners)[owners]
    return Targets(*map(torch.from_numpy, (word_sizes > 0, cared, distances, angles, word_sizes)))


def _cells_of_cores(cores: Floats, shape: tuple[int, int]) -> Indices:
    """A thin word can slip between the cells' centres; it still gets the nearest cell."""
    cells = _cells_inside(list(cores), shape)
    thin = np.flatnonzero(np.bincount(cells[0], minlength=len(cores)) == 0)
    nearest = (cores[thin].mean(axis=1)[:, ::-1] // RBOX_STRIDE).clip(0, np.subtract(shape, 1))
    return np.hstack([cells, np.vstack([thin, nearest.T.astype(np.intp)])])


def _cells_inside(polygons: Sequence[Polygon], shape: tuple[int, int]) -> Indices:
    """(3, M): polygon, row and column of the cells whose centres the polygons hold."""
    bounds = bounding_boxes(polygons) / RBOX_STRIDE - 0.5
    firsts = np.ceil(bounds[:, :2]).clip(min=0).astype(np.intp)
    sides = (np.minimum(np.floor(bounds[:, 2:]) + 1, shape[::-1]) - firsts).clip(min=0)
    counts = sides.prod(axis=1).astype(np.intp)
    owners = np.repeat(np.arange(len(polygons)), counts)
    places = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    rows, columns = firsts[owners, ::-1].T + np.divmod(places, sides[owners, 0].astype(np.intp))
    shapes = raw_shapes(polygons)
    shapely.prepare(shapes)
    x, y = (columns + 0.5) * RBOX_STRIDE, (rows + 0.5) * RBOX_STRIDE
    return np.stack([owners, rows, columns])[:, shapely.intersects_xy(shapes[owners], x, y)]
