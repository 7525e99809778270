"""Cutting a large image into overlapping tiles, and rejoining the words that the seams cut."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from textdet.formats.records import TextInstance
from textdet.geometry.polygons import (
    Flags,
    Floats,
    Indices,
    Shapes,
    bounding_boxes,
    find_overlaps,
    outline,
    to_shapes,
    upright_shapes,
)
from textdet.geometry.rotated_boxes import min_area_rectangle

OVERLAP = 128
_CUT_MARGIN = 16  # a box that ends this near a seam may go on beyond it
_SAME_TEXT_IOU = 0.4
_FAR = 1e9


def plan_tiles(width: int, height: int, side: int) -> Indices:
    """(N, 4) tiles as x0, y0, x1, y1: the fewest of at most `side` pixels, all of one size."""

    def spans(length: int) -> list[tuple[int, int]]:
        count = max(math.ceil((length - OVERLAP) / (side - OVERLAP)), 1)
        size = math.ceil((length - OVERLAP) / count) + OVERLAP
        return [(start, start + size) for start in np.linspace(0, length - size, count, dtype=int)]

    return np.array(
        [(x0, y0, x1, y1) for (y0, y1), (x0, x1) in product(*map(spans, (height, width)))]
    )


def rejoin(
    tiles: Indices, by_tile: Sequence[Sequence[TextInstance]], *, curved: bool
) -> list[TextInstance]:
    """One detection for each text, from every tile's detections in the image's pixels."""
    found = [each for detections in by_tile for each in detections]
    owners = np.repeat(np.arange(len(tiles)), list(map(len, by_tile)))
    polygons = [each.polygon for each in found]
    shapes, boxes = to_shapes(polygons), bounding_boxes(polygons)
    is_cut = ~_within(boxes, _drawn_in(tiles, _CUT_MARGIN)[owners])
    centres = np.tile((boxes[:, :2] + boxes[:, 2:]) / 2, 2)
    # Near a seam, the neighbouring tile has the better view, and its silence counts.
    views = _drawn_in(tiles, OVERLAP / 4)[owners]
    is_well_seen = _within(centres, views)

    groups = _group_same_text(shapes, owners, upright_shapes(tiles.astype(float)))
    order = np.argsort(groups, kind="stable")
    joined = []
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        members = members[shapely.area(shapes[members]) > 0]
        if not is_well_seen[members].any():
            continue
        whole = members[~is_cut[members]]
        if len(whole) or len(members) == 1:
            choices = whole if len(whole) else members
            joined.append(max((found[index] for index in choices), key=lambda f: f.score or 0))
        else:
            union = shapely.union_all(
                shapely.intersection(shapes[members], upright_shapes(views[members]))
            )
            polygon = outline(union)
            score = max(found[index].score or 0 for index in members)
            joined.append(
                TextInstance(polygon if curved else min_area_rectangle(polygon), score=score)
            )
    return joined


def _drawn_in(tiles: Indices, margin: float) -> Floats:
    """The tiles less a margin at each seam, and without end where the image ends."""
    inwards = np.array([1, 1, -1, -1])
    is_seam = tiles != [*tiles[0, :2], *tiles[-1, 2:]]
    return tiles + inwards * np.where(is_seam, margin, -_FAR)


def _within(boxes: Floats, frames: Floats) -> Flags:
    return np.all((boxes[:, :2] >= frames[:, :2]) & (boxes[:, 2:] <= frames[:, 2:]), axis=1)


def _group_same_text(shapes: Shapes, owners: Indices, tiles: Shapes) -> Indices:
    """Detections of two tiles are one text if they agree in the part that both tiles show."""
    pairs = find_overlaps(shapes, shapes)
    pairs = pairs.where(owners[pairs.first] < owners[pairs.second])
    common = shapely.intersection(tiles[owners[pairs.first]], tiles[owners[pairs.second]])
    first, second = (shapely.intersection(shapes[i], common) for i in (pairs.first, pairs.second))
    shared = shapely.area(shapely.intersection(first, second))
    same = pairs.where(
        shared > _SAME_TEXT_IOU * (shapely.area(first) + shapely.area(second) - shared)
    )
    links = coo_array((same.area, (same.first, same.second)), shape=(len(shapes), len(shapes)))
    return connected_components(links, directed=False)[1]
