"""A region proposal network that leaves ignored regions out of its losses."""

import torch
from detectron2.modeling import PROPOSAL_GENERATOR_REGISTRY
from detectron2.modeling.proposal_generator import RPN
from detectron2.modeling.sampling import subsample_labels
from detectron2.structures import Boxes, Instances, pairwise_iou
from torch import Tensor

from core_text.ignored import mostly_inside, split_ignored

_NO_LOSS, _BACKGROUND, _TEXT = -1, 0, 1


@PROPOSAL_GENERATOR_REGISTRY.register()
class TextRPN(RPN):
    @torch.no_grad()
    def label_and_sample_anchors(
        self, anchors: list[Boxes], gt_instances: list[Instances]
    ) -> tuple[list[Tensor], list[Tensor]]:
        """For each image, a label and a target box for every anchor."""
        all_anchors = Boxes.cat(anchors)
        sampled, matched_boxes = [], []
        for targets in gt_instances:
            words, ignored = split_ignored(targets)
            matches, labels = self.anchor_matcher(pairwise_iou(words.gt_boxes, all_anchors))
            labels[mostly_inside(all_anchors, ignored)] = _NO_LOSS
            text, background = subsample_labels(
                labels, self.batch_size_per_image, self.positive_fraction, _BACKGROUND
            )
            labels.fill_(_NO_LOSS)
            labels[text], labels[background] = _TEXT, _BACKGROUND
            sampled.append(labels)
            matched_boxes.append(
                words.gt_boxes.tensor[matches] if len(words) else all_anchors.tensor
            )
        return sampled, matched_boxes

    def predict_proposals(
        self,
        anchors: list[Boxes],
        pred_objectness_logits: list[Tensor],
        pred_anchor_deltas: list[Tensor],
        image_sizes: list[tuple[int, int]],
    ) -> list[Instances]:
        # NMS wants its scores in the boxes' float32.
        logits = [level.float() for level in pred_objectness_logits]
        return super().predict_proposals(anchors, logits, pred_anchor_deltas, image_sizes)
