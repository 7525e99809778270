"""Putting ink on an image, and the camera's blur and noise."""

from functools import cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from textdet.formats.images import Pixels
from textdet.synth.lettering import Ink
from textdet.synth.placement import Placement

_BLEED = 3  # pixels beyond a block that its blur may reach
_DEEPEST_SHADOW = 6
_NOISE_SIDE = 257


def paint(
    image: Pixels, ink: Ink, placement: Placement, hardship: float, rng: np.random.Generator
) -> None:
    outline = placement.outline()
    left, top = (outline.min(axis=0).astype(int) - _BLEED).clip(min=0)
    right, bottom = np.minimum(outline.max(axis=0).astype(int) + _BLEED, image.shape[1::-1])
    place = slice(top, bottom), slice(left, right)
    window = image[place]
    if rng.random() < 0.4 * hardship:  # a sign's plate
        plate = placement.warp(np.full((1, 1), 255, np.uint8), *place)
        _blend(window, plate, rng.uniform(0, 255) + rng.normal(0, 45, 3))
    cover = placement.warp(ink, *place)
    ground = np.mean(cv2.mean(window, cover)[:3])
    far_end = 0 if ground > 128 + rng.uniform(-30, 30) * hardship else 255
    grey = ground + (far_end - ground) * rng.uniform(0.8 - 0.4 * hardship, 1)
    tint = rng.normal(0, 25 + 35 * hardship, 3)
    if rng.random() < 0.3 * hardship:  # a shadow, or the sides of raised letters
        reach = min(1 + min(placement.size) // 16, _DEEPEST_SHADOW)
        shift = np.column_stack([np.eye(2), rng.integers(-reach, reach + 1, 2).astype(float)])
        shadow = cv2.warpAffine(cover, shift, cover.shape[::-1])
        _blend(window, cast(Ink, shadow), np.full(3, rng.uniform(0, ground)))
    softened = cv2.GaussianBlur(cover, (0, 0), rng.uniform(0.3, 0.5 + 0.5 * hardship))
    _blend(window, cast(Ink, softened), grey + tint - tint.mean())


def _blend(window: Pixels, cover: Ink, colour: NDArray[np.floating]) -> None:
    share = cover / np.float32(255)
    flat = np.tile(colour.clip(0, 255).astype(np.uint8), (*cover.shape, 1))
    window[:] = cv2.blendLinear(flat, window, share, 1 - share)


def photograph(image: Pixels, hardship: float, rng: np.random.Generator) -> Pixels:
    shaken = image
    if rng.random() < 0.2 * hardship:
        streak, end = np.zeros((5, 5), np.float32), rng.integers(-2, 3, 2)
        cv2.line(streak, (2 + end).tolist(), (2 - end).tolist(), 1)
        shaken = cast(Pixels, cv2.filter2D(image, -1, streak / streak.sum()))
    blurred = cv2.GaussianBlur(shaken, (5, 5), rng.uniform(0.3, 0.8))
    height, width = image.shape[:2]
    noise = np.roll(_noise(), rng.integers(_NOISE_SIDE)) * rng.uniform(0, 6 + 3 * hardship)
    noise = np.tile(noise.astype(np.int8), (height // _NOISE_SIDE + 1, width // _NOISE_SIDE + 1, 1))
    return cast(Pixels, cv2.add(blurred, noise[:height, :width], dtype=cv2.CV_8U))


@cache
def _noise() -> NDArray[np.float32]:
    """Drawn once: fresh noise would take longer than all the rest of a scene."""
    return np.random.default_rng(0).standard_normal((_NOISE_SIDE, _NOISE_SIDE, 3), np.float32)
