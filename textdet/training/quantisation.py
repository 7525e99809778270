"""An exported network in int8, as far as its validation Hmean allows."""

import logging
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import onnx
from detectron2.config import CfgNode
from tqdm import tqdm

from textdet.errors import TextdetError
from textdet.formats.images import Pixels
from textdet.formats.records import Dataset
from textdet.inference.exported import OnnxNetwork, read_onnx
from textdet.inference.pipeline import InferenceSettings, Pipeline
from textdet.scoring.scene import Scene
from textdet.scoring.thresholds import summarise_at
from textdet.training.config import fixed_threshold
from textdet.training.datasets import load_training_data
from textdet.training.loader import TrainingSamples

MAX_HMEAN_LOSS = 0.005
_CALIBRATION_CROPS = 32
# The first layers lose the most by it: these shares of the convolutions stay in float32, in turn.
_FLOAT_SHARES = (0.17, 0.4, 0.7)


def quantise(
    graph: onnx.ModelProto, cfg: CfgNode, settings: InferenceSettings
) -> tuple[onnx.ModelProto, float]:
    """Calibrate on the config's training data. Also gives the new score threshold."""
    records, validation = load_training_data(cfg)
    if not validation:
        raise TextdetError("int8 is checked on validation images, and this run had none")
    samples = TrainingSamples(cfg, records)
    crops = [samples[number]["crop"].image for number in range(_CALIBRATION_CROPS)]
    fixed = fixed_threshold(cfg)
    whole, _ = _validate(graph, settings, validation, fixed)
    for share in _FLOAT_SHARES:
        quantised = _with_int8_convolutions(graph, crops, share)
        hmean, threshold = _validate(quantised, settings, validation, fixed)
        print(
            f"Validation Hmean is {whole:.4f} in float32, and {hmean:.4f} with "
            f"{1 - share:.0%} of the convolutions in int8",
            file=sys.stderr,
        )
        if hmean >= whole - MAX_HMEAN_LOSS:
            return quantised, threshold
    raise TextdetError(f"this model loses over {MAX_HMEAN_LOSS} Hmean in int8; export it without")


def _validate(
    graph: onnx.ModelProto,
    settings: InferenceSettings,
    datasets: Sequence[Dataset],
    threshold: float | None,
) -> tuple[float, float]:
    """Hmean at that threshold or else at the best one, and the threshold."""
    pipeline = Pipeline(OnnxNetwork(read_onnx(graph.SerializeToString())), settings)
    records = tqdm([r for each in datasets for r in each.records], leave=False, disable=None)
    scenes = [Scene(record.instances, pipeline(record.read_image())) for record in records]
    metrics = summarise_at(scenes, datasets[0].protocol, threshold)
    return metrics["hmean"], metrics["score_threshold"]


def _with_int8_convolutions(
    graph: onnx.ModelProto, crops: Sequence[Pixels], float_share: float
) -> onnx.ModelProto:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as it is imported
    from onnxruntime.quantization import QuantType, quantize_static

    convolutions = [node.name for node in graph.graph.node if node.op_type == "Conv"]
    feeds = ({graph.graph.input[0].name: crop[None]} for crop in crops)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(graph, source)
        logging.disable(logging.WARNING)  # its advice to preprocess, which tracing has done
        try:
            quantize_static(
                source,
                target,
                SimpleNamespace(get_next=lambda: next(feeds, None)),
                op_types_to_quantize=["Conv"],
                nodes_to_quantize=convolutions[round(float_share * len(convolutions)) : -1],
                per_channel=True,
                reduce_range=True,  # 8-bit weights overflow on CPUs without VNNI
                activation_type=QuantType.QUInt8,
                extra_options={
                    "OpTypesToExcludeOutputQuantization": ["Conv"],
                    "QuantizeBias": False,
                    # Typical ranges: the most extreme crop's would waste the few levels.
                    "CalibMovingAverage": True,
                    "CalibMovingAverageConstant": 0.1,
                },
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(target)
