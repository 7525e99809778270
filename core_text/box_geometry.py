"""How boxes lie to each other, as the relation block's sinusoidal embedding sees it.

A pair has four log ratios: its x and y offsets over the query's size, and the query's width and
height over the key's. The embedding is their sines at eight frequencies each, then the cosines.
"""

import torch
from torch import Tensor, nn

GEOMETRY_DIM = 64
_FREQUENCIES = 8
_MIN_OFFSET = 1e-3


def centre_distances(queries: Tensor, keys: Tensor) -> Tensor:
    """(Q, 4) and (K, 4) boxes as x0, y0, x1, y1 -> (2, Q, K), in x and in y."""
    query_centres, key_centres = (
        ((boxes[:, 2:] + boxes[:, :2]) / 2).T.contiguous() for boxes in (queries, keys)
    )
    return (query_centres[:, :, None] - key_centres[:, None]).abs()


def project_geometry(layer: nn.Linear, queries: Tensor, keys: Tensor) -> Tensor:
    """(outputs, Q, K): the layer applied to each pair's embedding, which is never built whole."""
    query_sizes, key_sizes = ((boxes[:, 2:] - boxes[:, :2]).T for boxes in (queries, keys))
    offset_sines, size_sines, offset_cosines, size_cosines = layer.weight.chunk(4, dim=1)

    # A size ratio's phase is the query's less the key's, so its sine and cosine factorise.
    query, key = _phases(query_sizes).T, _phases(key_sizes)
    by_key_cosine = size_sines[:, None] * query.sin() + size_cosines[:, None] * query.cos()
    by_key_sine = size_cosines[:, None] * query.sin() - size_sines[:, None] * query.cos()
    by_query = torch.cat([by_key_cosine, by_key_sine], dim=2)
    total = (by_query @ torch.cat([key.cos(), key.sin()])).flatten(1) + layer.bias[:, None]

    offsets = centre_distances(queries, keys) / query_sizes[:, :, None]
    phases = _phases(offsets.clamp(min=_MIN_OFFSET).flatten(1))
    total.addmm_(offset_sines, phases.sin()).addmm_(offset_cosines, phases.cos())
    return total.unflatten(1, (len(queries), len(keys)))


def _phases(ratios: Tensor) -> Tensor:
    """(2, N) -> (16, N)"""
    steps = torch.arange(_FREQUENCIES, dtype=ratios.dtype, device=ratios.device)[:, None]
    return (ratios.log()[:, None] * (100 / 1000 ** (steps / _FREQUENCIES))).flatten(0, 1)
