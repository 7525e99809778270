"""Joining the fragments of a line of text, which NMS would drop or leave side by side."""

from dataclasses import dataclass

import numpy as np
import shapely

from textdet.geometry.polygons import (
    Floats,
    Indices,
    Polygon,
    outline,
    shape_thicknesses,
    to_shapes,
)

_NEW_SHARE = 0.15  # of a fragment lies outside the line; with less, it is only a second detection
_COVERED_SHARE = 0.5  # a fragment with more inside a line belongs to it
_MOST_HEIGHT_RATIO = 2  # between a line and its fragment
# In heights of the line:
_MOST_THICKNESS = 1.6
_LEAST_LENGTHENING = 0.5
_LEAST_NECK = 0.25  # lines above each other touch through a narrower one


@dataclass(frozen=True)
class Joining:
    least_score: float  # of a fragment
    gap: float  # the widest that is bridged, in text heights; at 0, fragments must overlap
    least_similarity: float  # the cosine of a fragment's embedding with one of the line's


def join_fragments(
    polygons: list[Polygon], scores: Floats, embeddings: Floats, seeds: Indices, joining: Joining
) -> dict[int, Polygon]:
    """Lengthen each seed, best first, by the polygons that continue it.

    `embeddings` are of unit length. Seeds that end up in another's line are left out.
    """
    shapes = to_shapes(polygons)
    areas, heights, tree = shapely.area(shapes), shape_thicknesses(shapes), shapely.STRtree(shapes)
    free = np.ones(len(shapes), dtype=bool)

    def fragments_near(line: shapely.Polygon, height: float) -> tuple[Indices, Floats]:
        """Those that are free, best first, and the share of each that is inside the line."""
        near = tree.query(line, "dwithin", joining.gap * height)
        near = near[free[near] & (abs(np.log(heights[near] / height)) < np.log(_MOST_HEIGHT_RATIO))]
        near = near[np.argsort(-scores[near], kind="stable")]
        return near, shapely.area(shapely.intersection(shapes[near], line)) / areas[near]

    lines = {}
    for seed in filter(free.__getitem__, seeds.tolist()):
        line, members, height = shapes[seed], [seed], heights[seed]
        while True:
            free[members] = False
            near, inside = fragments_near(line, height)
            alike = (embeddings[near] @ embeddings[members].T).max(1) >= joining.least_similarity
            for fragment in near[
                alike & (scores[near] >= joining.least_score) & (inside < 1 - _NEW_SHARE)
            ]:
                if _continues(line, longer := _bridged(line, shapes[fragment], height), height):
                    line, members = longer, [*members, fragment]
                    break
            else:
                break
        free[near[inside > _COVERED_SHARE]] = False
        lines[seed] = outline(line)
    return lines


def _continues(line: shapely.Polygon, longer: shapely.Polygon, height: float) -> bool:
    if longer.is_empty or shape_thicknesses(longer) > _MOST_THICKNESS * height:
        return False
    before, after = (each.area / shape_thicknesses(each) for each in (line, longer))
    cores = [
        shapely.get_num_geometries(each.buffer(-_LEAST_NECK / 2 * height))
        for each in (line, longer)
    ]
    return bool(after - before >= _LEAST_LENGTHENING * height and cores[1] <= cores[0])


def _bridged(first: shapely.Polygon, second: shapely.Polygon, height: float) -> shapely.Polygon:
    """Their union without holes, or an empty shape if they do not face each other."""
    union = first.union(second)
    if not isinstance(union, shapely.Polygon):
        radius = first.distance(second) / 2 + height
        union = union.buffer(radius, join_style="mitre").buffer(-radius, join_style="mitre")
    return shapely.Polygon(union.exterior if isinstance(union, shapely.Polygon) else None)
