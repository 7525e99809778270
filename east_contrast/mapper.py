"""From a training crop to EAST's input: its views and their targets."""

import numpy as np
from detectron2.config import CfgNode

from east_contrast.targets import draw_targets
from east_contrast.views import RandomView
from textdet.choices import check_choice
from textdet.degradations import DEGRADATIONS, degrade_at_random
from textdet.errors import TextdetError
from textdet.training.cropping import Crop
from textdet.training.loader import image_tensor
from textdet.training.methods import ModelInput


class EastMapper:
    def __init__(self, cfg: CfgNode) -> None:
        if cfg.INPUT.CROP.SIZE % 32:
            raise TextdetError(
                f"INPUT.CROP.SIZE must be a multiple of 32, not {cfg.INPUT.CROP.SIZE}"
            )
        self.view = RandomView.from_config(cfg)
        self.degradations = cfg.INPUT.VIEWS.DEGRADATIONS
        for kind in self.degradations or [""]:
            check_choice("INPUT.VIEWS.DEGRADATIONS", kind, DEGRADATIONS)
        self.degrade_probability = cfg.INPUT.VIEWS.DEGRADE_PROBABILITY
        self.shrink = cfg.MODEL.EAST.SHRINK
        self.contrast_start = cfg.MODEL.EAST.CONTRAST.START_ITER

    def __call__(self, crop: Crop, rng: np.random.Generator, step: int) -> ModelInput:
        views = [self.view(crop, rng) for _ in range(1 if step < self.contrast_start else 2)]
        if rng.random() < self.degrade_probability:
            degraded = degrade_at_random(views[-1].image, self.degradations, rng)
            views[-1] = Crop(degraded, views[-1].instances)
        size = len(crop.image)
        if self.view.moves_text:
            targets = [draw_targets(view.instances, size, size, self.shrink) for view in views]
        else:
            targets = [draw_targets(crop.instances, size, size, self.shrink)] * len(views)
        return {"views": [image_tensor(view.image) for view in views], "targets": targets}
