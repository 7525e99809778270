"""The stacked CORE modules between box pooling and the predictors."""

import math
from collections.abc import Sequence
from typing import Any

from detectron2.config import CfgNode, configurable
from detectron2.layers import ShapeSpec
from detectron2.modeling import ROI_BOX_HEAD_REGISTRY
from fvcore.nn.weight_init import c2_xavier_fill
from torch import Tensor, nn

from core_text.relation import RelationBlock
from textdet.errors import TextdetError


@ROI_BOX_HEAD_REGISTRY.register()
class CoreBoxHead(nn.Module):
    @configurable
    def __init__(
        self,
        input_shape: ShapeSpec,
        *,
        dim: int,
        num_stages: int,
        num_heads: int,
        relation: bool,
        normalise: bool,
        test_reach: float = math.inf,
    ) -> None:
        super().__init__()
        if num_stages < 1 or dim % num_heads:
            raise TextdetError(
                "CORE needs ROI_BOX_HEAD.NUM_FC >= 1, and an FC_DIM that NUM_HEADS divides"
            )
        pooled_dim = input_shape.channels * input_shape.height * input_shape.width
        self.layers = nn.ModuleList(
            nn.Linear(dim if stage else pooled_dim, dim) for stage in range(num_stages)
        )
        for layer in self.layers:
            c2_xavier_fill(layer)
        self.relations = nn.ModuleList(
            RelationBlock(dim, num_heads, normalise=normalise) for _ in self.layers if relation
        )
        self.test_reach = test_reach
        self.output_shape = ShapeSpec(channels=dim)

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: ShapeSpec) -> dict[str, Any]:
        return {
            "input_shape": input_shape,
            "dim": cfg.MODEL.ROI_BOX_HEAD.FC_DIM,
            "num_stages": cfg.MODEL.ROI_BOX_HEAD.NUM_FC,
            "num_heads": cfg.MODEL.CORE.NUM_HEADS,
            "relation": cfg.MODEL.CORE.RELATION,
            "normalise": cfg.MODEL.CORE.NORMALISE,
            "test_reach": cfg.MODEL.CORE.TEST_REACH or math.inf,
        }

    def forward(
        self, pooled: Tensor, boxes: Sequence[Tensor], proposal_counts: Sequence[int]
    ) -> tuple[Tensor, list[Tensor]]:
        """
        Args:
            pooled: (R, C, H, W) features of all the boxes.
            boxes: each image's proposals, followed in training by its ground truth.
            proposal_counts: how many of each image's boxes are proposals. Only they are keys:
                attending to the ground truth would give the answer away.

        Returns:
            (R, dim) features for the predictors, and each stage's (R, dim) relation features.
        """
        reach = math.inf if self.training else self.test_reach
        features, relation_features = pooled.flatten(1), []
        for stage, layer in enumerate(self.layers):
            features = layer(features)
            if self.relations:
                relation_features.append(
                    self.relations[stage](features, boxes, proposal_counts, reach)
                )
                features = features + relation_features[-1]
            features = features.relu()
        return features, relation_features
