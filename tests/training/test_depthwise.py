import pytest
import torch
from torch import nn
from torch.nn import functional as F

from textdet.training.depthwise import convolve, fast_depthwise_gradients


@pytest.mark.parametrize(("side", "stride"), [(3, 2), (5, 1), (5, 2), (7, 1)])
@pytest.mark.parametrize("size", [(12, 12), (9, 14), (1, 2)])
def test_gradients_are_those_of_the_plain_convolution(side, stride, size):
    torch.manual_seed(0)
    inputs = [
        torch.randn(shape, dtype=torch.float64, requires_grad=True)
        for shape in [(3, 4, *size), (4, 1, side, side)]
    ]
    plain = F.conv2d(*inputs, None, stride, side // 2, 1, 4)
    given = torch.randn_like(plain)
    torch.testing.assert_close(
        torch.autograd.grad(convolve(*inputs, stride), inputs, given),
        torch.autograd.grad(plain, inputs, given),
    )


@pytest.mark.parametrize(
    ("options", "rerouted"),
    [
        ({"groups": 8, "padding": 2, "bias": False}, True),
        ({"groups": 8, "padding": 2, "stride": 2}, True),
        ({"groups": 8, "padding": 0}, False),
        ({"groups": 8, "padding": 4, "dilation": 2}, False),
        ({"groups": 2, "padding": 2}, False),
    ],
)
def test_layers_give_the_same_under_autocast(options, rerouted):
    torch.manual_seed(0)
    layer, features = nn.Conv2d(8, 8, 5, **options), torch.randn(2, 8, 10, 10)
    with torch.autocast("cpu"):
        plain = layer(features)
        with fast_depthwise_gradients():
            ours = layer(features)
    assert (type(ours.grad_fn) is not type(plain.grad_fn)) == rerouted
    torch.testing.assert_close(ours, plain, atol=0.02, rtol=0.02)
    gradients = [torch.autograd.grad(each.sum(), layer.weight) for each in (ours, plain)]
    torch.testing.assert_close(*gradients, atol=0.2, rtol=0.02)
