"""Non-maximum suppression on polygons."""

from collections.abc import Sequence

import numpy as np
import shapely

from textdet.geometry.polygons import Floats, Indices, Polygon, to_shapes


def polygon_nms(polygons: Sequence[Polygon], scores: Floats, iou_threshold: float) -> Indices:
    """Indices of the polygons that no better one overlaps by over the threshold, best first."""
    shapes = to_shapes(polygons)
    areas = shapely.area(shapes)
    tree = shapely.STRtree(shapes)
    undecided = areas > 0
    kept = []
    for best in np.argsort(-scores, kind="stable"):
        if not undecided[best]:
            continue
        kept.append(best)
        undecided[best] = False
        # Only survivors are intersected: a cluster of n duplicates costs n pairs, not n squared.
        near = tree.query(shapes[best])
        near = near[undecided[near]]
        shared = shapely.area(shapely.intersection(shapes[best], shapes[near]))
        undecided[near] = shared <= iou_threshold * (areas[best] + areas[near] - shared)
    return np.array(kept, dtype=np.intp)
