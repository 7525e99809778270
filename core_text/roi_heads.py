"""ROI heads with CORE modules, for any two-stage detector."""

from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import ROI_HEADS_REGISTRY, StandardROIHeads
from detectron2.modeling.poolers import ROIPooler
from detectron2.structures import Boxes, ImageList, Instances, pairwise_iou
from torch import Tensor
from torch.nn import functional as F

from core_text.box_head import CoreBoxHead
from core_text.contrast import InstanceContrast
from core_text.ignored import mostly_inside, split_ignored
from core_text.roi_align import use_separable_roi_align
from textdet.training.devices import full_precision

Features = dict[str, Tensor]
Losses = dict[str, Tensor]


@ROI_HEADS_REGISTRY.register()
class CoreROIHeads(StandardROIHeads):
    """Every proposal goes through the box head, so that training attends over what inference will.
    The class, box and mask losses then take the hardest RoIs."""

    @configurable
    def __init__(self, *, contrast: InstanceContrast | None, **arguments: Any) -> None:
        super().__init__(**arguments)
        poolers = [child for child in self.children() if isinstance(child, ROIPooler)]
        swapped = [use_separable_roi_align(pooler) for pooler in poolers]
        self.pools_half_precision = all(swapped)
        self.contrast = contrast
        self.contrast_only = False  # phase 1

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: dict[str, ShapeSpec]) -> dict[str, Any]:
        cfg = cfg.clone()
        cfg.defrost()
        cfg.MODEL.ROI_BOX_HEAD.NAME = CoreBoxHead.__name__
        contrasts = cfg.MODEL.CORE.RELATION and cfg.MODEL.CORE.CONTRAST.WEIGHT > 0
        contrast = InstanceContrast(cfg) if contrasts else None
        return {**super().from_config(cfg, input_shape), "contrast": contrast}

    def forward(
        self,
        images: ImageList,
        features: Features,
        proposals: list[Instances],
        targets: list[Instances] | None = None,
    ) -> tuple[list[Instances], Losses]:
        if not self.pools_half_precision:
            # Stock poolers cast boxes to the features' type; bfloat16 would move them by pixels.
            features = {name: features[name].float() for name in self.box_in_features}
        if self.training:
            assert targets is not None
            return self._losses(features, proposals, targets)
        box_features, relation_features = self._relate(features, proposals, proposals)
        detections, origins = self.box_predictor.inference(self._predict(box_features), proposals)
        if self.contrast is not None:
            by_image = relation_features[-1].split(list(map(len, proposals)))
            for found, related, kept in zip(detections, by_image, origins, strict=True):
                found.embeddings = self.contrast.embed(related[kept], stage=-1)
        return self.forward_with_given_boxes(features, detections), {}

    def _relate(
        self, features: Features, rois: list[Instances], proposals: list[Instances]
    ) -> tuple[Tensor, list[Tensor]]:
        boxes = [image.proposal_boxes for image in rois]
        pooled = self.box_pooler([features[name] for name in self.box_in_features], boxes)
        return self.box_head(pooled, [each.tensor for each in boxes], list(map(len, proposals)))

    def _predict(self, box_features: Tensor) -> tuple[Tensor, Tensor]:
        with full_precision(box_features):
            return self.box_predictor(box_features.float())

    def _losses(
        self, features: Features, proposals: list[Instances], targets: list[Instances]
    ) -> tuple[list[Instances], Losses]:
        if self.contrast_only and self.contrast is None:
            return proposals, {}
        truths, ignored_regions = zip(*map(split_ignored, targets), strict=True)
        rois = list(map(self._label, proposals, truths, ignored_regions))
        box_features, relation_features = self._relate(features, rois, proposals)
        losses = {}
        if self.contrast is not None:
            pairs = [
                self.contrast.find_pairs(proposed.proposal_boxes, truth.gt_boxes, labelled.ignored)
                for proposed, truth, labelled in zip(proposals, truths, rois, strict=True)
            ]
            losses["loss_contrastive"] = self.contrast(relation_features, pairs)
        if self.contrast_only:
            return proposals, losses

        scores, deltas = self._predict(box_features)
        chosen = list(map(self._choose_hardest, rois, scores.split(list(map(len, rois)))))
        sampled = [
            _with_targets(image[keep], truth)
            for image, keep, truth in zip(rois, chosen, truths, strict=True)
        ]
        keep = torch.cat(chosen)
        losses.update(self.box_predictor.losses((scores[keep], deltas[keep]), sampled))
        losses.update(self._forward_mask(features, sampled))
        losses.update(self._forward_keypoint(features, sampled))
        return sampled, losses

    @torch.no_grad()
    def _label(self, proposals: Instances, truths: Instances, ignored_regions: Boxes) -> Instances:
        """One image's RoIs: its proposals, then its ground truth."""
        boxes = Boxes.cat([proposals.proposal_boxes, truths.gt_boxes])
        matches, labels = self.proposal_matcher(pairwise_iou(truths.gt_boxes, boxes))
        classes = torch.full_like(matches, self.num_classes)
        classes[labels == 1] = truths.gt_classes[matches[labels == 1]]
        is_truth = torch.arange(len(boxes), device=boxes.device) >= len(proposals)
        return Instances(
            proposals.image_size,
            proposal_boxes=boxes,
            gt_classes=classes,
            matches=matches,
            is_truth=is_truth,
            ignored=(mostly_inside(boxes, ignored_regions) | (labels == -1)) & ~is_truth,
        )

    @torch.no_grad()
    def _choose_hardest(self, rois: Instances, scores: Tensor) -> Tensor:
        """Flag the ground truth, and fill the image's quota with the proposals of highest loss."""
        hardness = F.cross_entropy(scores, rois.gt_classes, reduction="none")
        foreground = rois.gt_classes != self.num_classes
        chosen = rois.is_truth.clone()
        max_foreground = int(self.batch_size_per_image * self.positive_fraction)
        for kind, quota in (foreground, max_foreground), (~foreground, self.batch_size_per_image):
            candidates = (kind & ~rois.ignored & ~chosen).nonzero()[:, 0]
            room = max(quota - int(chosen.sum()), 0)
            chosen[candidates[hardness[candidates].argsort(descending=True)[:room]]] = True
        return chosen


def _with_targets(rois: Instances, truths: Instances) -> Instances:
    """Give each RoI the box, mask and other targets of the instance it matches."""
    for name, values in truths.get_fields().items():
        if len(truths) and not rois.has(name):
            rois.set(name, values[rois.matches])
    return rois
