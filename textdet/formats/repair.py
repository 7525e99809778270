"""Bringing polygons as people wrote them to the one convention, and noting what that took."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from textdet.formats.records import ImageRecord, Problem, TextInstance
from textdet.geometry.polygons import as_polygon, outline, raw_shapes, to_shapes

_MAIN_PART_SHARE = 0.9


def repair(
    records: Sequence[ImageRecord], *, results: bool
) -> tuple[list[ImageRecord], list[Problem]]:
    """A label with no area is ignored; a detection with none stays, and counts as false."""
    written = [instance for record in records for instance in record.instances]
    shapes = raw_shapes([instance.polygon for instance in written])
    sound = shapely.is_valid(shapes) & ~shapely.is_empty(shapes)
    repaired, problems = [], []
    for instance, shape, is_sound in zip(written, shapes, sound, strict=True):
        if is_sound:
            points = instance.polygon
            closed = len(points) > 4 and np.array_equal(points[0], points[-1])
            repaired.append(
                replace(instance, polygon=as_polygon(points[:-1] if closed else points))
            )
        else:
            mended, fault = _mend(instance, shape, results=results)
            repaired.append(mended)
            problems.append(Problem(instance.place, fault))
    remaining = iter(repaired)
    records = [
        replace(each, instances=[next(remaining) for _ in each.instances]) for each in records
    ]
    return records, problems


def _mend(
    instance: TextInstance, shape: shapely.Polygon, *, results: bool
) -> tuple[TextInstance, str]:
    hull = shape.convex_hull
    if not isinstance(hull, shapely.Polygon) or hull.is_empty:
        flat = replace(instance, polygon=as_polygon(instance.polygon), ignored=not results)
        return (
            flat,
            "polygon with no area (counts as false)"
            if results
            else "polygon with no area (ignored)",
        )
    (untangled,) = to_shapes([instance.polygon])
    areas = shapely.area(shapely.get_parts(untangled))
    # A small loop is a slip of the hand. Large lobes mean corners in the wrong order.
    slip = len(instance.polygon) > 4 and areas.max(initial=0) > _MAIN_PART_SHARE * areas.sum()
    whole = untangled if slip else hull
    return replace(instance, polygon=outline(whole)), "polygon that crosses itself (untangled)"
