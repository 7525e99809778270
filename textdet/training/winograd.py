"""Winograd's F(4x4, 3x3) convolution, for float32 on a CPU.

It takes a quarter of the multiplications of the direct form, which is all that oneDNN offers there.
Each 6 x 6 tile and each kernel is mapped to 36 points, where convolving is a product over channels.
"""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

# Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks": B^T, G and A^T.
_FROM_TILE = Tensor(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_FROM_KERNEL = (
    Tensor([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
)
_TO_OUTPUT = Tensor(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]
)
_TILES_AT_ONCE = 128  # few enough to stay in the cache from one product to the next
_LEAST_CHANNELS, _LEAST_SIDE, _LEAST_PIXELS = 64, 7, 256  # below these, the mappings cost too much


class WinogradConvolutions(TorchFunctionMode):
    """Within this context, each convolution that gains by it takes a cheaper form."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is F.conv2d and len(args) == 7 and _gains(*args):
            return convolve(*args[:3])
        if func is F.conv2d and len(args) == 7 and args[1].shape[2:] == (1, 1):
            # On one thread, PyTorch leaves oneDNN for a slower 1 x 1 unless it is dilated.
            args = (*args[:5], 2, args[6])
        return func(*args, **kwargs or {})


def _gains(features: Tensor, kernels: Tensor, bias: Tensor | None, *layout: Any) -> bool:
    return (
        layout == ((1, 1), (1, 1), (1, 1), 1)  # stride, padding, dilation, groups
        and kernels.shape[2:] == (3, 3)
        and features.is_cpu
        and features.dtype == kernels.dtype == torch.float32
        and features.ndim == 4
        and min(kernels.shape[:2]) >= _LEAST_CHANNELS
        and min(features.shape[2:]) >= _LEAST_SIDE
        and features.numel() >= _LEAST_PIXELS * features.shape[1]
    )


def convolve(features: Tensor, kernels: Tensor, bias: Tensor | None) -> Tensor:
    """`conv2d` with a padding of 1, channels-last."""
    return _Convolution.apply(features, kernels, bias)


def _pieces(images: int, rows: int, columns: int) -> Iterator[tuple[slice, slice]]:
    """Slices of images and of tile rows: several small images, or a band of a large one."""
    band = -(-_TILES_AT_ONCE // columns)
    together = max(band // rows, 1)
    for image in range(0, images, together):
        for row in range(0, rows, band):
            yield slice(image, image + together), slice(row, min(row + band, rows))


def _padded(features: Tensor, margin: int) -> Tensor:
    """(N, H, W, C), filled up to whole tiles, with a margin all round."""
    height, width = features.shape[2:]
    sides = margin, margin + -width % 4, margin, margin + -height % 4
    pixels = features.permute(0, 2, 3, 1)
    return F.pad(pixels, (0, 0, *sides)) if any(sides) else pixels


def _tiles(pixels: Tensor, side: int) -> Tensor:
    """A view of (N, H, W, C) as (side, side, N, rows, columns, C), with a tile every 4 pixels."""
    return pixels.unfold(1, side, 4).unfold(2, side, 4).permute(4, 5, 0, 1, 2, 3)


def _mapped(mapping: Tensor, values: Tensor) -> Tensor:
    """Apply it down and across the squares that lead `values`; gives (square, the rest, C)."""
    side, old_side = mapping.shape
    down = (mapping @ values.reshape(old_side, -1)).view(side, old_side, -1)
    return mapping.expand(side, -1, -1).bmm(down).view(side**2, -1, values.shape[-1])


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, kernels: Tensor, bias: Tensor | None) -> Tensor:
        height, width = features.shape[2:]
        tiles = _tiles(_padded(features, 1), 6)
        images, rows, columns = tiles.shape[2:5]
        kernel_points = _mapped(_FROM_KERNEL, kernels.permute(2, 3, 0, 1))
        output = features.new_empty(images, 4 * rows, 4 * columns, len(kernels))
        for image, row in _pieces(images, rows, columns):
            points = _mapped(_FROM_TILE, tiles[:, :, image, row]).bmm(kernel_points.mT)
            place = _tiles(output, 4)[:, :, image, row]
            place.copy_(_mapped(_TO_OUTPUT, points).view(place.shape))
        ctx.save_for_backward(features, kernel_points)
        output = output[:, :height, :width].contiguous()
        if bias is not None:
            output += bias
        return output.permute(0, 3, 1, 2).detach()  # as a view, it could not be changed in place

    @staticmethod
    def backward(ctx: Any, gradients: Tensor) -> tuple[Tensor | None, ...]:
        features, kernel_points = ctx.saved_tensors
        for_features, for_kernels, for_bias = ctx.needs_input_grad
        padded, given = _padded(features, 1), _tiles(_padded(gradients, 0), 4)
        of_padded, of_kernel_points = torch.zeros_like(padded), torch.empty_like(kernel_points)
        for index, (image, row) in enumerate(_pieces(*given.shape[2:5])):
            of_points = _mapped(_TO_OUTPUT.T, given[:, :, image, row])
            if for_kernels:
                points = _mapped(_FROM_TILE, _tiles(padded, 6)[:, :, image, row])
                of_kernel_points.baddbmm_(of_points.mT, points, beta=min(index, 1))
            if for_features:
                place = _tiles(of_padded, 6)[:, :, image, row]
                of_tiles = _mapped(_FROM_TILE.T, of_points.bmm(kernel_points)).view(place.shape)
                # Tiles overlap by two pixels, but these four parts of them do not.
                for across in slice(4), slice(4, 6):
                    for down in slice(4), slice(4, 6):
                        place[down, across].add_(of_tiles[down, across])
        height, width = features.shape[2:]
        of_features = of_padded[:, 1 : height + 1, 1 : width + 1].contiguous().permute(0, 3, 1, 2)
        of_kernels = _mapped(_FROM_KERNEL.T, of_kernel_points).unflatten(0, (3, 3))
        return (
            of_features if for_features else None,
            of_kernels.permute(2, 3, 0, 1) if for_kernels else None,
            gradients.sum((0, 2, 3)) if for_bias else None,
        )
