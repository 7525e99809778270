"""The polygon convention, and exact overlaps between sets of polygons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from textdet.errors import TextdetError
from textdet.limits import MAX_OVERLAPS

Floats = NDArray[np.floating]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Shapes = NDArray[np.object_]
Polygon = Floats


def signed_area(polygon: Polygon) -> float:
    """The area, positive when the polygon runs clockwise on screen."""
    x, y = polygon.T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1] + x[-1] * y[0] - x[0] * y[-1]) / 2


def as_polygon(points: ArrayLike) -> Polygon:
    """Put points in clockwise order from the top left, so that vertex order never matters."""
    polygon = np.asarray(points, dtype=np.float64).reshape(-1, 2)
    if signed_area(polygon) < 0:
        polygon = polygon[::-1]
    first = np.lexsort((polygon[:, 1], polygon.sum(axis=1)))[0]
    return np.concatenate([polygon[first:], polygon[:first]])


def box_polygon(x0: float, y0: float, x1: float, y1: float) -> Polygon:
    return as_polygon([x0, y0, x1, y0, x1, y1, x0, y1])


def bounding_boxes(polygons: Sequence[Polygon]) -> Floats:
    """(N, 4) boxes as x0, y0, x1, y1."""
    if not len(polygons):
        return np.zeros((0, 4))
    points, starts = np.concatenate(polygons), np.cumsum([0, *map(len, polygons[:-1])])
    return np.hstack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)])


def outline(shape: shapely.Geometry) -> Polygon:
    """Of its largest part."""
    largest = max(shapely.get_parts(shape), key=shapely.area)
    return as_polygon(shapely.get_coordinates(largest.exterior)[:-1])


def raw_shapes(polygons: Sequence[Polygon]) -> Shapes:
    """Shapely polygons, which may cross themselves; fewer than three points give an empty one."""
    shapes = np.full(len(polygons), shapely.Polygon(), dtype=object)
    usable = [index for index, polygon in enumerate(polygons) if len(polygon) >= 3]
    if usable:
        points = np.concatenate([polygons[index] for index in usable])
        owners = np.repeat(np.arange(len(usable)), [len(polygons[index]) for index in usable])
        shapes[usable] = shapely.polygons(shapely.linearrings(points, indices=owners))
    return shapes


def to_shapes(polygons: Sequence[Polygon]) -> Shapes:
    """Valid Shapely geometries; a polygon that encloses nothing gives an empty one."""
    shapes = raw_shapes(polygons)
    invalid = ~shapely.is_valid(shapes)
    shapes[invalid] = shapely.make_valid(shapes[invalid], method="structure", keep_collapsed=False)
    return shapes


def thicknesses(polygons: Sequence[Polygon]) -> Floats:
    """The short side of the rectangle of equal area and perimeter: a curved line's text height."""
    return shape_thicknesses(to_shapes(polygons))


def shape_thicknesses(shapes: Shapes | shapely.Geometry) -> Floats:
    quarter = shapely.length(shapes) / 4
    return quarter - np.sqrt((quarter**2 - shapely.area(shapes)).clip(min=0))


def upright_shapes(boxes: Floats) -> Shapes:
    """(N, 4) boxes as x0, y0, x1, y1 -> Shapely polygons."""
    return shapely.box(*boxes.T)


@dataclass(frozen=True)
class Overlaps:
    """The pairs of two sets that share some area, sorted by `first`, then `second`."""

    first: Indices
    second: Indices
    area: Floats
    first_area: Floats
    second_area: Floats

    @property
    def iou(self) -> Floats:
        return self.area / (self.first_area + self.second_area - self.area)

    @property
    def share_of_first(self) -> Floats:
        return self.area / self.first_area

    @property
    def share_of_second(self) -> Floats:
        return self.area / self.second_area

    def where(self, keep: Flags) -> "Overlaps":
        return Overlaps(*(values[keep] for values in vars(self).values()))


def find_overlaps(first: Shapes, second: Shapes) -> Overlaps:
    """Intersect only the pairs whose bounds meet, so a dense page costs linear time."""
    tree = shapely.STRtree(second)
    if len(first) * len(second) > MAX_OVERLAPS:
        _refuse_a_pile(tree, first)
    rows, columns = tree.query(first)
    order = np.lexsort((columns, rows))
    rows, columns = rows[order], columns[order]
    area = shapely.area(shapely.intersection(first[rows], second[columns]))
    pairs = Overlaps(rows, columns, area, shapely.area(first)[rows], shapely.area(second)[columns])
    return pairs.where(area > 0)


def _refuse_a_pile(tree: shapely.STRtree, shapes: Shapes) -> None:
    """Count the pairs in parts, since all of them together may not fit in memory."""
    step, pairs = max(MAX_OVERLAPS // len(tree.geometries), 1), 0
    for start in range(0, len(shapes), step):
        pairs += tree.query(shapes[start : start + step]).shape[1]
        if pairs > MAX_OVERLAPS:
            raise TextdetError(
                f"over {MAX_OVERLAPS:,} pairs of one image's polygons overlap; remove duplicates"
            )
