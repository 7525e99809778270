"""Training images with generated text."""

import math
from dataclasses import replace

import numpy as np
from detectron2.config import CfgNode

from textdet.synth.fonts import find_fonts
from textdet.synth.scenes import generate_scene
from textdet.synth.settings import VARIED
from textdet.training.cropping import Crop, RandomCrop, warp

_SCENE_SIDE = 1.25  # of the crop's, so that the crop's edges cut words as those of photos do
_LOWEST_TEXT = 13  # in pixels
_HIGHEST_TEXT = 0.355  # of the scene's side; a short word that high still fits
_PIXELS_PER_BLOCK = 20_000
_PHOTO_ZOOMS = (0.8, 2.5)


class GeneratedCrops:
    def __init__(self, cfg: CfgNode) -> None:
        self.share = cfg.SYNTH.SHARE
        self.crop = replace(RandomCrop.from_config(cfg), scales=_PHOTO_ZOOMS, around_text=0)
        self.side = round(_SCENE_SIDE * self.crop.size)
        blocks = math.ceil(self.side**2 / _PIXELS_PER_BLOCK)
        self.settings = replace(
            VARIED,
            width=self.side,
            height=self.side,
            text_heights=(_LOWEST_TEXT, max(round(_HIGHEST_TEXT * self.side), _LOWEST_TEXT)),
            max_texts=blocks,
            max_clutter=blocks // 3,
            curved_share=cfg.SYNTH.CURVED_SHARE,
            line_labels=cfg.SYNTH.LINE_LABELS,
            fonts=find_fonts(cfg.SYNTH.FONTS),
            photo_share=cfg.SYNTH.PHOTO_SHARE,
        )

    def __contains__(self, sample_number: int) -> bool:
        """They are spread evenly, so that BatchNorm sees the same mix in every batch."""
        return int((sample_number + 1) * self.share) > int(sample_number * self.share)

    def __call__(self, photo: Crop, rng: np.random.Generator) -> Crop:
        part = self.crop(photo, rng, (self.side, self.side))
        scene = Crop(*generate_scene(self.settings, rng, (part.image, part.instances)))
        size = self.crop.size
        scale = rng.uniform(1 / _SCENE_SIDE, 1)
        centre = self.side / 2 + rng.uniform(-0.5, 0.5, 2) * (self.side - size / scale)
        linear = scale * self.crop.shear(rng)
        return warp(scene, linear, size / 2 - linear @ centre, (size, size), self.crop.min_visible)
