"""Write a trained EAST model as one ONNX file, which runs without PyTorch."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from textdet.bundled import find_model
from textdet.errors import TextdetError, require_detectron2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("checkpoint", type=Path, metavar="CHECKPOINT", help="a run's model_final.pth")
    add("file", type=Path, metavar="FILE.onnx")
    add("--int8", action="store_true", help="smaller and faster; needs the run's datasets")


def run(options: argparse.Namespace) -> None:
    if options.file.suffix.lower() != ".onnx":
        raise TextdetError(f"{options.file} must end in .onnx")
    checkpoint = find_model(options.checkpoint)
    require_detectron2("exporting")
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        raise TextdetError(
            'exporting needs more packages: pip install -e ".[export]" in the checkout'
        )
    from textdet.training.export import export

    export(checkpoint, options.file, int8=options.int8)
    print(f"Wrote {options.file} ({options.file.stat().st_size / 1e6:.1f} MB)")
