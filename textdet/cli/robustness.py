"""Score a model on a dataset under blur, low contrast, low resolution and JPEG damage."""

import argparse
import json

from textdet.choices import STRENGTHS
from textdet.cli.model_options import add_model_options, load_detector


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="labelled images, or a name such as icdar2015_test")
    add_model_options(parser)
    add("--strength", type=int, choices=STRENGTHS, help="only this one (default: all three)")
    add("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> None:
    from textdet.formats.datasets import load_dataset, ready_to_use
    from textdet.scoring.robustness import robustness_table, scenes_under_damage
    from textdet.scoring.summary import summarise

    dataset = ready_to_use(load_dataset(options.dataset), options.dataset, needs_labels=True)
    detector = load_detector(options)
    strengths = [options.strength] if options.strength else STRENGTHS
    scenes = scenes_under_damage(lambda image: detector(image).instances, dataset, strengths)
    hmeans = {key: summarise(each, dataset.protocol)["hmean"] for key, each in scenes.items()}
    if options.json:
        rows = [{"images": kind, "strength": n, "hmean": h} for (kind, n), h in hmeans.items()]
        facts = {"protocol": dataset.protocol, "score_threshold": detector.threshold}
        print(json.dumps({**facts, "conditions": rows}))
    else:
        title = f"{dataset.protocol} protocol, at the score threshold {detector.threshold:g}"
        print(robustness_table(title, hmeans))
