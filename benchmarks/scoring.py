"""How fast scoring is against a plain loop over Shapely pairs, and how it grows with the input."""

import contextlib
import io
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import shapely

from benchmarks.timing import median_seconds
from textdet.choices import PROTOCOLS
from textdet.cli.main import main as textdet
from textdet.formats.records import TextInstance
from textdet.geometry.polygons import Floats
from textdet.geometry.rotated_boxes import RotatedBoxes
from textdet.scoring.scene import Scene
from textdet.scoring.summary import summarise
from textdet.tables import Table


def page(words: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Rows of slightly turned words, and noisy detections of them that touch their neighbours."""
    centres = np.column_stack(np.divmod(np.arange(words), 40)[::-1]) * (100.0, 30.0) + 100
    halves = np.tile(rng.uniform((25, 8), (48, 13), (words, 2)), 2)
    truths = RotatedBoxes(centres, halves, rng.normal(0, 0.03, words))
    found = RotatedBoxes(
        centres + rng.normal(0, 3, (words, 2)),
        halves * rng.uniform(0.5, 1.3, (words, 4)),
        truths.angles,
    )
    return truths.corners(), found.corners()


def match_plainly(truths: Floats, detections: Floats) -> int:
    """As the official script does: the IoU of every pair, then the first free match."""
    shapes = [shapely.Polygon(points) for points in detections]
    taken: set[int] = set()
    for truth in map(shapely.Polygon, truths):
        shared = [truth.intersection(shape).area for shape in shapes]
        for index, area in enumerate(shared):
            if (
                area
                and index not in taken
                and area / (truth.area + shapes[index].area - area) > 0.5
            ):
                taken.add(index)
                break
    return len(taken)


def match_with_textdet(truths: Floats, detections: Floats) -> int:
    scene = Scene(list(map(TextInstance, truths)), list(map(TextInstance, detections)))
    return summarise([scene])["matched"]


def peak_bytes(work: Callable[[], object]) -> int:
    """Python's and NumPy's allocations; those inside GEOS are not traced."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def write_set(folder: Path, images: int, words: int) -> Path:
    rng = np.random.default_rng(0)
    for number in range(images):
        for prefix, polygons in zip(("gt", "res"), page(words, rng), strict=True):
            (folder / prefix).mkdir(parents=True, exist_ok=True)
            np.savetxt(
                folder / prefix / f"{prefix}_{number}.txt", polygons.reshape(-1, 8), "%d", ","
            )
    return folder


def evaluate(folder: Path, protocol: str) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        if textdet(["evaluate", str(folder / "gt"), str(folder / "res"), "--protocol", protocol]):
            raise RuntimeError("textdet evaluate failed")


def against_plain_loop() -> Table:
    polygons = page(1000, np.random.default_rng(0))
    works = partial(match_plainly, *polygons), partial(match_with_textdet, *polygons)
    if works[0]() != works[1]():
        raise RuntimeError("the two scorers disagree")
    plain, ours = median_seconds(*works)
    header = ("Protocol", "Plain loop, s", "textdet, s", "Times as fast")
    return Table(
        "One page of 1,000 x 1,000 polygons", header, [("iou", plain, ours, round(plain / ours))]
    )


def growth(folder: Path) -> Table:
    rows = []
    for name, sizes in {
        "images": ((200, 10), (2000, 10)),
        "words": ((2, 1000), (2, 10_000)),
    }.items():
        sets = [write_set(folder / f"{images}x{words}", images, words) for images, words in sizes]
        for protocol in PROTOCOLS:
            works = [partial(evaluate, each, protocol) for each in sets]
            small, large = median_seconds(*works)
            memory = peak_bytes(works[1]) / peak_bytes(works[0])
            rows.append(
                (f"{name}, {protocol}", small, large, f"{large / small:.1f}", f"{memory:.1f}")
            )
    header = ("Ten times the", "2,000 words, s", "20,000 words, s", "Time ratio", "Memory ratio")
    return Table("textdet evaluate, from the files to all of its tables", header, rows)


if __name__ == "__main__":
    print(against_plain_loop(), end="\n\n")
    with tempfile.TemporaryDirectory() as scratch:
        print(growth(Path(scratch)))
