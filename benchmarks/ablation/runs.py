"""Training and scoring one arm with one seed. Whatever is already done is not done again."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from detectron2.config import CfgNode

from benchmarks.ablation.plans import Ablation, Damage, arm_name
from benchmarks.ablation.statistics import Counts, count
from textdet import Detector
from textdet.errors import TextdetError
from textdet.files import atomic_write
from textdet.formats.records import Dataset
from textdet.inference.resizing import inference_scale, resize
from textdet.scoring.evaluation import read_scenes
from textdet.scoring.robustness import scenes_under_damage
from textdet.training.config import load_config
from textdet.training.cropping import Crop
from textdet.training.datasets import load_named
from textdet.training.export import export
from textdet.training.saving import FINAL_MODEL


@dataclass(frozen=True)
class Run:
    """A finished stage, in a folder of its name."""

    folder: Path
    cfg: CfgNode

    @property
    def model(self) -> Path:
        return self.folder / FINAL_MODEL

    def dataset(self, split: str) -> Dataset:
        return load_named(self.cfg, *self.cfg.DATASETS[split])

    def images(self, split: str) -> Iterator[Crop]:
        """With their labels, at the size of one pass through the model: no tiles or copies."""
        sizes = (
            self.cfg.INPUT.MIN_SIZE_TEST,
            self.cfg.INPUT.MAX_SIZE_TEST,
            self.cfg.INPUT.MAX_ZOOM_TEST,
        )
        for record in self.dataset(split).records:
            image = record.read_image()
            sides = np.array(image.shape[1::-1])
            resized = (sides * inference_scale(image, *sizes)).round().astype(int)
            labels = [replace(i, polygon=i.polygon * resized / sides) for i in record.instances]
            yield Crop(resize(image, *resized), labels)

    def remembered(
        self, name: str, measure: Callable[[], dict[str, np.ndarray]]
    ) -> dict[str, np.ndarray]:
        stored = self.folder / f"{name}.npz"
        if not stored.exists():
            arrays = measure()
            with atomic_write(stored) as file:
                np.savez(file, allow_pickle=False, **arrays)
        with np.load(stored) as archive:
            return dict(archive)

    def test_counts(self) -> Counts:
        (found,) = self.folder.glob("test/*/detections.json")
        return count(read_scenes(self.dataset("TEST"), found, None, "iou"))

    def counts_under(self, damage: Damage) -> dict[str, Counts]:
        """By condition, the clean images first."""

        def measure() -> dict[str, Counts]:
            dataset, detector = self.dataset(damage.split), self._fastest_detector()
            some = replace(dataset, records=dataset.records[: damage.images])
            scenes = scenes_under_damage(lambda i: detector(i).instances, some, damage.strengths)
            return {f"{kind} {n}" if n else kind: count(s) for (kind, n), s in scenes.items()}

        strengths = "".join(map(str, damage.strengths))
        return self.remembered(f"damage_{damage.split}_{damage.images}_{strengths}", measure)

    def _fastest_detector(self) -> Detector:
        if torch.cuda.is_available():
            return Detector(self.model)
        exported = self.model.with_suffix(".onnx")
        export(self.model, exported)
        return Detector(exported)


# One stage's runs: for each arm, the control first, one for each seed.
Arms = Mapping[str, Sequence[Run]]


def train_arm(ablation: Ablation, size: str, root: Path, arm: str, seed: int) -> Iterator[Run]:
    start: dict[str, Path] = {}
    for stage in ablation.stages[size]:
        folder = root / arm_name(arm) / f"seed_{seed}" / stage.name
        own = {**start, "SEED": seed, "OUTPUT_DIR": folder}
        settings = {**stage.settings, **ablation.changes(arm), **own}
        overrides = [str(part) for pair in settings.items() for part in pair]
        run = Run(folder, load_config(stage.config, overrides))
        earlier = folder / "config.yaml"
        if earlier.exists() and json.dumps(load_config(earlier)) != json.dumps(run.cfg):
            raise TextdetError(f"{folder} was trained under other settings; remove it")
        if earlier.exists() and any(
            m.stat().st_mtime > earlier.stat().st_mtime for m in start.values()
        ):
            raise TextdetError(f"{folder} started from a model that was since replaced; remove it")
        _train(folder, ["--config-file", stage.config, "--resume", *overrides])
        yield run
        start = {"MODEL.WEIGHTS": run.model}


def _train(folder: Path, arguments: list[str]) -> None:
    if any(folder.glob("test/*/detections.json")):
        return
    print(f"Training {folder}", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / "stderr.txt"
    with log.open("ab") as file:
        command = [sys.executable, "-m", "benchmarks.ablation.train", *arguments]
        if subprocess.run(command, stdout=file, stderr=file).returncode:
            raise TextdetError(f"a run failed; see {log}")
