"""The stream of training batches. Each sample depends only on the seed and its own number, so a
resumed run, another number of workers and another arm of an ablation all see the same data."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.utils import comm
from torch.utils.data import DataLoader, Dataset

from textdet.errors import TextdetError
from textdet.formats.images import Pixels
from textdet.formats.records import ImageRecord
from textdet.geometry.polygons import Indices
from textdet.training.cropping import Crop, RandomCrop
from textdet.training.methods import ModelInput, find_method

_GPU_WORKERS = 4
_IMAGES_HELD = 32  # at least; decoded, while their crops are taken


def image_tensor(image: Pixels) -> torch.Tensor:
    """(3, H, W), as detectron2's models take it."""
    return torch.tensor(image).permute(2, 0, 1)


@lru_cache(maxsize=2)
def _epoch_order(seed: int, epoch: int, count: int) -> Indices:
    return np.random.default_rng([seed, 0, epoch]).permutation(count)


class TrainingSamples(Dataset[ModelInput]):
    def __init__(self, cfg: CfgNode, records: Sequence[ImageRecord]) -> None:
        self.records = records
        self.seed = cfg.SEED
        self.batch_size = cfg.SOLVER.IMS_PER_BATCH
        self.crop = RandomCrop.from_config(cfg)
        self.mapper = find_method(cfg.MODEL.META_ARCHITECTURE).build_mapper(cfg)
        self.crops_per_image = cfg.DATALOADER.CROPS_PER_IMAGE
        # Whole batches, so that an image comes back to the process that holds it.
        self.group = -(-_IMAGES_HELD // self.batch_size) * self.batch_size
        self.held: dict[int, tuple[int, Crop]] = {}

    def _source(self, number: int) -> Crop:
        """Images come in groups, and each group is gone through `crops_per_image` times."""
        slot = number % self.group
        visit = number // (self.group * self.crops_per_image) * self.group + slot
        if slot in self.held and self.held[slot][0] == visit:
            return self.held[slot][1]
        epoch, place = divmod(visit, len(self.records))
        record = self.records[_epoch_order(self.seed, epoch, len(self.records))[place]]
        source = Crop(record.read_image(), record.instances)
        if self.crops_per_image > 1:
            self.held[slot] = visit, source
        return source

    def __getitem__(self, number: int) -> ModelInput:
        rng = np.random.default_rng([self.seed, 1, number])
        crop = self.crop(self._source(number), rng)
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
    )
    return iter(loader)
