"""From a box's mask to the outline of its text."""

import cv2
import numpy as np

from textdet.geometry.polygons import Floats, Polygon, as_polygon, outline, to_shapes

_TRACING_SIZE = 168
_TOLERANCE = 1.0  # in cells of the tracing grid


def trace_mask(mask: Floats, box: Floats) -> Polygon | None:
    """Outline the largest connected part of a mask of probabilities that spans `box`.

    The mask is traced on a fixed grid inside its own box, so the cost does not grow with the image.
    Returns None when the mask encloses nothing.
    """
    fine = cv2.resize(mask.astype(np.float32), (_TRACING_SIZE, _TRACING_SIZE))
    contours, _ = cv2.findContours(
        (fine >= 0.5).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    if not contours:
        return None
    cells = cv2.approxPolyDP(max(contours, key=cv2.contourArea), _TOLERANCE, closed=True)[:, 0]
    # A contour doubles back along a spur, and touches itself at a neck.
    (shape,) = to_shapes([cells.astype(float)])
    if shape.is_empty:
        return None
    points = outline(shape)
    # Contours run through the centres of the outermost cells; this stretches them to the edge.
    return as_polygon(box[:2] + points / (_TRACING_SIZE - 1) * (box[2:] - box[:2]))
