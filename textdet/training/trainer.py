"""The training loop that all methods share."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.engine import SimpleTrainer, TrainerBase
from detectron2.utils import comm
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from textdet.errors import TextdetError
from textdet.formats.records import ImageRecord
from textdet.training.devices import choose_device, choose_precision, fast_arithmetic
from textdet.training.loader import training_batches
from textdet.training.methods import ModelInput
from textdet.training.solver import Phase, build_optimizer, plan_phases

logger = logging.getLogger(__name__)


class Trainer(TrainerBase):
    """Runs phase 1, if the config has one, and then the main phase, on one count of steps.

    A model that has a phase 1 is told of each phase through `set_pretraining(bool)`.
    """

    def __init__(self, cfg: CfgNode, model: nn.Module, records: Sequence[ImageRecord]) -> None:
        super().__init__()
        if cfg.SOLVER.PHASE1.ITERS and not hasattr(model, "set_pretraining"):
            raise TextdetError(f"{type(model).__name__} has no phase 1; set SOLVER.PHASE1.ITERS 0")
        self.cfg, self.model, self.records = cfg, model, records
        self.device = choose_device(cfg)
        self.parallel_model = model
        if comm.get_world_size() > 1:
            # Phase 1, EAST's warm-up and batches with no text all leave some parameters unused.
            self.parallel_model = DistributedDataParallel(
                model, broadcast_buffers=False, find_unused_parameters=True
            )
        needs_scaling = choose_precision(cfg) == torch.float16
        self.scaler = torch.GradScaler(self.device.type, enabled=needs_scaling)
        self.phases = plan_phases(cfg)
        self.total_steps = self.phases[-1].steps.stop
        self.steps_done = 0
        self.batch: list[ModelInput] = []
        self._batches: Iterator[list[ModelInput]]
        self._enter(self._phase_at(0))

    def run(
        self, stop: int | None = None, batches: Iterator[list[ModelInput]] | None = None
    ) -> None:
        """Train on to the end or to step `stop`, with the config's batches or the given ones."""
        steps = range(self.steps_done, self.total_steps if stop is None else stop)
        if steps:
            self._batches = batches or training_batches(self.cfg, self.records, steps, self.device)
            self.model.train()
            self.train(steps.start, steps.stop)

    def _phase_at(self, step: int) -> Phase:
        return next((phase for phase in self.phases if step in phase.steps), self.phases[-1])

    def _enter(self, phase: Phase) -> None:
        self.phase = phase
        self.optimizer = build_optimizer(self.cfg, self.model)
        if self.cfg.SOLVER.PHASE1.ITERS:
            self.model.set_pretraining(phase.pretraining)  # type: ignore[operator]

    def run_step(self) -> None:
        if self.iter not in self.phase.steps:
            logger.info("Phase 1 is done; phase 2 starts from its weights with a fresh optimiser")
            self._enter(self._phase_at(self.iter))
        rate = self.phase.rate(self.iter)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.storage.put_scalar("lr", rate, smoothing_hint=False)

        started = time.perf_counter()
        self.batch = next(self._batches)
        data_time = time.perf_counter() - started
        # Anchors are sampled at random; seeding each step makes a resumed run repeat them.
        torch.manual_seed(hash((self.cfg.SEED, self.iter, comm.get_rank())))
        self.optimizer.zero_grad()
        count = self.cfg.SOLVER.ACCUMULATION_STEPS
        parts = [self._backward(self.batch[n::count], last=n == count - 1) for n in range(count)]
        # This raises on a loss that is not finite, before it can reach the weights.
        SimpleTrainer.write_metrics(
            {k: sum(part[k] for part in parts) for k in parts[0]}, data_time
        )

        if self.cfg.SOLVER.MAX_GRADIENT_NORM:
            self.scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self.model.parameters(), self.cfg.SOLVER.MAX_GRADIENT_NORM)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.steps_done = self.iter + 1

    def _backward(self, samples: list[ModelInput], *, last: bool) -> dict[str, Tensor]:
        """Add one part of the batch to the gradients, which workers exchange after the last."""
        model = self.parallel_model
        waits = isinstance(model, DistributedDataParallel) and not last
        with model.no_sync() if waits else nullcontext():  # type: ignore[operator]
            with fast_arithmetic(self.cfg):
                losses = model(samples)
            shares = {name: loss * len(samples) / len(self.batch) for name, loss in losses.items()}
            self.scaler.scale(torch.stack(list(shares.values())).sum()).backward()
        return shares

    def state_dict(self) -> dict[str, Any]:
        return {
            "steps_done": self.steps_done,
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.scaler.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps_done = state["steps_done"]
        self._enter(self._phase_at(self.steps_done - 1))
        self.optimizer.load_state_dict(state["optimizer"])
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
