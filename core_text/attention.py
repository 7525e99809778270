"""Attention weighted by geometry (Eq. 2), a few queries at a time.

Autograd would keep 400 MB for the pairs of 1,000 boxes, so the backward pass works them out again.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from core_text.box_geometry import GeometryFactors, centre_distances, offset_waves
from textdet.training.devices import full_precision

_MIN_GEOMETRY_WEIGHT = 1e-6
# Pairs of boxes at once: a CPU's cache should hold them, while a GPU needs few, large kernels.
_CPU_PAIRS, _GPU_PAIRS = 2**17, 2**20


def attend(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    geometry: GeometryFactors,
    boxes: Tensor,
    reach: float,
) -> Tensor:
    """From (heads, Q, size) queries and (heads, K, size) keys and values to (heads, Q, size).

    The keys are the first K of the Q `boxes`. A pair's centres must lie within `reach`.
    """
    # bfloat16 rounds large logits into ties, whose gradients are enormous and wrong.
    queries, keys = queries.to(boxes.dtype) / queries.shape[2] ** 0.5, keys.to(boxes.dtype)
    return _Attention.apply(values, queries, keys, *geometry, boxes, reach)


class _Piece(NamedTuple):
    rows: slice
    waves: Tensor  # (32, rows * K)
    prior: Tensor  # (heads, rows, K), the geometry's weights
    shares: Tensor  # (heads, rows, K), which sum to 1 over the keys


def _pieces(
    queries: Tensor,
    keys: Tensor,
    by_query: Tensor,
    by_key: Tensor,
    by_offset: Tensor,
    boxes: Tensor,
    reach: float,
) -> Iterator[_Piece]:
    key_boxes = boxes[: keys.shape[1]]
    if not len(key_boxes):
        return
    step = math.ceil((_CPU_PAIRS if boxes.is_cpu else _GPU_PAIRS) / len(key_boxes))
    for start in range(0, len(boxes), step):
        rows = slice(start, start + step)
        waves = offset_waves(boxes[rows], key_boxes)
        prior = by_query[:, rows].contiguous() @ by_key
        prior.flatten(1).addmm_(by_offset, waves)
        logits = prior.clamp_(min=_MIN_GEOMETRY_WEIGHT).log().baddbmm_(queries[:, rows], keys.mT)
        if reach < math.inf:
            logits.masked_fill_(centre_distances(boxes[rows], key_boxes).amax(0) > reach, -math.inf)
        yield _Piece(rows, waves, prior, logits.softmax(dim=2))


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, queries: Tensor, *rest: Any) -> Tensor:
        attended = values.new_zeros(queries.shape)
        with full_precision(values):
            for piece in _pieces(queries, *rest):
                attended[:, piece.rows] = piece.shares.to(values.dtype) @ values
        *tensors, ctx.reach = rest
        ctx.save_for_backward(values, queries, *tensors)
        return attended

    @staticmethod
    def backward(ctx: Any, of_attended: Tensor) -> tuple[Tensor | None, ...]:
        values, queries, keys, by_query, by_key, by_offset, boxes = ctx.saved_tensors
        of_values, of_queries, of_keys, of_by_query, of_by_offset = (
            queries.new_zeros(each.shape) for each in (values, queries, keys, by_query, by_offset)
        )
        with full_precision(values):
            pieces = _pieces(queries, keys, by_query, by_key, by_offset, boxes, ctx.reach)
            for rows, waves, prior, shares in pieces:
                given = of_attended[:, rows]
                of_values += shares.to(values.dtype).mT @ given
                of_logits = (given @ values.mT).to(shares.dtype).mul_(shares)
                of_logits.addcmul_(shares, of_logits.sum(dim=2, keepdim=True), value=-1)
                of_queries[:, rows] = of_logits @ keys
                of_keys.baddbmm_(of_logits.mT, queries[:, rows])
                # Where the prior was clamped it takes no gradient.
                of_prior = of_logits.div_(F.threshold(prior, _MIN_GEOMETRY_WEIGHT, math.inf, True))
                of_by_query[:, rows] = of_prior @ by_key.T
                of_by_offset.addmm_(of_prior.flatten(1), waves.T)
        return of_values, of_queries, of_keys, of_by_query, None, of_by_offset, None, None
