"""Generate scene text images with labels."""

import argparse
from dataclasses import replace
from pathlib import Path

from textdet.errors import TextdetError

_SIDES = range(128, 4097)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a new or empty folder")
    add("--count", type=int, default=100, metavar="N", help="how many images (default: 100)")
    add("--seed", type=int, default=0, metavar="N")
    add("--varied", action="store_true", help="hard scenes and pages, in place of plain scenes")
    add("--size", type=int, nargs=2, metavar=("WIDTH", "HEIGHT"))
    add("--curved", action="store_true", help="curved lines of text in place of straight words")
    add("--labels", choices=("word", "line"), help="default: line with --curved, otherwise word")
    add("--fonts", type=Path, metavar="DIR", help="use the fonts below this folder")
    add("--backgrounds", metavar="DATASET", help="photos with no text, or a labelled training set")


def run(options: argparse.Namespace) -> None:
    from textdet.synth.backgrounds import load_backgrounds
    from textdet.synth.datasets import write_dataset
    from textdet.synth.fonts import find_fonts
    from textdet.synth.settings import CURVED_LINES, VARIED, SceneSettings

    if options.count < 1 or options.seed < 0:
        raise TextdetError("--count must be at least 1, and --seed at least 0")
    preset = VARIED if options.varied else CURVED_LINES if options.curved else SceneSettings()
    width, height = options.size or (preset.width, preset.height)
    if width not in _SIDES or height not in _SIDES:
        raise TextdetError(f"each side of --size must be from {_SIDES[0]} to {_SIDES[-1]}")
    settings = replace(
        preset,
        width=width,
        height=height,
        curved_share=float(options.curved),
        page_share=0 if options.curved else preset.page_share,
        line_labels=options.labels == "line" if options.labels else options.curved,
        fonts=find_fonts([options.fonts] if options.fonts else []),
        backgrounds=load_backgrounds(options.backgrounds) if options.backgrounds else (),
    )
    write_dataset(options.folder, settings, options.count, options.seed)
    print(f"Wrote {options.count} images and their labels to {options.folder}")
