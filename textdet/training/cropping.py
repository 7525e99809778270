"""Geometric augmentation: scale, rotation, flip and crop, as one warp of the image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise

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
    thicknesses,
    to_shapes,
)
from textdet.inference.pyramid import plan_scales, scale_for
from textdet.inference.resizing import inference_scale, resize

_PADDING_COLOUR = (124, 116, 104)  # ImageNet's mean, which the models normalise to zero
_ALIASING_SCALE = 0.5
_BUSYNESS_GRID = (32, 24)
_UNIT_SQUARE = box_polygon(0, 0, 1, 1)

Size = tuple[int, int]  # width, height


@dataclass(frozen=True)
class Crop:
    image: Pixels
    instances: list[TextInstance]

    @cached_property
    def boxes(self) -> Floats:
        return bounding_boxes([instance.polygon for instance in self.instances])

    @cached_property
    def words(self) -> list[Floats]:
        return [instance.polygon for instance in self.instances if not instance.ignored]

    @cached_property
    def _busyness(self) -> Floats:
        """For each cell of a coarse grid, its share of the squared strength of upright edges."""
        edges = cv2.convertScaleAbs(cv2.Sobel(self.image[::2, ::2, 1], cv2.CV_16S, 1, 0))
        weights = (cv2.resize(edges, _BUSYNESS_GRID, interpolation=cv2.INTER_AREA) + 1.0) ** 2
        return weights / weights.sum()

    def busy_place(self, rng: np.random.Generator) -> Floats:
        cell = rng.choice(self._busyness.size, p=self._busyness.ravel())
        column_and_row = np.array(divmod(cell, _BUSYNESS_GRID[0])[::-1]) + rng.random(2)
        return column_and_row / _BUSYNESS_GRID * self.image.shape[1::-1]


@dataclass(frozen=True)
class RandomCrop:
    """The fields are the keys of `INPUT.CROP`, and those that set the size at test time."""

    size: int
    type: str
    scales: tuple[float, float]
    max_aspect: float
    around_text: float
    around_edges: bool
    probability: float
    side_shares: tuple[float, float]
    min_visible: float
    max_degrees: float
    max_shear: float
    flip_probability: float
    test_size: tuple[int, int, float]  # see `inference_scale`
    all_sizes: bool
    handover_height: int

    @classmethod
    def from_config(cls, cfg: CfgNode) -> "RandomCrop":
        settings = {key.lower(): value for key, value in cfg.INPUT.CROP.items()}
        return cls(
            **settings,
            test_size=(cfg.INPUT.MIN_SIZE_TEST, cfg.INPUT.MAX_SIZE_TEST, cfg.INPUT.MAX_ZOOM_TEST),
            all_sizes=cfg.TEST.ALL_SIZES,
            handover_height=cfg.TEST.HANDOVER_HEIGHT,
        )

    def __call__(self, source: Crop, rng: np.random.Generator, size: Size | None = None) -> Crop:
        size = size or (self.size, self.size)
        place = {"window": self._window, "stretch": self._stretch}[self.type]
        centre, scale = place(source, np.array(size), rng)
        if rng.random() < self.flip_probability:
            scale = scale * (-1, 1)
        angle = np.radians(rng.uniform(-self.max_degrees, self.max_degrees))
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = turn @ self.shear(rng) * scale
        return warp(source, linear, np.divide(size, 2) - linear @ centre, size, self.min_visible)

    def shear(self, rng: np.random.Generator) -> Floats:
        """As a sign is seen from the side: upright strokes stay upright, and its lines slope."""
        slope = rng.triangular(-self.max_shear, 0, self.max_shear) if self.max_shear else 0
        return np.array([[1, 0], [slope, 1]])

    def _window(
        self, source: Crop, size: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        sides = np.array(source.image.shape[1::-1])
        zoom = np.exp(rng.uniform(*np.log(self.scales)))
        stretch = self.max_aspect ** (rng.uniform(-0.5, 0.5) * np.array([1, -1]))
        on_word = source.words and rng.random() < self.around_text
        word = source.words[rng.integers(len(source.words))] if on_word else None
        scale = self._test_scale(source.image, word, rng) * zoom * stretch
        reach = size / 2 / scale
        margin = np.minimum(reach, sides / 2)
        if word is None and self.around_edges:
            return source.busy_place(rng).clip(margin, sides - margin), scale
        if word is None:
            return rng.uniform(margin, sides - margin), scale
        slack = (reach - np.ptp(word, axis=0) / 2).clip(min=0)
        return (word.mean(axis=0) + rng.uniform(-slack, slack)).clip(margin, sides - margin), scale

    def _test_scale(self, image: Pixels, word: Floats | None, rng: np.random.Generator) -> float:
        """The scale at which inference will look at this part of the image."""
        scale = inference_scale(image, *self.test_size)
        if scale >= 1 or not self.all_sizes:
            return scale
        scales = plan_scales(image.shape[1], image.shape[0], 1)
        if word is None:
            return rng.choice(scales[:2])
        return scale_for(thicknesses([word])[0], scales, self.handover_height)

    def _stretch(
        self, source: Crop, size: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        sides = np.array(source.image.shape[1::-1])
        part = sides * (rng.uniform(*self.side_shares, 2) if rng.random() < self.probability else 1)
        return rng.uniform(part / 2, sides - part / 2), size / part


def warp(source: Crop, linear: Floats, shift: Floats, size: Size, min_visible: float) -> Crop:
    """Move every point p to `linear @ p + shift`, and keep what lands inside `size`."""
    seen = (size * _UNIT_SQUARE - shift) @ np.linalg.inv(linear).T
    lows, highs = source.boxes[:, :2], source.boxes[:, 2:]
    near = ((lows < seen.max(axis=0)) & (highs > seen.min(axis=0))).all(axis=1)
    instances = list(compress(source.instances, near.tolist()))
    moved = [instance.polygon @ linear.T + shift for instance in instances]
    clipped = _clip(instances, moved, size, min_visible) if instances else []
    return Crop(_warp_image(source.image, seen, linear, shift, size), clipped)


def _warp_image(image: Pixels, seen: Floats, linear: Floats, shift: Floats, size: Size) -> Pixels:
    """`seen` has the corners of the part that lands inside `size`."""
    scale = np.linalg.norm(linear, axis=0)
    if scale.min() < _ALIASING_SCALE:
        # warpAffine reads only four pixels for each that it writes, which loses thin strokes.
        spare, limits = 2 / scale.min(), np.array(image.shape[1::-1])
        low = (seen.min(axis=0) - spare).clip(0, limits - 1).astype(int)
        high = (seen.max(axis=0) + spare).clip(low + 1, limits).astype(int)
        image, shift, sides = (
            image[low[1] : high[1], low[0] : high[0]],
            shift + linear @ low,
            high - low,
        )
        smaller = np.ceil(sides * scale.clip(max=1)).astype(int)
        image, linear = resize(image, *smaller), linear * sides / smaller
    # OpenCV puts pixel centres at whole coordinates; polygons have them at halves.
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    return cv2.warpAffine(image, matrix, size, borderValue=_PADDING_COLOUR)  # type: ignore[return-value]


def _clip(
    instances: list[TextInstance], moved: Sequence[Floats], size: Size, min_visible: float
) -> list[TextInstance]:
    shapes = to_shapes(moved)
    # Far quicker than a general intersection, and the shapes are valid, as it requires.
    parts, owners = shapely.get_parts(shapely.clip_by_rect(shapes, 0, 0, *size), return_index=True)
    areas = shapely.area(parts)
    parts, owners, areas = parts[areas > 0], owners[areas > 0], areas[areas > 0]
    shares = (areas / shapely.area(shapes)[owners]).tolist()
    points, rings = shapely.get_coordinates(shapely.get_exterior_ring(parts), return_index=True)
    ends = np.bincount(rings).cumsum().tolist()
    clipped = []
    for owner, share, (start, end) in zip(owners, shares, pairwise([0, *ends]), strict=True):
        polygon = as_polygon(moved[owner] if share > 1 - 1e-9 else points[start : end - 1])
        ignored = instances[owner].ignored or share < min_visible
        clipped.append(replace(instances[owner], polygon=polygon, ignored=ignored))
    return clipped
