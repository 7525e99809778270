"""What generated text is put on."""

from dataclasses import replace

import cv2
import numpy as np

from textdet.errors import TextdetError
from textdet.formats.benchmarks import BENCHMARKS
from textdet.formats.datasets import load_dataset, ready_to_use
from textdet.formats.images import Pixels
from textdet.formats.records import ImageRecord, TextInstance
from textdet.inference.resizing import resize

_LEAST_LEGIBLE_SCALE = 0.7


def load_backgrounds(source: str) -> list[ImageRecord]:
    if source in BENCHMARKS and not source.endswith("_train"):
        raise TextdetError(f"{source} holds images that models are scored on; use a _train set")
    return ready_to_use(load_dataset(source), source, needs_labels=False).records


def photo_background(
    photo: ImageRecord, width: int, height: int
) -> tuple[Pixels, list[TextInstance]]:
    """The photo stretched to that size, with its own text, which is ignored if it shrank much."""
    image = photo.read_image()
    scale = np.divide((width, height), image.shape[1::-1])
    shrank = bool(scale.min() < _LEAST_LEGIBLE_SCALE)
    return resize(image, width, height), [
        replace(each, polygon=each.polygon * scale, ignored=each.ignored or shrank)
        for each in photo.instances
    ]


def paint_paper(width: int, height: int, rng: np.random.Generator) -> Pixels:
    corners = rng.uniform(190, 270) + rng.normal(0, 8, (2, 2, 1)) + rng.normal(0, 4, 3)
    return resize(corners.clip(0, 255).astype(np.uint8), width, height)


def paint_background(width: int, height: int, rng: np.random.Generator) -> Pixels:
    """Smooth colour, with shapes whose edges a detector must learn to pass over."""
    patches = rng.uniform(0, 255, 3) + rng.normal(0, 35, (*rng.integers(2, 6, 2), 3))
    image = cv2.resize(
        patches.clip(0, 255).astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC
    )
    for _ in range(rng.integers(4, 14)):
        start, end = (rng.random((2, 2)) * (width, height)).astype(int).tolist()
        colour, thickness = rng.integers(256, size=3).tolist(), int(rng.integers(1, 5))
        filled = -1 if rng.random() < 0.5 else thickness
        match rng.integers(3):
            case 0:
                cv2.rectangle(image, start, end, colour, filled)
            case 1:
                cv2.circle(image, start, int(rng.integers(4, 60)), colour, filled, cv2.LINE_AA)
            case _:
                cv2.line(image, start, end, colour, thickness, cv2.LINE_AA)
    return np.asarray(image, dtype=np.uint8)
