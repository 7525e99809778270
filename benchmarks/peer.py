"""PaddleOCR's PP-OCRv6 small detector, as the `rapidocr` package runs it.

`python -m benchmarks.peer ENGINE IMAGE` is its cold start.
"""

import os
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from textdet.inference.openvino_runtime import import_openvino

ENGINES = ("openvino", "onnxruntime")


def load_peer(engine: str) -> Callable[[Path], object]:
    # Both engines would send usage statistics.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    if engine == "openvino":
        import_openvino()
    from rapidocr import EngineType, RapidOCR

    settings = {
        "Global.use_cls": False,
        "Global.use_rec": False,
        "Global.log_level": "error",
        "Det.engine_type": EngineType(engine),
        "Det.model_path": str(files("rapidocr") / "models/PP-OCRv6_det_small.onnx"),
    }
    return RapidOCR(params=settings)


if __name__ == "__main__":
    load_peer(sys.argv[1])(Path(sys.argv[2]))
