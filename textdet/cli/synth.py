"""Generate scene text images with labels."""

import argparse
from pathlib import Path

from textdet.errors import TextdetError

_SIDES = range(128, 4097)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a new or empty folder")
    add("--count", type=int, default=100, metavar="N", help="how many images (default: 100)")
    add("--seed", type=int, default=0, metavar="N")
    add("--size", type=int, nargs=2, default=(384, 384), metavar=("WIDTH", "HEIGHT"))
    add("--curved", action="store_true", help="curved lines of text in place of straight words")
    add("--fonts", type=Path, metavar="DIR", help="use the .ttf and .otf files below this folder")


def run(options: argparse.Namespace) -> None:
    from textdet.formats.sources import files_below
    from textdet.synth.datasets import write_dataset
    from textdet.synth.scenes import SceneSettings

    if options.count < 1 or options.seed < 0:
        raise TextdetError("--count must be at least 1, and --seed at least 0")
    if not all(side in _SIDES for side in options.size):
        raise TextdetError(f"each side of --size must be from {_SIDES[0]} to {_SIDES[-1]}")
    fonts = files_below(options.fonts, (".ttf", ".otf")) if options.fonts else []
    if options.fonts and not fonts:
        raise TextdetError(f"there is no .ttf or .otf file below {options.fonts}")
    width, height = options.size
    settings = SceneSettings(width, height, curved=options.curved, fonts=tuple(fonts))
    write_dataset(options.folder, settings, options.count, options.seed)
    print(f"Wrote {options.count} images and their labels to {options.folder}")
