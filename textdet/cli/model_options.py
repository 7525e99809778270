"""The options of the commands that run a model."""

import argparse
import sys
from typing import TYPE_CHECKING

from textdet.bundled import CHECKPOINTS, DEFAULT_MODEL, EXPORTS

if TYPE_CHECKING:
    from textdet.inference.detector import Detector


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--model",
        default=DEFAULT_MODEL,
        metavar="NAME_OR_FILE",
        help=f"{', '.join(CHECKPOINTS | EXPORTS)}, or your own file (default: %(default)s)",
    )
    add("--threshold", type=float, metavar="T", help="the least score (default: the model's own)")
    add("--device", default="auto", help="for a checkpoint: cpu, cuda or cuda:N (default: auto)")


def load_detector(options: argparse.Namespace) -> "Detector":
    from textdet.inference.detector import Detector

    detector = Detector(options.model, threshold=options.threshold, device=options.device)
    if "torch" in sys.modules:
        from textdet.training.devices import keep_freed_memory

        keep_freed_memory()  # for the whole process, so `Detector` itself must not
    return detector
