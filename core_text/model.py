"""Mask R-CNN for text: it can pretrain its CORE modules, and leaves masks inside their boxes."""

from detectron2.modeling import META_ARCH_REGISTRY, GeneralizedRCNN
from detectron2.structures import Instances
from torch import Tensor

from textdet.training.backbones import TimmBackbone
from textdet.training.methods import ModelInput


@META_ARCH_REGISTRY.register()
class CoreText(GeneralizedRCNN):
    def set_pretraining(self, pretraining: bool) -> None:
        """Phase 1 has only the RPN and contrastive losses, over a frozen backbone."""
        self.roi_heads.contrast_only = pretraining
        for module in self.backbone.modules():
            if isinstance(module, TimmBackbone):
                module.freeze_wholly(pretraining)

    def forward(self, batch: list[ModelInput]) -> dict[str, Tensor] | list[dict[str, Tensor]]:
        """Training gives losses; inference gives each image's `box_masks`."""
        if self.training:
            return super().forward(batch)
        # detectron2's post-processing would paste every mask at the size of the image.
        return [_box_masks(found) for found in self.inference(batch, do_postprocess=False)]


def _box_masks(found: Instances) -> dict[str, Tensor]:
    outputs = {"boxes": found.pred_boxes.tensor, "scores": found.scores}
    if found.has("pred_masks"):
        outputs["masks"] = found.pred_masks[:, 0]
    if found.has("embeddings"):
        outputs["embeddings"] = found.embeddings
    return outputs
