"""The checks that every reader makes on an instance's values."""

import re

import numpy as np
from numpy.typing import ArrayLike

from textdet.formats.records import IGNORED_TEXT, TextInstance
from textdet.geometry.rotated_boxes import RotatedBoxes
from textdet.limits import MAX_COORDINATE, MAX_POINTS

NOWHERE = (0, 0)  # stands for an empty mask or polygon, which `repair` then reports
_IGNORED_LAST = re.compile(rf'(^|[,;\s])"?{IGNORED_TEXT}"?[,;]*$')


def marks_ignored(text: str) -> bool:
    """Some sets put a column, such as a script or a flag, before the mark."""
    return IGNORED_TEXT in text and _IGNORED_LAST.search(text) is not None


def make_instance(
    place: str,
    points: ArrayLike,
    text: object = "",
    *,
    ignored: object = False,
    score: float | None = None,
    script: str | None = None,
) -> TextInstance:
    """Raises `ValueError`, for `expecting` to place."""
    coordinates = np.asarray(points, dtype=np.float64)
    if not coordinates.size or coordinates.size % 2 or coordinates.shape[1:] not in ((), (2,)):
        raise ValueError("the coordinates are not pairs of x and y")
    if coordinates.size > 2 * MAX_POINTS:
        raise ValueError(f"the polygon has over {MAX_POINTS:,} points")
    if not np.abs(coordinates).max() <= MAX_COORDINATE:
        raise ValueError(f"a coordinate is not a number within {MAX_COORDINATE:,} pixels")
    if ignored not in (True, False, None):
        raise ValueError(f"{ignored!r} is neither true nor false")
    if score is not None and not np.isfinite(score := float(score)):
        raise ValueError(f"the confidence is {score}")
    text = "" if text is None else str(text).strip()
    ignored = bool(ignored) or marks_ignored(text)
    return TextInstance(coordinates.reshape(-1, 2), text, ignored, score, script, place)


def box_corners(x0: float, y0: float, x1: float, y1: float) -> list[float]:
    return [x0, y0, x1, y0, x1, y1, x0, y1]


def turned_corners(x: float, y: float, width: float, height: float, angle: float) -> ArrayLike:
    """An upright box from its top left, then turned clockwise about its centre."""
    centre = np.array([[x + width / 2, y + height / 2]])
    return RotatedBoxes(centre, np.array([[width, height] * 2]) / 2, np.array([angle])).corners()[0]


def stated_size(width: object, height: object) -> tuple[int, int] | None:
    """Converters write 0, -1 or nothing where they do not know an image's size."""
    if (
        isinstance(width, int | float)
        and isinstance(height, int | float)
        and min(width, height) > 0
    ):
        return int(width), int(height)
    return None
