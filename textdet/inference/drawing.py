"""Pictures of labels and detections."""

from collections.abc import Iterable

import cv2
import numpy as np

from textdet.formats.images import Pixels
from textdet.formats.records import TextInstance

_TEXT_COLOUR = (0, 230, 60)
_IGNORED_COLOUR = (160, 160, 160)
_FRACTION_BITS = 4


def draw_instances(image: Pixels, instances: Iterable[TextInstance]) -> Pixels:
    """A copy of the image with text outlined in green and ignored regions in grey."""
    picture = image.copy()
    thickness = max(1, round(max(image.shape) / 700))
    for instance in instances:
        points = np.rint((instance.polygon - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
        colour = _IGNORED_COLOUR if instance.ignored else _TEXT_COLOUR
        # The dark rim keeps the line visible on any background.
        for ink, width in ((0, 0, 0), thickness + 1), (colour, thickness):
            cv2.polylines(picture, [points], True, ink, width, cv2.LINE_AA, _FRACTION_BITS)
    return picture
