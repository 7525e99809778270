"""A region proposal network that leaves ignored regions out of its losses."""

import torch
from detectron2.modeling import PROPOSAL_GENERATOR_REGISTRY
from detectron2.modeling.proposal_generator import RPN
from detectron2.modeling.sampling import subsample_labels
from detectron2.structures import Boxes, ImageList, Instances, pairwise_iou
from torch import Tensor, nn

from core_text.ignored import mostly_inside, split_ignored

_NO_LOSS, _BACKGROUND, _TEXT = -1, 0, 1


@PROPOSAL_GENERATOR_REGISTRY.register()
class TextRPN(RPN):
    def forward(
        self,
        images: ImageList,
        features: dict[str, Tensor],
        gt_instances: list[Instances] | None = None,
    ) -> tuple[list[Instances], dict[str, Tensor]]:
        sees_three_by_three = isinstance(getattr(self.rpn_head, "conv", None), nn.Conv2d)
        if not (self.training and sees_three_by_three):
            return super().forward(images, features, gt_instances)
        assert gt_instances is not None
        levels = [features[name] for name in self.in_features]
        anchors = self.anchor_generator(levels)
        # First, or autocast would cache copies of the head's weights that take no gradient.
        losses = self._sampled_losses(levels, anchors, gt_instances)
        with torch.no_grad():
            logits, deltas = self.rpn_head(levels)
        logits = [level.permute(0, 2, 3, 1).flatten(1) for level in logits]
        deltas = [level.permute(0, 2, 3, 1).reshape(len(images), -1, 4) for level in deltas]
        return self.predict_proposals(anchors, logits, deltas, images.image_sizes), losses

    def _sampled_losses(
        self, levels: list[Tensor], anchors: list[Boxes], gt_instances: list[Instances]
    ) -> dict[str, Tensor]:
        """Only a few hundred anchors give a loss, so only their cells need a backward pass."""
        labels, targets = map(torch.stack, self.label_and_sample_anchors(anchors, gt_instances))
        per_cell, first = self.anchor_generator.num_anchors[0], 0
        patches, sampled = [], []
        for level, level_anchors in zip(levels, anchors, strict=True):
            level_labels = labels[:, first : first + len(level_anchors)]
            image, anchor = (level_labels != _NO_LOSS).nonzero().T
            patches.append(_neighbourhoods(level, image, anchor // per_cell))
            sampled.append(torch.stack([image, first + anchor, anchor % per_cell]))
            first += len(level_anchors)
        image, anchor, kind = torch.cat(sampled, dim=1)
        (logits,), (deltas,) = self.rpn_head([torch.cat(patches)])
        each = torch.arange(len(kind), device=kind.device)
        # The sampled anchors of all images pass as those of one.
        losses = self.losses(
            [Boxes.cat(anchors)[anchor]],
            [logits[None, each, kind, 1, 1].float()],
            [labels[image, anchor]],
            [deltas.unflatten(1, (per_cell, 4))[each, kind, :, 1, 1][None].float()],
            [targets[image, anchor]],
        )
        return {name: loss / len(gt_instances) for name, loss in losses.items()}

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


def _neighbourhoods(level: Tensor, images: Tensor, cells: Tensor) -> Tensor:
    """(M, C, 3, 3): what a padded 3 x 3 convolution sees at M cells, numbered row by row."""
    _, channels, height, width = level.shape
    steps = torch.arange(-1, 2, device=cells.device)
    rows = (cells // width)[:, None, None] + steps[:, None]
    columns = (cells % width)[:, None, None] + steps
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    places = ((images[:, None, None] * height + rows) * width + columns) * inside
    pixels = level.permute(0, 2, 3, 1).reshape(-1, channels).index_select(0, places.flatten())
    return (pixels.view(-1, 3, 3, channels) * inside[..., None]).permute(0, 3, 1, 2)
