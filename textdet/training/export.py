"""Writing a dense model as one ONNX file that describes itself."""

import io
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from textdet.errors import TextdetError
from textdet.files import atomic_write
from textdet.inference.exported import METADATA_KEY, describe
from textdet.training.predictor import inference_settings
from textdet.training.quantisation import quantise
from textdet.training.stored_models import load_stored_model

_INPUT = "image"
_OUTPUT_AXES = {
    "scores": {0: "rows", 1: "columns"},
    "distances": {1: "rows", 2: "columns"},
    "angles": {0: "rows", 1: "columns"},
}


class _FromPixels(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> list[Tensor]:
        """(1, H, W, 3), 8-bit RGB."""
        (outputs,) = self.model([{"image": images.float().permute(0, 3, 1, 2)[0]}])
        return [outputs[name] for name in _OUTPUT_AXES]


def export(checkpoint: Path, target: Path, *, int8: bool = False) -> None:
    cfg, model, threshold, _ = load_stored_model(checkpoint, "cpu")
    settings = inference_settings(cfg)
    if settings.output_kind != "rbox_maps":
        raise TextdetError(f"{checkpoint} is a {type(model).__name__}; only EAST can be exported")
    if threshold is None:
        raise TextdetError(f"{checkpoint} has no score threshold; export a run's model_final.pth")
    graph = _trace(model)
    if int8:
        graph, threshold = quantise(graph, cfg, settings)
    description = describe(settings, threshold, config=cfg.dump())
    onnx.helper.set_model_props(graph, {METADATA_KEY: description})
    with atomic_write(target) as file:
        file.write(graph.SerializeToString())


def _trace(model: nn.Module) -> onnx.ModelProto:
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # about the checks of sizes that tracing drops
        torch.onnx.export(
            _FromPixels(model).eval(),
            (torch.zeros(1, 70, 100, 3, dtype=torch.uint8),),
            traced,  # type: ignore[arg-type]
            input_names=[_INPUT],
            output_names=list(_OUTPUT_AXES),
            dynamic_axes={_INPUT: {1: "height", 2: "width"}, **_OUTPUT_AXES},
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(traced.getvalue())
