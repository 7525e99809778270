import torch


def assert_same_with_gradients(ours, naive, inputs, tolerance=None):
    torch.testing.assert_close(ours, naive, atol=tolerance, rtol=tolerance)
    direction = torch.randn_like(ours)
    gradients = [
        torch.autograd.grad(each, inputs, direction, retain_graph=True) for each in (ours, naive)
    ]
    torch.testing.assert_close(*gradients, atol=tolerance, rtol=tolerance)
    assert all(gradient.abs().sum() > 0 for gradient in gradients[0])
