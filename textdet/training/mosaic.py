"""One training image from many small crops.

Most of a photo is background that a model soon gets right. Small crops around words spend the
arithmetic on text, and side by side they hide the borders, which a model would learn to lean on.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from textdet.training.cropping import Crop, RandomCrop

_CUT_PLAY = 0.3  # how far a cut may move either way, as a share of a tile
_CUT_PROBABILITY = 0.8  # the rest are left out, so that long and large words find room too


def mosaic(
    sources: Iterable[Crop], crop: RandomCrop, grid: tuple[int, int], rng: np.random.Generator
) -> Crop:
    """`grid` has the most columns and rows, and each tile comes from the next source."""
    image, instances = np.empty((crop.size, crop.size, 3), np.uint8), []
    places = [
        (left, top, right, bottom)
        for top, bottom in _spans(crop.size, grid[1], rng)
        for left, right in _spans(crop.size, grid[0], rng)
    ]
    for (left, top, right, bottom), source in zip(places, sources, strict=False):
        tile = crop(source, rng, (right - left, bottom - top))
        image[top:bottom, left:right] = tile.image
        corner = np.array([left, top])
        instances += [replace(each, polygon=each.polygon + corner) for each in tile.instances]
    return Crop(image, instances)


def _spans(length: int, count: int, rng: np.random.Generator) -> list[tuple[int, int]]:
    cuts = (np.arange(1, count) + rng.uniform(-_CUT_PLAY, _CUT_PLAY, count - 1)) * length / count
    cuts = cuts[rng.random(count - 1) < _CUT_PROBABILITY]
    return list(pairwise([0, *cuts.astype(int).tolist(), length]))
