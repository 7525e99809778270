"""One generated image with its labels."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import shapely

from textdet.formats.images import Pixels
from textdet.formats.records import TextInstance
from textdet.synth.backgrounds import paint_background
from textdet.synth.lettering import Ink, letter, make_word
from textdet.synth.placement import Placement

_TRIES = 20
_GAP = 4  # pixels kept clear between texts


@dataclass(frozen=True)
class SceneSettings:
    width: int = 384
    height: int = 384
    curved: bool = False  # lines of two or three words along arcs, in place of straight words
    text_heights: tuple[int, int] = (16, 44)
    max_texts: int = 9
    max_degrees: float = 30
    fonts: tuple[Path, ...] = ()


def generate_scene(
    settings: SceneSettings, rng: np.random.Generator
) -> tuple[Pixels, list[TextInstance]]:
    image = paint_background(settings.width, settings.height, rng).astype(np.float32)
    free = shapely.box(2, 2, settings.width - 2, settings.height - 2)
    instances = []
    for _ in range(rng.integers(settings.max_texts // 2, settings.max_texts + 1)):
        text = " ".join(make_word(rng) for _ in range(rng.integers(2, 4) if settings.curved else 1))
        font = settings.fonts[rng.integers(len(settings.fonts))] if settings.fonts else None
        ink = letter(text, font, round(np.exp(rng.uniform(*np.log(settings.text_heights)))), rng)
        for _ in range(_TRIES):
            placement = _place(ink, settings, rng)
            shape = shapely.Polygon(placement.outline())
            if free.contains(shape):
                _print(image, ink, placement, rng)
                instances.append(TextInstance(placement.outline(), text))
                free = free.difference(shape.buffer(_GAP, join_style="mitre"))
                break
    noise = rng.standard_normal(image.shape, dtype=np.float32) * rng.uniform(0, 6)
    photographed = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 0.9)) + noise
    return photographed.clip(0, 255).astype(np.uint8), instances


def _place(ink: Ink, settings: SceneSettings, rng: np.random.Generator) -> Placement:
    height, width = ink.shape
    # A radius under the text's height would fold the inner edge over itself.
    arc = min(rng.uniform(0.8, 2.6), width / height) * rng.choice([-1, 1]) if settings.curved else 0
    centre = complex(rng.uniform(0, settings.width), rng.uniform(0, settings.height))
    return Placement(
        (height, width), centre, np.radians(rng.uniform(-1, 1) * settings.max_degrees), arc
    )


def _print(image: np.ndarray, ink: Ink, placement: Placement, rng: np.random.Generator) -> None:
    outline = placement.outline()
    (left, top), (right, bottom) = outline.min(axis=0).astype(int), outline.max(axis=0).astype(int)
    rows, columns = slice(top - 1, bottom + 2), slice(left - 1, right + 2)
    window = image[rows, columns]
    colour = rng.uniform(0, 70, 3) if window.mean() > 128 else rng.uniform(185, 255, 3)
    window += placement.warp(ink, rows, columns)[..., None] * (colour - window)
