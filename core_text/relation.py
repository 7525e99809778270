"""The relation block of Hu et al. (2018): attention among one image's boxes (Eqs. 1 and 2)."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from core_text.attention import attend
from core_text.box_geometry import GEOMETRY_DIM, factorise
from textdet.training.devices import full_precision


class RelationBlock(nn.Module):
    def __init__(self, dim: int, num_heads: int, *, normalise: bool = False) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.norm = nn.LayerNorm(dim, elementwise_affine=False) if normalise else nn.Identity()
        self.query = nn.Linear(dim, dim)
        # A bias here would shift all of a query's logits alike, and so do nothing.
        self.key = nn.Linear(dim, dim, bias=False)
        self.value = nn.Linear(dim, dim)
        self.geometry = nn.Linear(GEOMETRY_DIM, num_heads)

    def forward(
        self,
        appearance: Tensor,
        boxes: Sequence[Tensor],
        key_counts: Sequence[int],
        reach: float = math.inf,
    ) -> Tensor:
        """Relation features r for the RoIs of a batch.

        Args:
            appearance: (R, dim), the images' RoIs one after another.
            boxes: each image's RoIs, as x0, y0, x1, y1.
            key_counts: how many of each image's first RoIs are attended to.
            reach: how far apart, in x or y, two centres may be for that.

        Returns:
            (R, dim)
        """
        appearance = self.norm(appearance)
        queries, keys, values = (
            projection(appearance)
            .unflatten(1, (self.num_heads, -1))
            .transpose(0, 1)
            .split(list(map(len, boxes)), 1)
            for projection in (self.query, self.key, self.value)
        )
        attended = []
        for query, key, value, image_boxes, count in zip(
            queries, keys, values, boxes, key_counts, strict=True
        ):
            with full_precision(appearance):
                geometry = factorise(self.geometry, image_boxes, image_boxes[:count])
            attended.append(
                attend(query, key[:, :count], value[:, :count], geometry, image_boxes, reach)
            )
        return torch.cat([each.transpose(0, 1) for each in attended]).flatten(1)
