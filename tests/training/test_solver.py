from copy import deepcopy

import torch
from torch import nn

from tests.recipes import small_config
from textdet.training.solver import build_optimizer


def test_fused_adamw_on_channels_last_kernels_equals_the_plain_one():
    torch.manual_seed(0)
    plain = nn.Sequential(nn.Conv2d(3, 4, (3, 2)), nn.Conv2d(4, 5, 1), nn.Conv2d(5, 5, 3))
    ours = deepcopy(plain).to(memory_format=torch.channels_last)
    cfg = small_config("core_text", {"SOLVER.WEIGHT_DECAY_NORM": 0.05})
    batches = torch.randn(3, 2, 3, 8, 8)
    for model, optimizer in (
        (ours, build_optimizer(cfg, ours)),
        (plain, torch.optim.AdamW(plain.parameters(), weight_decay=0.05)),
    ):
        for batch in batches:
            optimizer.zero_grad()
            model[:2](batch).square().mean().backward()  # the last layer gets no gradient
            optimizer.step()
    torch.testing.assert_close(ours.state_dict(), plain.state_dict())
    assert ours[0].weight.is_contiguous(memory_format=torch.channels_last)
