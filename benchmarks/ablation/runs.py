"""Training and scoring one arm with one seed. Whatever is already done is not done again."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from benchmarks.ablation.plans import Ablation, arm_name
from benchmarks.ablation.statistics import Counts
from textdet import Detector
from textdet.choices import STRENGTHS
from textdet.errors import TextdetError
from textdet.files import atomic_write
from textdet.formats.records import Dataset
from textdet.formats.writers import write_json
from textdet.scoring.evaluation import read_scenes
from textdet.scoring.protocols import MATCHERS
from textdet.scoring.robustness import scenes_under_damage
from textdet.scoring.scene import Scene
from textdet.scoring.sub_texts import find_sub_texts
from textdet.training.config import load_config
from textdet.training.datasets import load_named
from textdet.training.saving import FINAL_MODEL

SUB_TEXT_IOUS = (0.5, 0.8)


def run_arm(ablation: Ablation, size: str, root: Path, arm: str, seed: int) -> dict[str, Counts]:
    """Each image's counts, for every stage's test set and each degradation of it."""
    results = {}
    start: dict[str, Path] = {}
    for stage in ablation.stages[size]:
        folder = root / arm_name(arm) / f"seed_{seed}" / stage.name
        own = {**start, "SEED": seed, "OUTPUT_DIR": folder}
        settings = {**stage.settings, **ablation.changes(arm), **own}
        overrides = [str(part) for pair in settings.items() for part in pair]
        _train(folder, ["--config-file", stage.config, "--resume", *overrides])
        cfg = load_config(stage.config, overrides)
        test = load_named(cfg, *cfg.DATASETS.TEST)
        (found,) = folder.glob("test/*/detections.json")
        results[stage.name] = _counts(read_scenes(test, found, None, test.protocol), test.protocol)
        if ablation.damaged_images:
            some = replace(test, records=test.records[: ablation.damaged_images])
            results |= {f"{stage.name}, {k}": v for k, v in _damaged(folder, some).items()}
        start = {"MODEL.WEIGHTS": folder / FINAL_MODEL}
    return results


def _train(folder: Path, arguments: list[str]) -> None:
    stated, log = folder / "arguments.json", folder / "stderr.txt"
    if stated.exists() and json.loads(stated.read_bytes()) != arguments:
        raise TextdetError(f"{folder} was trained under other settings; remove it")
    write_json(stated, arguments)
    if not any(folder.glob("test/*/detections.json")):
        print(f"Training {folder}", file=sys.stderr)
        with log.open("ab") as file:
            command = [sys.executable, "-m", "textdet", "train", *arguments]
            if subprocess.run(command, stdout=file, stderr=file).returncode:
                raise TextdetError(f"a run failed; see {log}")


def _damaged(folder: Path, test: Dataset) -> dict[str, Counts]:
    stored = folder / f"damaged_{len(test.records)}.npz"
    if not stored.exists():
        detector = Detector(folder / FINAL_MODEL)
        scenes = scenes_under_damage(lambda image: detector(image).instances, test, STRENGTHS)
        counts = {f"{kind} {n}": _counts(each, test.protocol) for (kind, n), each in scenes.items()}
        with atomic_write(stored) as file:
            np.savez(file, allow_pickle=False, **counts)
    with np.load(stored) as archive:
        return dict(archive)


def _counts(scenes: Sequence[Scene], protocol: str) -> Counts:
    return np.array(
        [
            [
                *astuple(MATCHERS[protocol](scene, 0.5).tally())[:3],
                *(find_sub_texts(scene, iou).sum() for iou in SUB_TEXT_IOUS),
            ]
            for scene in scenes
        ],
        dtype=float,
    )
