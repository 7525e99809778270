"""The stream of training batches. Each sample depends only on the seed and its own number, so a
resumed run, another number of workers and another arm of an ablation all see the same data."""

import math
import os
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.utils import comm
from torch.utils.data import DataLoader, Dataset

from textdet.errors import TextdetError
from textdet.formats.images import Pixels
from textdet.formats.records import ImageRecord
from textdet.training.cropping import RandomCrop
from textdet.training.generated import GeneratedCrops
from textdet.training.methods import ModelInput, find_method
from textdet.training.mosaic import mosaic
from textdet.training.sources import Sources

_GPU_WORKERS = 4


def image_tensor(image: Pixels) -> torch.Tensor:
    """(3, H, W), as detectron2's models take it."""
    return torch.tensor(image).permute(2, 0, 1)


class TrainingSamples(Dataset[ModelInput]):
    def __init__(self, cfg: CfgNode, records: Sequence[ImageRecord]) -> None:
        self.seed = cfg.SEED
        self.batch_size = cfg.SOLVER.IMS_PER_BATCH
        self.crop = RandomCrop.from_config(cfg)
        self.grid = cfg.INPUT.MOSAIC
        self.mapper = find_method(cfg.MODEL.META_ARCHITECTURE).build_mapper(cfg)
        self.sources = Sources(cfg, records)
        self.generated = GeneratedCrops(cfg)

    def __getitem__(self, number: int) -> ModelInput:
        rng, tiles = np.random.default_rng([self.seed, 1, number]), math.prod(self.grid)
        sources = (self.sources[number * tiles + tile] for tile in range(tiles))
        if number in self.generated:
            crop = self.generated(self.sources[number * tiles + int(rng.integers(tiles))], rng)
        else:
            crop = mosaic(sources, self.crop, self.grid, rng)
        return {**self.mapper(crop, rng, number // self.batch_size), "crop": crop}


def training_batches(
    cfg: CfgNode, records: Sequence[ImageRecord], steps: range, device: torch.device
) -> Iterator[list[ModelInput]]:
    """This process's share of each step's batch."""
    batch_size, processes = cfg.SOLVER.IMS_PER_BATCH, comm.get_world_size()
    if batch_size % (processes * cfg.SOLVER.ACCUMULATION_STEPS):
        raise TextdetError(
            f"SOLVER.IMS_PER_BATCH {batch_size} does not divide among {processes} workers "
            f"and SOLVER.ACCUMULATION_STEPS {cfg.SOLVER.ACCUMULATION_STEPS}"
        )
    workers = cfg.DATALOADER.NUM_WORKERS
    if workers < 0:
        workers = 0 if device.type == "cpu" else _GPU_WORKERS
    numbers = range(steps.start * batch_size + comm.get_rank(), steps.stop * batch_size, processes)
    loader = DataLoader(
        TrainingSamples(cfg, records),
        batch_size=batch_size // processes,
        sampler=numbers,
        num_workers=workers,
        collate_fn=list,
        worker_init_fn=_leave_process_group,
    )
    return iter(loader)


def _leave_process_group(_: int) -> None:
    """A signal to the whole group would end the loaders before the trainer has saved."""
    os.setpgid(0, 0)
