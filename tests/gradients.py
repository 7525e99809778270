import torch


def assert_same_with_gradients(ours, naive, inputs):
    torch.testing.assert_close(ours, naive)
    direction = torch.randn_like(ours)
    gradients = [
        torch.autograd.grad(each, inputs, direction, retain_graph=True) for each in (ours, naive)
    ]
    torch.testing.assert_close(*gradients)
    assert all(gradient.abs().sum() > 0 for gradient in gradients[0])
