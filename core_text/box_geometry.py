"""How boxes lie to each other, as the relation block's sinusoidal embedding sees it.

A pair has four log ratios: its x and y offsets over the query's size, and the query's width and
height over the key's. The embedding is their sines at eight frequencies each, then the cosines.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

GEOMETRY_DIM = 64
_FREQUENCIES = 8
_MIN_OFFSET = 1e-3


class GeometryFactors(NamedTuple):
    """A linear layer over the embedding, which is never built whole: for Q queries and K keys it
    gives `by_query @ by_key + by_offset @ offset_waves(...)`."""

    by_query: Tensor  # (outputs, Q, 33)
    by_key: Tensor  # (33, K)
    by_offset: Tensor  # (outputs, 32)


def factorise(layer: nn.Linear, queries: Tensor, keys: Tensor) -> GeometryFactors:
    """For (Q, 4) and (K, 4) boxes as x0, y0, x1, y1."""
    offset_sines, size_sines, offset_cosines, size_cosines = layer.weight[:, None].chunk(4, dim=2)
    # A size ratio's phase is the query's less the key's, so its sine and cosine factorise.
    query, key = _phases(_sizes(queries)).T, _phases(_sizes(keys))
    by_key_cosine = size_sines * query.sin() + size_cosines * query.cos()
    by_key_sine = size_cosines * query.sin() - size_sines * query.cos()
    bias = layer.bias[:, None, None].expand(-1, len(queries), 1)
    return GeometryFactors(
        torch.cat([by_key_cosine, by_key_sine, bias], dim=2),
        torch.cat([key.cos(), key.sin(), torch.ones_like(key[:1])]),
        torch.cat([offset_sines, offset_cosines], dim=2)[:, 0],
    )


def centre_distances(queries: Tensor, keys: Tensor) -> Tensor:
    """(2, Q, K), in x and in y."""
    query_centres, key_centres = (
        ((boxes[:, 2:] + boxes[:, :2]) / 2).T.contiguous() for boxes in (queries, keys)
    )
    return (query_centres[:, :, None] - key_centres[:, None]).abs_()


@torch.no_grad()
def offset_waves(queries: Tensor, keys: Tensor) -> Tensor:
    """(32, Q * K): the offsets' part of each pair's embedding."""
    offsets = centre_distances(queries, keys).div_(_sizes(queries)[:, :, None])
    phases = _phases(offsets.clamp_(min=_MIN_OFFSET).flatten(1))
    waves = phases.new_empty(2, *phases.shape)
    torch.sin(phases, out=waves[0])
    torch.cos(phases, out=waves[1])
    return waves.flatten(0, 1)


def _sizes(boxes: Tensor) -> Tensor:
    return (boxes[:, 2:] - boxes[:, :2]).T


def _phases(ratios: Tensor) -> Tensor:
    """(2, N) -> (16, N)"""
    steps = torch.arange(_FREQUENCIES, dtype=ratios.dtype, device=ratios.device)[:, None]
    return (ratios.log()[:, None] * (100 / 1000 ** (steps / _FREQUENCIES))).flatten(0, 1)
