"""Lookahead (Zhang et al., 2019), for any PyTorch optimiser."""

from typing import Any

import torch
from torch.optim import Optimizer


def add_lookahead(optimizer: Optimizer, steps: int, alpha: float) -> None:
    """After every `steps` steps, move the slow weights `alpha` of the way to the fast ones, and
    start again from there.

    The slow weights and the count live in the parameter groups, so `state_dict` saves them.
    """
    for group in optimizer.param_groups:
        group["slow_weights"] = [parameter.detach().clone() for parameter in group["params"]]
        group["fast_steps"] = 0

    @torch.no_grad()
    def synchronise(optimizer: Optimizer, *_: Any) -> None:
        for group in optimizer.param_groups:
            group["fast_steps"] += 1
            if group["fast_steps"] % steps == 0:
                pairs = zip(group["slow_weights"], group["params"], strict=True)
                group["slow_weights"] = [
                    fast.copy_(slow.to(fast.device).lerp(fast, alpha)).detach().clone()
                    for slow, fast in pairs
                ]

    optimizer.register_step_post_hook(synchronise)
