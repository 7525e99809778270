"""Colour augmentation, in OpenCV: on a CPU, torchvision's would take a tenth of the step."""

from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np

from textdet.formats.images import Pixels

_LUMA = np.array([0.299, 0.587, 0.114])
_HUES = 180  # OpenCV's full circle for 8-bit images


def jitter(image: Pixels, strengths: Sequence[float], rng: np.random.Generator) -> Pixels:
    """Change brightness, contrast, saturation and hue, with strengths as in `ColorJitter`."""
    brightness, contrast, saturation, hue = rng.uniform(-1, 1, 4) * strengths + (1, 1, 1, 0)
    mean_grey = brightness * _LUMA @ cv2.mean(image)[:3]
    linear = brightness * contrast * (saturation * np.eye(3) + (1 - saturation) * _LUMA)
    mixed = cv2.transform(image, np.column_stack([linear, np.full(3, (1 - contrast) * mean_grey)]))
    hsv = cv2.cvtColor(mixed, cv2.COLOR_RGB2HSV)
    turned = ((np.arange(256) + round(hue * _HUES)) % _HUES).astype(np.uint8)
    hsv[..., 0] = turned[hsv[..., 0]]
    return cast(Pixels, cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB))


def grey(image: Pixels) -> Pixels:
    return cast(Pixels, cv2.transform(image, np.tile(_LUMA, (3, 1))))


def blur(image: Pixels, sigma: float) -> Pixels:
    return cast(Pixels, cv2.GaussianBlur(image, (0, 0), sigma))
