"""Geometric augmentation: scale, rotation, flip and crop, as one warp of the image."""

from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np
import shapely
from detectron2.config import CfgNode

from textdet.formats.images import Pixels
from textdet.formats.records import TextInstance
from textdet.geometry.polygons import (
    Floats,
    as_polygon,
    bounding_boxes,
    box_polygon,
    outline,
    to_shapes,
)
from textdet.inference.resizing import inference_scale, resize

_PADDING_COLOUR = (124, 116, 104)  # ImageNet's mean, which the models normalise to zero
_ALIASING_SCALE = 0.5
_UNIT_SQUARE = box_polygon(0, 0, 1, 1)


@dataclass(frozen=True)
class Crop:
    image: Pixels
    instances: list[TextInstance]


@dataclass(frozen=True)
class RandomCrop:
    """The fields are the keys of `INPUT.CROP`, and the two that set the size at test time."""

    size: int
    type: str
    scales: tuple[float, float]
    max_aspect: float
    around_text: float
    probability: float
    side_shares: tuple[float, float]
    min_visible: float
    max_degrees: float
    flip_probability: float
    test_sides: tuple[int, int]

    @classmethod
    def from_config(cls, cfg: CfgNode) -> "RandomCrop":
        settings = {key.lower(): value for key, value in cfg.INPUT.CROP.items()}
        return cls(**settings, test_sides=(cfg.INPUT.MIN_SIZE_TEST, cfg.INPUT.MAX_SIZE_TEST))

    def __call__(self, source: Crop, rng: np.random.Generator) -> Crop:
        centre, scale = {"window": self._window, "stretch": self._stretch}[self.type](source, rng)
        if rng.random() < self.flip_probability:
            scale = scale * (-1, 1)
        angle = np.radians(rng.uniform(-self.max_degrees, self.max_degrees))
        linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * scale
        return warp(source, linear, self.size / 2 - linear @ centre, self.size, self.min_visible)

    def _window(self, source: Crop, rng: np.random.Generator) -> tuple[Floats, Floats]:
        sides = np.array(source.image.shape[1::-1])
        zoom = inference_scale(source.image, *self.test_sides) * np.exp(
            rng.uniform(*np.log(self.scales))
        )
        scale = zoom * self.max_aspect ** (rng.uniform(-0.5, 0.5) * np.array([1, -1]))
        reach = self.size / 2 / scale
        margin = np.minimum(reach, sides / 2)
        words = [instance.polygon for instance in source.instances if not instance.ignored]
        if not words or rng.random() >= self.around_text:
            return rng.uniform(margin, sides - margin), scale
        word = words[rng.integers(len(words))]
        slack = (reach - np.ptp(word, axis=0) / 2).clip(min=0)
        return (word.mean(axis=0) + rng.uniform(-slack, slack)).clip(margin, sides - margin), scale

    def _stretch(self, source: Crop, rng: np.random.Generator) -> tuple[Floats, Floats]:
        sides = np.array(source.image.shape[1::-1])
        part = sides * (rng.uniform(*self.side_shares, 2) if rng.random() < self.probability else 1)
        return rng.uniform(part / 2, sides - part / 2), self.size / part


def warp(source: Crop, linear: Floats, shift: Floats, size: int, min_visible: float) -> Crop:
    """Move every point p to `linear @ p + shift`, and keep the square of side `size`."""
    seen = (size * _UNIT_SQUARE - shift) @ np.linalg.inv(linear).T
    boxes = bounding_boxes([instance.polygon for instance in source.instances])
    near = ((boxes[:, :2] < seen.max(axis=0)) & (boxes[:, 2:] > seen.min(axis=0))).all(axis=1)
    moved = [
        replace(instance, polygon=instance.polygon @ linear.T + shift)
        for instance in compress(source.instances, near)
    ]
    return Crop(_warp_image(source.image, linear, shift, size), _clip(moved, size, min_visible))


def _warp_image(image: Pixels, linear: Floats, shift: Floats, size: int) -> Pixels:
    scale = np.linalg.norm(linear, axis=0)
    if scale.min() < _ALIASING_SCALE:
        # warpAffine reads only four pixels for each that it writes, which loses thin strokes.
        sides = np.array(image.shape[1::-1])
        smaller = np.ceil(sides * scale.clip(max=1)).astype(int)
        image, linear = resize(image, *smaller), linear * sides / smaller
    # OpenCV puts pixel centres at whole coordinates; polygons have them at halves.
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    return cv2.warpAffine(image, matrix, (size, size), borderValue=_PADDING_COLOUR)  # type: ignore[return-value]


def _clip(instances: list[TextInstance], size: int, min_visible: float) -> list[TextInstance]:
    shapes = to_shapes([instance.polygon for instance in instances])
    visible = shapely.intersection(shapes, shapely.box(0, 0, size, size))
    parts, owners = shapely.get_parts(visible, return_index=True)
    areas, whole_areas = shapely.area(parts), shapely.area(shapes)
    clipped = []
    for index in np.flatnonzero(areas > 0):
        instance, share = instances[owners[index]], areas[index] / whole_areas[owners[index]]
        polygon = as_polygon(instance.polygon) if share > 1 - 1e-9 else outline(parts[index])
        ignored = instance.ignored or bool(share < min_visible)
        clipped.append(replace(instance, polygon=polygon, ignored=ignored))
    return clipped
