"""Pictures of labels and detections."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from textdet.formats.images import DRAWING_SUFFIX, Pixels, write_jpeg
from textdet.formats.names import safe_path
from textdet.formats.records import ImageRecord, TextInstance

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


def save_pictures(folder: Path, records: Iterable[ImageRecord]) -> None:
    for record in records:
        path = folder / f"{safe_path(record.name)}{DRAWING_SUFFIX}"
        write_jpeg(path, draw_instances(record.read_image(), record.instances))
