import pytest
import torch
from detectron2.layers import Conv2d
from torch import nn
from torch.nn import functional as F

from tests.gradients import assert_same_with_gradients
from textdet.training.winograd import WinogradConvolutions, convolve


@pytest.mark.parametrize(
    "shape", [(1, 3, 1, 1), (2, 3, 7, 9), (11, 2, 16, 16), (2, 2, 70, 45), (1, 2, 6, 600)]
)
def test_it_equals_the_direct_convolution(shape):
    torch.manual_seed(0)
    inputs = [torch.randn(size, requires_grad=True) for size in (shape, (5, shape[1], 3, 3), (5,))]
    assert_same_with_gradients(
        convolve(*inputs).relu_(), F.conv2d(*inputs, padding=1).relu_(), inputs, tolerance=2e-3
    )


@pytest.mark.parametrize("frozen", [0, 1])
def test_frozen_features_or_kernels(frozen):
    torch.manual_seed(0)
    inputs = [torch.randn(2, 3, 9, 9), torch.randn(4, 3, 3, 3)]
    trained = inputs[1 - frozen].requires_grad_()
    assert_same_with_gradients(
        convolve(*inputs, None), F.conv2d(*inputs, padding=1), [trained], tolerance=1e-3
    )


@pytest.mark.parametrize("layer", [nn.Conv2d, Conv2d])
@pytest.mark.parametrize(
    ("changes", "taken"),
    [
        ({}, True),
        ({"stride": 2}, False),
        ({"dilation": 2}, False),
        ({"padding": 0}, False),
        ({"kernel_size": 1}, False),
        ({"groups": 2}, False),
    ],
)
def test_only_plain_three_by_three_layers_are_taken(layer, changes, taken):
    torch.manual_seed(0)
    convolution = layer(128, 128, **{"kernel_size": 3, "padding": 1} | changes)
    features = torch.randn(1, 128, 16, 16)
    with WinogradConvolutions():
        output = convolution(features)
    assert isinstance(output.grad_fn, torch.autograd.function.BackwardCFunction) == taken
    torch.testing.assert_close(output, convolution(features), atol=1e-4, rtol=0)
