"""From the names and paths in `DATASETS` to records."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog
from detectron2.structures import BoxMode
from detectron2.utils import comm

from textdet.errors import TextdetError
from textdet.formats.datasets import load_dataset, ready_to_use
from textdet.formats.labels import has_curves
from textdet.formats.readers.coco import read_instance
from textdet.formats.records import Dataset, ImageRecord
from textdet.formats.repair import repair
from textdet.formats.sources import expecting
from textdet.synth.datasets import GENERATED, ensure_generated
from textdet.training.config import fixed_threshold

_HELD_OUT_SHARE = 0.1
_MAX_HELD_OUT = 500

logger = logging.getLogger(__name__)


def load_named(cfg: CfgNode, name: str, *, needs_labels: bool = True) -> Dataset:
    """A benchmark, a generated set, a name in detectron2's `DatasetCatalog`, or a path."""
    source: str | Path = name
    if name in GENERATED:
        source = Path(cfg.OUTPUT_DIR) / "generated" / name
        if comm.is_main_process():
            ensure_generated(name, source)
        comm.synchronize()
    dataset = _from_catalog(name) if name in DatasetCatalog else load_dataset(source)
    return ready_to_use(dataset, name, needs_labels=needs_labels)


def load_training_data(cfg: CfgNode) -> tuple[list[ImageRecord], list[Dataset]]:
    """The records to train on, and the datasets that choose the score threshold."""
    if not cfg.DATASETS.TRAIN:
        raise TextdetError("DATASETS.TRAIN is empty: give it a benchmark's name or a path")
    training = [load_named(cfg, name) for name in cfg.DATASETS.TRAIN]
    validation = [load_named(cfg, name) for name in cfg.DATASETS.VAL]
    records = [record for dataset in training for record in dataset.records]
    if validation or fixed_threshold(cfg) is not None:
        seen = {record.image_path for record in records}
        if shared := sum(r.image_path in seen for each in validation for r in each.records):
            logger.warning(
                "%d images of DATASETS.VAL are trained on too, and will score high", shared
            )
        return records, validation
    if len(records) < 2:
        raise TextdetError("one image cannot both train and validate; set TEST.SCORE_THRESHOLD")
    count = int(np.clip(_HELD_OUT_SHARE * len(records), 1, _MAX_HELD_OUT))
    held = set(np.random.default_rng(cfg.SEED).choice(len(records), count, replace=False))
    logger.info("DATASETS.VAL is empty, so %d of the %d images are held out", count, len(records))
    held_out = replace(training[0], records=[records[index] for index in sorted(held)])
    return [record for index, record in enumerate(records) if index not in held], [held_out]


def _from_catalog(name: str) -> Dataset:
    records, problems = repair(list(map(_record, DatasetCatalog.get(name))), results=False)
    return Dataset(records, "detectron2", curved=has_curves(records), problems=problems)


def _record(entry: dict[str, Any]) -> ImageRecord:
    path = Path(entry["file_name"])
    instances = []
    for number, annotation in enumerate(entry.get("annotations", []), 1):
        place = f"{path}, annotation {number}"
        with expecting(place, "detectron2's standard annotation"):
            box = BoxMode.convert(annotation["bbox"], annotation["bbox_mode"], BoxMode.XYWH_ABS)
            instances.append(read_instance(place, {**annotation, "bbox": box}))
    return ImageRecord(str(entry.get("image_id", path.stem)), instances, path)
