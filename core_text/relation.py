"""The relation block of Hu et al. (2018): attention among one image's boxes (Eqs. 1 and 2)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from textdet.training.devices import full_precision

GEOMETRY_DIM = 64
_FREQUENCIES = 8
_MIN_OFFSET = 1e-3
_MIN_GEOMETRY_WEIGHT = 1e-6


class Geometry(NamedTuple):
    """How an image's Q queries lie to its K keys."""

    embedding: Tensor  # (Q, K, 64), in the boxes' own precision
    out_of_reach: Tensor  # (Q, K) flags


@torch.no_grad()
def embed_geometry(queries: Tensor, keys: Tensor, reach: float = math.inf) -> Geometry:
    """From (Q, 4) and (K, 4) boxes as x0, y0, x1, y1. `reach` is between centres, in x or y."""
    query_sizes, key_sizes = (boxes[:, 2:] - boxes[:, :2] for boxes in (queries, keys))
    query_centres, key_centres = ((boxes[:, 2:] + boxes[:, :2]) / 2 for boxes in (queries, keys))
    distances = (query_centres[:, None] - key_centres).abs()
    offsets = distances / query_sizes[:, None]
    pairs = torch.cat([offsets.clamp(min=_MIN_OFFSET), query_sizes[:, None] / key_sizes], 2).log()
    steps = torch.arange(_FREQUENCIES, dtype=pairs.dtype, device=pairs.device)
    phases = (pairs[..., None] * (100 / 1000 ** (steps / _FREQUENCIES))).flatten(2)
    return Geometry(torch.cat([phases.sin(), phases.cos()], dim=2), distances.amax(dim=2) > reach)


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

    def forward(self, appearance: Tensor, geometries: Sequence[Geometry]) -> Tensor:
        """Relation features r for the RoIs of a batch.

        Args:
            appearance: (R, dim), the images' RoIs one after another.
            geometries: for each image, `embed_geometry` of its Q RoIs against its first K. Only
                those K are attended to.

        Returns:
            (R, dim)
        """
        counts = [len(geometry.embedding) for geometry in geometries]
        appearance = self.norm(appearance)
        queries, keys, values = (
            projection(appearance)
            .unflatten(1, (self.num_heads, -1))
            .transpose(0, 1)
            .split(counts, 1)
            for projection in (self.query, self.key, self.value)
        )
        attended = list(map(self._attend, queries, keys, values, geometries))
        return torch.cat(attended, dim=1).transpose(0, 1).flatten(1)

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, geometry: Geometry) -> Tensor:
        """(heads, Q, head size) each, for one image."""
        key_count = geometry.embedding.shape[1]
        # bfloat16 rounds large logits into ties, whose gradients are enormous and wrong.
        with full_precision(queries):
            prior = self.geometry(geometry.embedding).clamp(min=_MIN_GEOMETRY_WEIGHT).log()
            prior = prior.permute(2, 0, 1).masked_fill(geometry.out_of_reach, -math.inf)
            queries, keys = queries.to(prior.dtype), keys[:, :key_count].to(prior.dtype)
            similarity = queries @ keys.mT / queries.shape[2] ** 0.5
        return F.softmax(similarity + prior, dim=2) @ values[:, :key_count]
