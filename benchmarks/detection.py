"""From JPEG files to polygons, against the `rapidocr` package."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.peer import ENGINES, load_peer
from benchmarks.timing import Work, costs, median_seconds
from textdet import Detector
from textdet.formats.datasets import load_dataset
from textdet.tables import Table

IMAGES = 10

Loader = Callable[[], Callable[[Path], object]]


def over_files(load: Loader, paths: Sequence[Path]) -> Work:
    detect = load()
    return lambda: [detect(path) for path in paths]


def compare(model: Path, paths: Sequence[Path], rounds: int) -> Table:
    loaders: list[Loader] = [
        partial(Detector, model),
        *(partial(load_peer, engine) for engine in ENGINES),
    ]
    warm = costs(*(partial(over_files, load, paths) for load in loaders), rounds=rounds)
    with tempfile.TemporaryDirectory() as output:
        ours = ["textdet", "detect", "--model", str(model), "--output", output]
        commands = [ours, *(["benchmarks.peer", engine] for engine in ENGINES)]
        start = partial(subprocess.run, check=True, capture_output=True)
        cold = median_seconds(
            *(partial(start, [sys.executable, "-m", *each, paths[0]]) for each in commands),
            rounds=rounds,
        )
    names = ["textdet", *(f"rapidocr on {engine}" for engine in ENGINES)]
    rows = [
        (name, round(1000 * seconds / len(paths)), f"{seconds / warm[0].seconds:.2f}", memory, once)
        for name, (seconds, memory), once in zip(names, warm, cold, strict=True)
    ]
    header = ("Detector", "ms an image", "Times textdet's", "MB", "Cold start, s")
    return Table(f"{model.name} on {len(paths)} images", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--images", default="icdar2015_test", help="a dataset's name or path")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    records = load_dataset(options.images).records
    paths = [record.image_path for record in records if record.image_path][:IMAGES]
    print(compare(options.model, paths, options.rounds))
