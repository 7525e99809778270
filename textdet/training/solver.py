"""The phases of a run, each with its optimiser and learning rate schedule."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import partial

from detectron2.config import CfgNode
from torch import nn, optim

from textdet.training.lookahead import add_lookahead

OPTIMIZERS = ("SGD", "AdamW", "RAdam")
SCHEDULES = ("WarmupMultiStepLR", "WarmupCosineLR")


@dataclass(frozen=True)
class Phase:
    steps: range  # counted from the start of the run
    pretraining: bool
    base_rate: float
    cosine: bool
    drops: tuple[int, ...]  # counted from the start of the phase
    gamma: float
    warmup_steps: int
    warmup_factor: float

    def rate(self, step: int) -> float:
        done = step - self.steps.start
        if self.cosine:
            decay = (1 + math.cos(math.pi * done / len(self.steps))) / 2
        else:
            decay = self.gamma ** bisect_right(self.drops, done)
        warmed = min(done / self.warmup_steps, 1) if self.warmup_steps else 1
        return self.base_rate * decay * (self.warmup_factor + (1 - self.warmup_factor) * warmed)


def plan_phases(cfg: CfgNode) -> list[Phase]:
    solver = cfg.SOLVER
    phase = partial(
        Phase,
        drops=tuple(sorted(solver.STEPS)),
        gamma=solver.GAMMA,
        warmup_steps=solver.WARMUP_ITERS,
        warmup_factor=solver.WARMUP_FACTOR,
    )
    boundary = solver.PHASE1.ITERS
    cosine = solver.LR_SCHEDULER_NAME == "WarmupCosineLR"
    return [
        phase(range(boundary), True, solver.PHASE1.BASE_LR, True),
        phase(range(boundary, boundary + solver.MAX_ITER), False, solver.BASE_LR, cosine),
    ]


def build_optimizer(cfg: CfgNode, model: nn.Module) -> optim.Optimizer:
    solver = cfg.SOLVER
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [p for p in trained if p.ndim > 1], "weight_decay": solver.WEIGHT_DECAY},
        {"params": [p for p in trained if p.ndim <= 1], "weight_decay": solver.WEIGHT_DECAY_NORM},
    ]
    optimizer: optim.Optimizer
    if solver.OPTIMIZER == "SGD":
        optimizer = optim.SGD(groups, momentum=solver.MOMENTUM, nesterov=solver.NESTEROV)
    elif solver.OPTIMIZER == "AdamW":
        optimizer = optim.AdamW(groups, fused=True)
        _step_in_memory_order(optimizer, [p for p in trained if p.ndim == 4])
    else:
        optimizer = optim.RAdam(groups)
    if solver.LOOKAHEAD.STEPS:
        add_lookahead(optimizer, solver.LOOKAHEAD.STEPS, solver.LOOKAHEAD.ALPHA)
    return optimizer


def _step_in_memory_order(optimizer: optim.Optimizer, kernels: list[nn.Parameter]) -> None:
    """Show the optimiser channels-last kernels as the contiguous arrays that they are in memory.

    On a CPU, fused AdamW otherwise copies each gradient, which takes far longer than its update.
    """

    def permute(order: tuple[int, ...], *_: object) -> None:
        for kernel in kernels:
            gradient, kernel.grad = kernel.grad, None
            kernel.data = kernel.data.permute(order)
            kernel.grad = None if gradient is None else gradient.permute(order)

    optimizer.register_step_pre_hook(partial(permute, (0, 2, 3, 1)))
    optimizer.register_step_post_hook(partial(permute, (0, 3, 1, 2)))
