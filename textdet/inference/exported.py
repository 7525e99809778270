"""Running an exported model, with neither torch nor detectron2."""

import json
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from textdet.errors import TextdetError
from textdet.formats.images import Pixels
from textdet.inference.decoding import DecodingSettings, Outputs
from textdet.inference.openvino_runtime import import_openvino
from textdet.inference.pipeline import InferenceSettings, Pipeline

FORMAT_VERSION = 1
METADATA_KEY = "textdet"
_ENGINE_SETTINGS = {
    # OpenVINO would take half precision on some CPUs, and boxes would depend on the machine.
    "INFERENCE_PRECISION_HINT": "f32",
    # Kernels for the last few image sizes. The default of 5,000 grows to half a gigabyte.
    "CPU_RUNTIME_CACHE_CAPACITY": "400",
}


def describe(settings: InferenceSettings, score_threshold: float, **facts: object) -> str:
    """The text that an ONNX file holds under `METADATA_KEY`."""
    stored = asdict(settings)
    # Only masks are joined, and they cannot be exported.
    stored["decoding"] = {k: v for k, v in stored["decoding"].items() if not k.startswith("join")}
    needed = {"settings": stored, "score_threshold": score_threshold}
    return json.dumps({"format_version": FORMAT_VERSION, **needed, **facts})


def load_exported(path: Path) -> tuple[Pipeline, float]:
    """The model, and its score threshold."""
    try:
        model = read_onnx(path.read_bytes())
    except RuntimeError as error:
        raise TextdetError(f"{path} is damaged, or is no ONNX file") from error
    if not model.has_rt_info(["framework", METADATA_KEY]):
        raise TextdetError(f"{path} was not written by `textdet export`")
    description = json.loads(model.get_rt_info(["framework", METADATA_KEY]).astype(str))
    if description["format_version"] > FORMAT_VERSION:
        raise TextdetError(f"{path} was written by a newer textdet; upgrade to open it")
    stored = description["settings"]
    settings = InferenceSettings(**stored | {"decoding": DecodingSettings(**stored["decoding"])})
    return Pipeline(OnnxNetwork(model), settings), description["score_threshold"]


def read_onnx(content: bytes) -> Any:
    return import_openvino().Core().read_model(content)


class OnnxNetwork:
    def __init__(self, model: Any) -> None:
        compiled = import_openvino().compile_model(model, "CPU", _ENGINE_SETTINGS)
        self.request, self.lock = compiled.create_infer_request(), threading.Lock()

    def __call__(self, image: Pixels) -> Outputs:
        with self.lock:
            outputs = self.request.infer([np.ascontiguousarray(image)[None]])
        return {port.any_name: array for port, array in outputs.items()}
