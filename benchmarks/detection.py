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
from textdet.bundled import EXPORTS
from textdet.formats.datasets import load_dataset
from textdet.synth.datasets import write_dataset
from textdet.synth.settings import VARIED
from textdet.tables import Table

IMAGES = 10

Loader = Callable[[], Callable[[Path], object]]


def over_files(load: Loader, paths: Sequence[Path]) -> Work:
    detect = load()
    return lambda: [detect(path) for path in paths]


def compare(models: Sequence[str], paths: Sequence[Path], rounds: int) -> Table:
    loaders: list[Loader] = [
        *(partial(Detector, model) for model in models),
        *(partial(load_peer, engine) for engine in ENGINES),
    ]
    warm = costs(*(partial(over_files, load, paths) for load in loaders), rounds=rounds)
    with tempfile.TemporaryDirectory() as output:
        commands = [
            *(["textdet", "detect", "--model", model, "--output", output] for model in models),
            *(["benchmarks.peer", engine] for engine in ENGINES),
        ]
        start = partial(subprocess.run, check=True, capture_output=True)
        cold = median_seconds(
            *(partial(start, [sys.executable, "-m", *each, paths[0]]) for each in commands),
            rounds=rounds,
        )
    names = [*models, *(f"rapidocr on {engine}" for engine in ENGINES)]
    peer = min(cost.seconds for cost in warm[len(models) :])
    rows = [
        (name, round(1000 * seconds / len(paths)), f"{peer / seconds:.2f}", memory, f"{once:.2f}")
        for name, (seconds, memory), once in zip(names, warm, cold, strict=True)
    ]
    header = ("Detector", "ms an image", "Times as fast as the peer's best", "MB", "Cold start, s")
    return Table(f"On {len(paths)} images", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(EXPORTS), help="names or files")
    parser.add_argument("--images", help="a dataset's name or path (default: generated 720p)")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as generated:
        if not options.images:
            write_dataset(Path(generated), VARIED, IMAGES, seed=0)
        records = load_dataset(options.images or generated).records
        paths = [record.image_path for record in records if record.image_path][:IMAGES]
        print(compare(options.models, paths, options.rounds))
