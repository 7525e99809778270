"""Write a trained EAST model as one ONNX file, which runs without PyTorch."""

import argparse
from pathlib import Path

from textdet.errors import TextdetError, require_detectron2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("checkpoint", type=Path, metavar="CHECKPOINT", help="a run's model_final.pth")
    add("file", type=Path, metavar="FILE.onnx")


def run(options: argparse.Namespace) -> None:
    if options.file.suffix.lower() != ".onnx":
        raise TextdetError(f"{options.file} must end in .onnx")
    if not options.checkpoint.is_file():
        raise TextdetError(f"the model {options.checkpoint} is not a file")
    require_detectron2("exporting")
    from textdet.training.export import export

    export(options.checkpoint, options.file)
    print(f"Wrote {options.file} ({options.file.stat().st_size / 1e6:.1f} MB)")
