"""The EAST meta-architecture, with its contrastive branch."""

from collections.abc import Sequence
from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY, Backbone, build_backbone
from torch import Tensor, nn
from torch.nn import functional as F

from east_contrast.contrast import ContrastiveBranch
from east_contrast.head import Predictions, RboxHead
from east_contrast.losses import DetectionLoss
from east_contrast.merging import FeatureMerging
from east_contrast.targets import Targets
from textdet.inference.decoding import RBOX_STRIDE
from textdet.training.backbones import STRIDES
from textdet.training.methods import ModelInput


@META_ARCH_REGISTRY.register()
class ContrastiveEast(nn.Module):
    pixel_mean: Tensor
    pixel_std: Tensor

    @configurable
    def __init__(
        self,
        *,
        backbone: Backbone,
        merge_channels: Sequence[int],
        detection_loss: DetectionLoss,
        contrast: nn.Module,
        contrast_weight: float,
        pixel_mean: Sequence[float],
        pixel_std: Sequence[float],
    ) -> None:
        super().__init__()
        shapes = backbone.output_shape()
        self.backbone = backbone
        self.merging = FeatureMerging([shapes[name].channels for name in STRIDES], merge_channels)
        self.head = RboxHead(merge_channels[-1])
        self.detection_loss = detection_loss
        self.contrast = contrast
        self.contrast_weight = contrast_weight
        self.register_buffer("pixel_mean", torch.tensor(pixel_mean).view(3, 1, 1), persistent=False)
        self.register_buffer("pixel_std", torch.tensor(pixel_std).view(3, 1, 1), persistent=False)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        east, contrast = cfg.MODEL.EAST, cfg.MODEL.EAST.CONTRAST
        return {
            "backbone": build_backbone(cfg),
            "merge_channels": east.MERGE_CHANNELS,
            "detection_loss": DetectionLoss(
                east.GEOMETRY_WEIGHT,
                east.ANGLE_WEIGHT,
                east.CROSS_ENTROPY_WEIGHT,
                east.WORD_BALANCE,
            ),
            "contrast": cls.build_contrast(east.MERGE_CHANNELS[-1], contrast),
            "contrast_weight": contrast.WEIGHT,
            "pixel_mean": cfg.MODEL.PIXEL_MEAN,
            "pixel_std": cfg.MODEL.PIXEL_STD,
        }

    @staticmethod
    def build_contrast(channels: int, settings: CfgNode) -> nn.Module:
        sizes = settings.HIDDEN_DIM, settings.EMBEDDING_DIM
        return ContrastiveBranch(channels, *sizes, settings.TEMPERATURE, grid=settings.GRID)

    def forward(self, batch: list[ModelInput]) -> dict[str, Tensor] | list[dict[str, Tensor]]:
        """Training takes `views` and `targets` and gives losses; inference takes `image` and gives
        each image's `rbox_maps`."""
        return self.losses(batch) if self.training else self.inference(batch)

    def merged_features(self, images: Sequence[Tensor]) -> Tensor:
        """(3, H, W) images -> m3, (N, C, H / 4, W / 4) after padding."""
        # Not by ImageList: OpenVINO rounds its integer division up, and pads too much.
        step = STRIDES["res5"]
        height, width = (
            max((image.shape[axis] + step - 1) // step * step for image in images)
            for axis in (1, 2)
        )
        padded = []
        for image in images:
            normalised = (image[None].to(self.pixel_mean) - self.pixel_mean) / self.pixel_std
            padded.append(
                F.pad(normalised, (0, width - image.shape[2], 0, height - image.shape[1]))
            )
        features = self.backbone(torch.cat(padded))
        return self.merging([features[name] for name in STRIDES])

    def losses(self, batch: list[ModelInput]) -> dict[str, Tensor]:
        views = range(len(batch[0]["views"]))
        merged = self.merged_features([sample["views"][view] for view in views for sample in batch])
        outputs = [output.chunk(len(views)) for output in self.head(merged)]
        per_view = []
        for view in views:
            maps = zip(*(sample["targets"][view] for sample in batch), strict=True)
            targets = Targets(*(torch.stack(same_kind).to(merged.device) for same_kind in maps))
            predictions = Predictions(*(output[view] for output in outputs))
            per_view.append(self.detection_loss(predictions, targets))
        losses = {
            name: torch.stack([each[name] for each in per_view]).mean() for name in per_view[0]
        }
        if len(views) == 2 and self.contrast_weight:
            contrastive = self.contrastive_loss(merged, targets.text)
            losses["loss_contrastive"] = self.contrast_weight * contrastive
        return losses

    def contrastive_loss(self, merged: Tensor, text: Tensor) -> Tensor:
        """`text` flags the last view's word pixels, for subclasses that contrast locations."""
        return self.contrast(merged)

    def inference(self, batch: list[ModelInput]) -> list[dict[str, Tensor]]:
        images = [sample["image"] for sample in batch]
        results = []
        for image, logits, distances, angles in zip(
            images, *self.head(self.merged_features(images)), strict=True
        ):
            rows, columns = ((side + RBOX_STRIDE - 1) // RBOX_STRIDE for side in image.shape[1:])
            maps = {"scores": logits.sigmoid(), "distances": distances, "angles": angles}
            results.append({name: padded[..., :rows, :columns] for name, padded in maps.items()})
        return results
