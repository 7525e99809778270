"""Describe a dataset: counts, sizes, anchors that fit it, and faults in its labels."""

import argparse
import json
import sys
from pathlib import Path

from textdet.choices import FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "dataset",
        metavar="DATASET",
        help="a folder, zip, label file or dataset YAML, or a name such as icdar2015_train",
    )
    add("--json", action="store_true", help="print one JSON object")
    add(
        "--format",
        choices=FORMATS,
        metavar="F",
        help=f"if the content does not tell: {', '.join(FORMATS)}",
    )
    add("--draw", type=Path, metavar="DIR", help="save each image with its labels drawn on it")


def run(options: argparse.Namespace) -> None:
    from textdet.formats.datasets import load_dataset, ready_to_use
    from textdet.inspection.description import describe
    from textdet.inspection.text import description_text

    dataset = load_dataset(options.dataset, label_format=options.format, option="--format")
    if options.draw:
        from tqdm import tqdm

        from textdet.inference.drawing import save_pictures

        records = ready_to_use(dataset, options.dataset, needs_labels=False).records
        save_pictures(options.draw, tqdm(records, unit="image", leave=False, disable=None))
        print(f"{len(records)} pictures are in {options.draw}", file=sys.stderr)
    description = describe(dataset)
    print(json.dumps(description) if options.json else description_text(description))
