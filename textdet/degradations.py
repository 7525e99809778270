"""Damage that photos suffer, for training against it and for measuring what it costs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from textdet.choices import STRENGTHS
from textdet.formats.images import Pixels
from textdet.inference.resizing import resize

Rng = np.random.Generator


def _offsets(reach: float) -> np.ndarray:
    """The cells of a square kernel, as complex numbers around its centre."""
    steps = np.arange(-math.ceil(reach), math.ceil(reach) + 1)
    return steps + 1j * steps[:, None]


def _smear(image: Pixels, depths: np.ndarray) -> Pixels:
    """Average over a shape, given by how deep inside it each cell's centre lies."""
    kernel = (depths + 0.5).clip(0, 1)
    return cast(Pixels, cv2.filter2D(image, -1, kernel / kernel.sum()))


def _motion_blur(image: Pixels, length: float, rng: Rng) -> Pixels:
    cells = _offsets(length / 2) * np.exp(1j * rng.uniform(0, np.pi))
    return _smear(image, np.minimum(length / 2 - abs(cells.real), 0.5 - abs(cells.imag)))


def _defocus(image: Pixels, radius: float, _: Rng) -> Pixels:
    return _smear(image, radius - abs(_offsets(radius)))


def _low_contrast(image: Pixels, share: float, _: Rng) -> Pixels:
    grey = np.mean(cv2.mean(image)[:3])
    return cast(Pixels, cv2.convertScaleAbs(image, alpha=share, beta=(1 - share) * grey))


def _low_resolution(image: Pixels, factor: float, _: Rng) -> Pixels:
    height, width = image.shape[:2]
    small = resize(image, math.ceil(width / factor), math.ceil(height / factor))
    return resize(small, width, height)


def _jpeg(image: Pixels, quality: float, _: Rng) -> Pixels:
    options = [cv2.IMWRITE_JPEG_QUALITY, round(quality)]
    packed = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), options)[1]
    return cast(Pixels, cv2.imdecode(packed, cv2.IMREAD_COLOR_RGB))


@dataclass(frozen=True)
class Degradation:
    apply: Callable[[Pixels, float, Rng], Pixels]
    amounts: tuple[float, float, float, float]  # a harmless one, then one for each of STRENGTHS

    def __call__(self, image: Pixels, strength: float, rng: Rng) -> Pixels:
        return self.apply(image, float(np.interp(strength, (0, *STRENGTHS), self.amounts)), rng)


DEGRADATIONS = {
    "motion blur": Degradation(_motion_blur, (1, 5, 9, 15)),
    "defocus": Degradation(_defocus, (0.5, 1.5, 3, 4.5)),
    "low contrast": Degradation(_low_contrast, (1, 0.4, 0.2, 0.1)),
    "low resolution": Degradation(_low_resolution, (1, 2, 3, 4)),
    "JPEG": Degradation(_jpeg, (60, 25, 15, 7)),
}


def degrade_at_random(image: Pixels, kinds: Sequence[str], rng: Rng) -> Pixels:
    degradation = DEGRADATIONS[kinds[int(rng.integers(len(kinds)))]]
    return degradation(image, rng.uniform(0.5, STRENGTHS[-1]), rng)
