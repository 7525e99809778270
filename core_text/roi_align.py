"""RoIAlign for channels-last, half-precision features.

torchvision's CPU kernel walks one channel at a time on one thread. Bilinear sampling is separable,
so here each box is two small matrix products over the patch that it covers.
"""

from typing import Any, NamedTuple

import torch
from detectron2.layers import ROIAlign
from detectron2.modeling.poolers import ROIPooler
from torch import Tensor

from textdet.training.devices import full_precision


class _Window(NamedTuple):
    """The patch of a feature map under one box, and its pixels' weights in each of P bins."""

    place: tuple[int, slice, slice]  # image, rows, columns
    row_weights: Tensor  # (P, rows)
    column_weights: Tensor  # (P, columns)


class SeparableROIAlign(ROIAlign):
    def forward(self, features: Tensor, rois: Tensor) -> Tensor:
        """From (N, C, H, W) features and (R, 5) rows of image, x0, y0, x1, y1 to (R, C, P, P)."""
        with full_precision(features):
            if features.is_cpu and len(rois):
                pixels = features.permute(0, 2, 3, 1)
                return _Pool.apply(pixels, self._windows(features, rois)).permute(0, 3, 1, 2)
            # The parent casts boxes to the features' type, and bfloat16 would move them by pixels.
            return super().forward(features.float(), rois).to(features.dtype)

    def _windows(self, features: Tensor, rois: Tensor) -> list[_Window]:
        x0, y0, x1, y1 = (rois[:, 1:].detach() * self.spatial_scale - 0.5).T
        rows = self._axis(y0, y1, self.output_size[0], features.shape[2])
        columns = self._axis(x0, x1, self.output_size[1], features.shape[3])
        return [
            _Window((int(image), row_span, column_span), row_weights, column_weights)
            for image, (row_span, row_weights), (column_span, column_weights) in zip(
                rois[:, 0].tolist(), rows, columns, strict=True
            )
        ]

    def _axis(
        self, starts: Tensor, ends: Tensor, bins: int, length: int
    ) -> list[tuple[slice, Tensor]]:
        """For each box, the pixels that it samples along one axis, and their weights."""
        bin_sizes = ((ends - starts) / bins)[:, None, None]
        counts = bin_sizes.ceil()
        if self.sampling_ratio > 0:
            counts = torch.full_like(counts, self.sampling_ratio)
        samples = torch.arange(max(int(counts.max()), 1))
        taken, counts = samples < counts, counts.clamp(min=1)
        shares = torch.arange(bins)[:, None] + (samples + 0.5).minimum(counts) / counts
        places = starts[:, None, None] + shares * bin_sizes
        sample_weights = (taken & (places >= -1) & (places <= length)) / counts
        places = places.clamp(0, length - 1)
        below, above, fractions = places.long(), places.ceil().long(), places.frac()
        weights = places.new_zeros(len(starts), bins, length)
        weights.scatter_add_(2, below, sample_weights * (1 - fractions))
        weights.scatter_add_(2, above, sample_weights * fractions)
        spans = map(slice, below.amin((1, 2)).tolist(), (above.amax((1, 2)) + 1).tolist())
        return [(span, each[:, span]) for span, each in zip(spans, weights, strict=True)]


class _Pool(torch.autograd.Function):
    """(N, H, W, C) to (R, P, P, C). Autograd would build a whole map for each box's gradient."""

    @staticmethod
    def forward(ctx: Any, pixels: Tensor, windows: list[_Window]) -> Tensor:
        ctx.windows, ctx.shape = windows, pixels.shape
        channels = pixels.shape[3]
        bins = len(windows[0].row_weights), len(windows[0].column_weights)
        pooled = pixels.new_empty(len(windows), *bins, channels)
        for box, (place, row_weights, column_weights) in zip(pooled, windows, strict=True):
            rows = row_weights @ pixels[place].flatten(1).to(row_weights.dtype)
            box.copy_(column_weights.expand(bins[0], -1, -1).bmm(rows.view(bins[0], -1, channels)))
        return pooled

    @staticmethod
    def backward(ctx: Any, gradients: Tensor) -> tuple[Tensor, None]:
        total = ctx.windows[0].row_weights.new_zeros(ctx.shape)
        boxes = gradients.to(total.dtype, memory_format=torch.contiguous_format)
        with full_precision(total):
            for box, (place, row_weights, column_weights) in zip(boxes, ctx.windows, strict=True):
                rows = column_weights.T.expand(len(box), -1, -1).bmm(box)
                total[place].flatten(1).addmm_(row_weights.T, rows.flatten(1))
        return total.to(gradients.dtype), None


def use_separable_roi_align(pooler: ROIPooler) -> bool:
    """Swap it in for a pooler's ROIAlignV2 layers. Returns whether the pooler is of that kind."""
    levels = pooler.level_poolers
    if not all(isinstance(level, ROIAlign) and level.aligned for level in levels):
        return False
    for index, level in enumerate(levels):
        levels[index] = SeparableROIAlign(
            level.output_size, level.spatial_scale, level.sampling_ratio
        )
    return True
