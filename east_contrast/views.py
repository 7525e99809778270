"""The random views of one crop that the contrastive branch compares."""

from dataclasses import dataclass

import numpy as np
from detectron2.config import CfgNode

from textdet.training import colour
from textdet.training.cropping import Crop, warp

_CROP_SIDE_SHARES = (0.5, 1.0)


@dataclass(frozen=True)
class RandomView:
    jitter_strengths: tuple[float, ...] | None
    blur_probability: float
    blur_sigmas: tuple[float, float]
    grey_probability: float
    crop: bool
    flip: bool
    min_visible: float

    @classmethod
    def from_config(cls, cfg: CfgNode) -> "RandomView":
        views, jitter = cfg.INPUT.VIEWS, cfg.INPUT.JITTER
        return cls(
            jitter_strengths=jitter.STRENGTHS if jitter.ENABLED else None,
            blur_probability=views.BLUR_PROBABILITY if views.BLUR else 0,
            blur_sigmas=views.BLUR_SIGMAS,
            grey_probability=views.GREY_PROBABILITY if views.GREY else 0,
            crop=views.CROP,
            flip=views.FLIP,
            min_visible=cfg.INPUT.CROP.MIN_VISIBLE,
        )

    @property
    def moves_text(self) -> bool:
        return self.crop or self.flip

    def __call__(self, crop: Crop, rng: np.random.Generator) -> Crop:
        if self.moves_text:
            crop = self._move(crop, rng)
        image = crop.image
        if self.jitter_strengths:
            image = colour.jitter(image, self.jitter_strengths, rng)
        if rng.random() < self.grey_probability:
            image = colour.grey(image)
        if rng.random() < self.blur_probability:
            image = colour.blur(image, rng.uniform(*self.blur_sigmas))
        return Crop(image, crop.instances)

    def _move(self, crop: Crop, rng: np.random.Generator) -> Crop:
        size = len(crop.image)
        share = rng.uniform(*_CROP_SIDE_SHARES) if self.crop else 1.0
        centre = size * rng.uniform(share / 2, 1 - share / 2, 2)
        linear = np.diag([-1 if self.flip and rng.random() < 0.5 else 1, 1]) / share
        return warp(crop, linear, size / 2 - linear @ centre, (size, size), self.min_visible)
