"""`Detector`: a trained model that finds the text in images."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from textdet.bundled import DEFAULT_MODEL, find_model
from textdet.errors import TextdetError, require_detectron2
from textdet.formats.images import Pixels, as_pixels, read_image
from textdet.formats.records import TextInstance
from textdet.geometry.polygons import Floats, Polygon
from textdet.inference.exported import load_exported
from textdet.inference.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class Detections:
    """One image's text, best first."""

    instances: list[TextInstance]

    @property
    def polygons(self) -> list[Polygon]:
        """(K, 2) arrays, x then y, in the upright image's pixels, clockwise."""
        return [each.polygon for each in self.instances]

    @property
    def scores(self) -> Floats:
        return np.array([each.score for each in self.instances], dtype=float)

    def __len__(self) -> int:
        return len(self.instances)


class Detector:
    def __init__(
        self,
        model: str | PathLike[str] = DEFAULT_MODEL,
        *,
        threshold: float | None = None,
        device: str = "auto",
    ) -> None:
        """
        Args:
            model: a bundled model's name, a checkpoint, or an `.onnx` file from `textdet export`.
            threshold: the least score to keep, in place of the one that the model carries.
            device: where a checkpoint runs. Exported models run on the CPU.
        """
        if threshold is not None and not 0 <= threshold <= 1:
            raise TextdetError(f"the threshold is {threshold:g}; expected a number from 0 to 1")
        self._pipeline, stored = _load(model, device)
        threshold = stored if threshold is None else threshold
        if threshold is None:
            raise TextdetError(f"{model} has no score threshold: give one, or use model_final.pth")
        self.threshold = threshold

    def __call__(self, image: str | PathLike[str] | Pixels | Image.Image) -> Detections:
        """For a file, an 8-bit RGB array or a PIL image."""
        pixels = read_image(Path(image)) if isinstance(image, str | PathLike) else as_pixels(image)
        found = self._pipeline(pixels)
        return Detections([each for each in found if (each.score or 0) >= self.threshold])


def _load(name: str | PathLike[str], device: str) -> tuple[Pipeline, float | None]:
    path = find_model(name, prefer_export=not device.startswith("cuda"))
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise TextdetError(f"the device is {device!r}; expected auto, cpu, cuda or cuda:N")
    if path.suffix.lower() == ".onnx":
        if device not in ("auto", "cpu"):
            raise TextdetError(f"exported models run on the CPU; use the checkpoint on {device}")
        return load_exported(path)
    require_detectron2(f"running {name}")
    from textdet.training.predictor import build_pipeline
    from textdet.training.stored_models import load_stored_model

    cfg, model, threshold, curved_data = load_stored_model(path, device)
    return build_pipeline(cfg, model, curved_data=curved_data), threshold
