"""Backgrounds: smooth colour, with shapes whose edges a detector must learn to pass over."""

import cv2
import numpy as np

from textdet.formats.images import Pixels


def paint_background(width: int, height: int, rng: np.random.Generator) -> Pixels:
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
