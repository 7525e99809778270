"""From a training crop to Mask R-CNN's input."""

import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.structures import Boxes, Instances, PolygonMasks

from textdet.geometry.polygons import bounding_boxes
from textdet.training import colour
from textdet.training.cropping import Crop
from textdet.training.loader import image_tensor
from textdet.training.methods import ModelInput


class CoreTextMapper:
    """Ignored regions stay among the instances, marked by the field `gt_ignored`."""

    def __init__(self, cfg: CfgNode) -> None:
        self.jitter = cfg.INPUT.JITTER

    def __call__(self, crop: Crop, rng: np.random.Generator, step: int) -> ModelInput:
        image = crop.image
        if self.jitter.ENABLED:
            image = colour.jitter(image, self.jitter.STRENGTHS, rng)
        polygons = [instance.polygon for instance in crop.instances]
        instances = Instances(
            image.shape[:2],
            gt_boxes=Boxes(torch.tensor(bounding_boxes(polygons), dtype=torch.float32)),
            gt_classes=torch.zeros(len(polygons), dtype=torch.int64),
            gt_masks=PolygonMasks([[polygon.ravel()] for polygon in polygons]),
            gt_ignored=torch.tensor([each.ignored for each in crop.instances], dtype=torch.bool),
        )
        return {"image": image_tensor(image), "instances": instances[instances.gt_boxes.nonempty()]}
