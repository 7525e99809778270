"""Score any tool's results against labels, and say where the errors are."""

import argparse
import json
import sys
from pathlib import Path

from textdet.choices import FORMATS, PROTOCOLS
from textdet.errors import TextdetError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "truth",
        metavar="TRUTH",
        help="a folder, zip, label file or dataset YAML, or a name such as icdar2015_test",
    )
    add("results", type=Path, metavar="RESULTS", help="a folder, zip or file")
    add(
        "--protocol",
        choices=PROTOCOLS,
        help="default: the named benchmark's or the YAML's, otherwise iou",
    )
    add("--iou", type=float, metavar="T", help="a match needs IoU above this (default: 0.5)")
    add("--json", action="store_true", help="print one JSON object")
    add(
        "--truth-format",
        choices=FORMATS,
        metavar="F",
        help=f"if the content does not tell: {', '.join(FORMATS)}",
    )
    add("--results-format", choices=FORMATS, metavar="F")
    add("--report", type=Path, metavar="FILE", help="write an HTML page")
    add(
        "--images",
        type=Path,
        metavar="DIR",
        help="the report's images, if they are not beside the labels",
    )


def run(options: argparse.Namespace) -> None:
    from textdet.formats.datasets import load_dataset, report_problems
    from textdet.scoring.evaluation import Evaluation, read_scenes
    from textdet.scoring.protocols import MATCHERS
    from textdet.scoring.summary import why_zero
    from textdet.scoring.tables import evaluation_tables

    if options.iou is not None and not 0 < options.iou < 1:
        raise TextdetError(f"--iou is {options.iou:g}; expected a fraction between 0 and 1")
    if options.images and not (options.report and options.images.is_dir()):
        raise TextdetError(
            f"--images must be a folder, and goes with --report; got {options.images}"
        )
    truth = load_dataset(
        options.truth,
        images=options.images or bool(options.report),
        label_format=options.truth_format,
        option="--truth-format",
    )
    if not (truth.labelled and truth.records):
        raise TextdetError(f"{options.truth} has no labels to score against")
    protocol = options.protocol or truth.protocol
    if options.iou is not None and protocol not in MATCHERS:
        raise TextdetError(
            f"the {protocol} protocol has no IoU threshold; use --iou with --protocol iou"
        )
    if options.images and not any(record.image_path for record in truth.records):
        raise TextdetError(
            f"{options.images} holds none of the labelled images, such as {truth.records[0].name}"
        )
    report_problems(truth, options.truth)
    scenes = read_scenes(truth, options.results, options.results_format, protocol)
    evaluation = Evaluation(truth.records, scenes, protocol, options.iou or 0.5)
    if options.report:
        from textdet.scoring.report import write_report

        write_report(
            options.report, evaluation, f"{options.results.name} on {Path(options.truth).name}"
        )
        print(f"The report is {options.report}", file=sys.stderr)
    metrics = dict(evaluation.metrics)
    metrics["why_zero"] = None if metrics["hmean"] else why_zero(scenes)
    if options.json:
        print(json.dumps(metrics))
        return
    print(*evaluation_tables(metrics), sep="\n\n")
    if metrics["why_zero"]:
        print(f"\nHmean is 0 because {metrics['why_zero']}")
