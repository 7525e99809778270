"""The relation block of Hu et al. (2018): attention among one image's boxes (Eqs. 1 and 2)."""

import math
from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

from core_text.box_geometry import GEOMETRY_DIM, centre_distances, project_geometry
from textdet.training.devices import full_precision

_MIN_GEOMETRY_WEIGHT = 1e-6
# Pairs of boxes at once: a CPU's cache should hold them, while a GPU needs few, large kernels.
_CPU_PAIRS, _GPU_PAIRS = 2**16, 2**20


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
        within = partial(self._attend_in_pieces, reach=reach)
        attended = list(map(within, queries, keys, values, boxes, key_counts))
        return torch.cat(attended, dim=1).transpose(0, 1).flatten(1)

    def _attend_in_pieces(
        self, queries: Tensor, keys: Tensor, values: Tensor, boxes: Tensor, count: int, reach: float
    ) -> Tensor:
        """(heads, RoIs, head size) each, for one image."""
        # bfloat16 rounds large logits into ties, whose gradients are enormous and wrong.
        queries = queries.to(boxes.dtype) / queries.shape[2] ** 0.5
        shared = keys[:, :count].to(boxes.dtype), values[:, :count], boxes[:count], reach
        rows = math.ceil((_CPU_PAIRS if boxes.is_cpu else _GPU_PAIRS) / max(count, 1))
        if len(boxes) <= rows:
            return self._attend(queries, boxes, *shared)
        # Kept for the backward pass, 1,000 boxes' pairs would take 400 MB.
        pieces = [
            checkpoint(self._attend, *piece, *shared, use_reentrant=False)
            for piece in zip(queries.split(rows, 1), boxes.split(rows), strict=True)
        ]
        return torch.cat(pieces, dim=1)

    def _attend(
        self,
        queries: Tensor,
        query_boxes: Tensor,
        keys: Tensor,
        values: Tensor,
        key_boxes: Tensor,
        reach: float,
    ) -> Tensor:
        with full_precision(queries):
            weights = project_geometry(self.geometry, query_boxes, key_boxes)
            prior = F.threshold(weights, _MIN_GEOMETRY_WEIGHT, _MIN_GEOMETRY_WEIGHT).log()
            logits = prior.baddbmm_(queries, keys.mT)
        if reach < math.inf:
            out_of_reach = centre_distances(query_boxes, key_boxes).amax(dim=0) > reach
            logits = logits.masked_fill(out_of_reach, -math.inf)
        return logits.softmax(dim=2) @ values
