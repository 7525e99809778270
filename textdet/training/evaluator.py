"""Scoring a model on a dataset, through the same code as `textdet evaluate`."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from detectron2.config import CfgNode
from detectron2.utils import comm
from torch import distributed, nn
from tqdm import tqdm

from textdet.formats.records import Dataset
from textdet.formats.writers import write_json, write_results, write_submission
from textdet.inference.drawing import save_pictures
from textdet.scoring.scene import Scene
from textdet.scoring.summary import Metrics, why_zero
from textdet.scoring.thresholds import summarise_at
from textdet.training.config import fixed_threshold
from textdet.training.predictor import build_pipeline

logger = logging.getLogger(__name__)


def detect_all(cfg: CfgNode, model: nn.Module, dataset: Dataset) -> list[Scene]:
    """Each image's truths and detections at every score. Workers share the images out."""
    workers = comm.get_world_size()
    if workers > 1:
        # Each worker has its own BatchNorm statistics, and the first one's get saved.
        for buffer in model.buffers():
            distributed.broadcast(buffer, 0)
    pipeline = build_pipeline(cfg, model, curved_data=dataset.curved)
    share = dataset.records[comm.get_rank() :: workers]
    progress = tqdm(
        share, unit="image", leave=False, disable=None if comm.is_main_process() else True
    )
    shares = comm.all_gather([pipeline(record.read_image()) for record in progress])
    return [
        Scene(record.instances, shares[index % workers][index // workers])
        for index, record in enumerate(dataset.records)
    ]


def validate(cfg: CfgNode, model: nn.Module, datasets: Sequence[Dataset]) -> Metrics:
    """Choose the score threshold, unless the config fixes it, and score the model there."""
    scenes = [scene for dataset in datasets for scene in detect_all(cfg, model, dataset)]
    return _score("validation", scenes, datasets[0].protocol, fixed_threshold(cfg))


def test(
    cfg: CfgNode, model: nn.Module, name: str, dataset: Dataset, threshold: float, folder: Path
) -> Metrics:
    """Score the model at a given threshold, and save its detections, metrics and some pictures.

    A set with no labels gets a zip for the official server in place of scores.
    """
    scenes = detect_all(cfg, model, dataset)
    metrics: Metrics = {"score_threshold": threshold, "submission": str(folder / "submission.zip")}
    if dataset.labelled:
        metrics = _score(name, scenes, dataset.protocol, threshold)
    if comm.is_main_process():
        results = [
            replace(record, instances=list(scene.above(threshold).detections))
            for record, scene in zip(dataset.records, scenes, strict=True)
        ]
        write_results(folder / "detections.json", results)
        write_json(folder / "metrics.json", metrics)
        if not dataset.labelled:
            write_submission(folder / "submission.zip", results)
        save_pictures(folder / "pictures", results[: cfg.TEST.PICTURES])
        logger.info("Detections, metrics and pictures for %s are in %s", name, folder)
    return metrics


def _score(name: str, scenes: Sequence[Scene], protocol: str, threshold: float | None) -> Metrics:
    metrics = summarise_at(scenes, protocol, threshold)
    shown = (f"{k} {v:.4g}" if isinstance(v, float) else f"{k} {v}" for k, v in metrics.items())
    logger.info("%s: %s", name, ", ".join(shown))
    if not metrics["hmean"]:
        logger.warning(
            "%s: Hmean is 0 because %s", name, why_zero(scenes, metrics["score_threshold"])
        )
    return metrics
