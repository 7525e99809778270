"""Find the text in images and videos."""

import argparse
from pathlib import Path

from textdet.cli.model_options import add_model_options, load_detector
from textdet.errors import TextdetError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="images, videos, folders or patterns")
    add("--output", type=Path, required=True, metavar="DIR")
    add_model_options(parser)
    add("--format", choices=("json", "icdar", "coco", "labelme"), default="json")
    add("--draw", action="store_true", help="also save pictures of the detections, in DIR/drawn")
    add("--every", type=int, default=1, metavar="N", help="take every Nth frame of a video")


def run(options: argparse.Namespace) -> None:
    from textdet.inference.inputs import find_inputs
    from textdet.inference.runs import DetectionRun

    if options.every < 1:
        raise TextdetError("--every must be at least 1")
    files = find_inputs(options.inputs)
    work = DetectionRun(files, options.output, options.format, options.draw, options.every)
    work.refuse_to_replace_labels()
    work.run(load_detector(options))
    print(f"Found {work.words} texts in {work.pictures} images; the results are in {work.target}")
    if work.broken:
        raise TextdetError(f"{len(work.broken)} of the {len(files)} files could not be read")
