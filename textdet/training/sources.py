"""Which image each training crop is cut from."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from detectron2.config import CfgNode

from textdet.formats.records import ImageRecord
from textdet.geometry.polygons import Indices
from textdet.training.cropping import Crop

_IMAGES_HELD = 96  # at least, while their crops are taken
_BYTES_HELD = 4 * 2**30  # past this, images are decoded for each crop


@lru_cache(maxsize=2)
def _epoch_order(seed: int, epoch: int, count: int) -> Indices:
    return np.random.default_rng([seed, 0, epoch]).permutation(count)


class Sources:
    """Images come in shuffled groups, and each group is gone through `CROPS_PER_IMAGE` times."""

    def __init__(self, cfg: CfgNode, records: Sequence[ImageRecord]) -> None:
        self.seed = cfg.SEED
        self.records = records
        if cfg.DATALOADER.REPEAT_BY_WORDS:
            self.records = [record for record in records for _ in range(_repeats(record))]
        self.passes = cfg.DATALOADER.CROPS_PER_IMAGE
        # Whole batches, so that an image comes back to the process that holds it.
        per_batch = cfg.SOLVER.IMS_PER_BATCH * math.prod(cfg.INPUT.MOSAIC)
        self.group = math.ceil(_IMAGES_HELD / per_batch) * per_batch
        self.held: dict[int, tuple[int, Crop]] = {}

    def __getitem__(self, crop_number: int) -> Crop:
        slot = crop_number % self.group
        visit = crop_number // (self.group * self.passes) * self.group + slot
        if slot in self.held and self.held[slot][0] == visit:
            return self.held[slot][1]
        source = self._load(visit)
        self.held.pop(slot, None)
        if (
            self.passes > 1
            and sum(each.image.nbytes for _, each in self.held.values()) < _BYTES_HELD
        ):
            self.held[slot] = visit, source
        return source

    def _load(self, visit: int) -> Crop:
        epoch, place = divmod(visit, len(self.records))
        record = self.records[_epoch_order(self.seed, epoch, len(self.records))[place]]
        return Crop(record.read_image(), record.instances)


def _repeats(record: ImageRecord) -> int:
    words = sum(not instance.ignored for instance in record.instances)
    return max(round(math.sqrt(words)), 1)
