"""Bringing an image to the size at which a model is run."""

import cv2

from textdet.formats.images import Pixels


def resize(image: Pixels, width: int, height: int) -> Pixels:
    shrinking = width * height < image.shape[0] * image.shape[1]
    interpolation = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=interpolation)  # type: ignore[return-value]


def inference_scale(image: Pixels, short_side: int, max_long_side: int, max_zoom: float) -> float:
    """Bring the short side to `short_side` (0 keeps it), but no side past `max_long_side`, and
    enlarge by no more than `max_zoom` (0 for no such limit)."""
    sides = image.shape[:2]
    wanted = short_side / min(sides) if short_side else 1.0
    return min(wanted, max_long_side / max(sides), max_zoom or wanted)
