"""Gradients of depthwise convolutions, for bfloat16 on a CPU.

oneDNN has fast kernels for them only at stride 1 and up to 3 x 3. Its fallback is 10 to 50 times as
slow, and would take over half of a MobileNet's step.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.grad import conv2d_weight
from torch.overrides import TorchFunctionMode


def fast_depthwise_gradients() -> AbstractContextManager[object]:
    needed = torch.is_grad_enabled() and torch.is_autocast_enabled("cpu")
    return _Rerouting() if needed else nullcontext()


class _Rerouting(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is F.conv2d and len(args) == 7 and _is_slow(*args):
            features, kernels = (each.to(torch.get_autocast_dtype("cpu")) for each in args[:2])
            output = convolve(features, kernels, args[3][0])
            return output if args[2] is None else output + args[2].to(output)[:, None, None]
        return func(*args, **kwargs or {})


def _is_slow(features: Tensor, kernels: Tensor, bias: Tensor | None, *layout: Any) -> bool:
    channels, side = features.shape[1], kernels.shape[-1]
    keeps_centres = (side // 2, side // 2), (1, 1), channels  # padding, dilation, groups
    return (
        kernels.shape == (channels, 1, side, side)
        and side % 2 == 1
        and layout[1:] == keeps_centres
        and layout[0] in ([(1, 1), (2, 2)] if side > 3 else [(2, 2)])
    )


def convolve(features: Tensor, kernels: Tensor, stride: int) -> Tensor:
    """A depthwise `conv2d` with an odd square kernel, padded by half of it."""
    return _Convolution.apply(features, kernels, stride)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, kernels: Tensor, stride: int) -> Tensor:
        ctx.save_for_backward(features, kernels)
        ctx.stride = stride
        return F.conv2d(features, kernels, None, stride, kernels.shape[-1] // 2, 1, len(kernels))

    @staticmethod
    def backward(ctx: Any, gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        (features, kernels), stride = ctx.saved_tensors, ctx.stride
        side, channels = kernels.shape[-1], len(kernels)
        spread = gradients
        if stride > 1:
            spread = torch.zeros_like(features)
            spread[..., ::stride, ::stride] = gradients
        of_features = F.conv2d(spread, kernels.flip(2, 3), None, 1, side // 2, 1, channels)
        if side <= 3:
            layout = stride, side // 2, 1, channels
            of_kernels = conv2d_weight(features, kernels.shape, gradients, *layout)
        else:
            # An image convolved with its own gradients, as a kernel nearly as large as itself.
            by_image = [
                F.conv2d(image[None], given[:, None], None, 1, side // 2, stride, channels)
                for image, given in zip(features, gradients, strict=True)
            ]
            of_kernels = torch.cat(by_image).sum(0)[:, None, :side, :side]
        return of_features, of_kernels, None
