"""One generated image with its labels."""

from dataclasses import replace

import numpy as np
import shapely

from textdet.formats.images import Pixels
from textdet.formats.records import TextInstance
from textdet.geometry.polygons import to_shapes
from textdet.synth import blocks, clutter
from textdet.synth.backgrounds import paint_background, paint_paper, photo_background
from textdet.synth.lettering import Block
from textdet.synth.painting import paint, photograph
from textdet.synth.placement import Placement
from textdet.synth.settings import SceneSettings

Scene = tuple[Pixels, list[TextInstance]]

_TRIES = 12
_GAP = 4  # pixels kept clear between blocks
_PAGE_TEXT_HEIGHTS = (16, 100)
_PAGE_FILL = 0.9
_CLUTTER_HEIGHTS = (8, 60)


def generate_scene(
    settings: SceneSettings, rng: np.random.Generator, photo: Scene | None = None
) -> Scene:
    """`photo` stands in for the settings' backgrounds. It has the scene's size, and is drawn on."""
    if rng.random() < settings.page_share:
        return _page(settings, rng)
    on_photo = bool(photo or settings.backgrounds) and rng.random() < settings.photo_share
    if on_photo and photo:
        image, instances = photo
    elif on_photo:
        record = settings.backgrounds[int(rng.integers(len(settings.backgrounds)))]
        image, instances = photo_background(record, settings.width, settings.height)
    else:
        image, instances = paint_background(settings.width, settings.height, rng), []
    taken = list(to_shapes([each.polygon for each in instances]))

    def add(block: Block, scale: float, curved: bool) -> None:
        for _ in range(_TRIES):
            placement = _place(block, scale, curved, settings, rng)
            outline = placement.outline()
            if outline.min() < _GAP or (outline + _GAP > image.shape[1::-1]).any():
                continue
            shape = shapely.Polygon(outline)
            if not shapely.dwithin(shape, taken, _GAP).any():
                paint(image, block.ink, placement, settings.hardship, rng)
                instances.extend(_labels(block, placement))
                taken.append(shape)
                return

    count = rng.integers(settings.max_texts // 2, settings.max_texts + 1)
    # The large ones first, while there is room for them.
    for height in sorted(_heights(settings.text_heights, count, rng), reverse=True):
        curved = rng.random() < settings.curved_share
        add(*blocks.sign(settings, height, 1 if curved else settings.max_lines, rng), curved)
    for height in _heights(_CLUTTER_HEIGHTS, rng.integers(settings.max_clutter + 1), rng):
        add(clutter.pattern(rng), height / clutter.HEIGHT, curved=False)
    return image if on_photo else photograph(image, settings.hardship, rng), instances


def _heights(
    limits: tuple[int, int], count: int | np.integer, rng: np.random.Generator
) -> list[float]:
    """As in photos, most text is small."""
    low, high = np.log(limits)
    return np.exp(rng.triangular(low, low + (high - low) / 4, high + 1e-9, count)).tolist()


def _page(settings: SceneSettings, rng: np.random.Generator) -> Scene:
    image = paint_paper(settings.width, settings.height, rng)
    block = blocks.page(settings, _heights(_PAGE_TEXT_HEIGHTS, 1, rng)[0], rng)
    centre = complex(settings.width, settings.height) / 2
    placement = Placement(block.ink.shape[:2], centre, np.radians(rng.normal(0, 1)))
    scale = _PAGE_FILL * (image.shape[1::-1] / np.ptp(placement.outline(), axis=0)).min()
    placement = replace(placement, size=_scaled(block, scale, scale))
    paint(image, block.ink, placement, 0, rng)
    return photograph(image, 0, rng), _labels(block, placement)


def _place(
    block: Block, scale: float, curved: bool, settings: SceneSettings, rng: np.random.Generator
) -> Placement:
    height, width = _scaled(block, scale, scale * rng.uniform(0.7, 1.1))
    # A radius under the text's height would fold the inner edge over itself.
    arc = min(rng.uniform(0.8, 2.6), width / height) * rng.choice([-1, 1]) if curved else 0
    centre = complex(rng.uniform(0, settings.width), rng.uniform(0, settings.height))
    degrees = 180 if rng.random() < settings.turned_share else settings.max_degrees
    tilt = complex(*rng.uniform(-1, 1, 2)) * settings.max_tilt
    angle = np.radians(rng.uniform(-1, 1) * degrees + 90 * block.stacked)
    return Placement((height, width), centre, angle, arc, tilt)


def _scaled(block: Block, down: float, across: float) -> tuple[int, int]:
    height, width = block.ink.shape
    return max(round(height * down), 1), max(round(width * across), 1)


def _labels(block: Block, placement: Placement) -> list[TextInstance]:
    shares = np.reshape([box for _, box in block.labels], (-1, 2, 2)) / block.ink.shape[::-1]
    return [
        TextInstance(outline, text)
        for (text, _), outline in zip(block.labels, placement.outlines(shares), strict=True)
    ]
