"""Datasets of long lines, each in a fold to train on, one that chooses, and one that judges."""

from pathlib import Path

from textdet.files import atomic_folder, write_text
from textdet.formats.datasets import load_dataset
from textdet.synth.datasets import write_dataset
from textdet.synth.settings import SceneSettings

FOLDER = Path("output/ablations/data")
FOLDS = ("train", "val", "test")

_LONG_AND_CURVED = SceneSettings(
    width=768,
    height=512,
    curved_share=0.5,
    text_heights=(14, 40),
    max_texts=10,
    words_per_line=(2, 7),
    max_lines=3,
    line_labels=True,
    hardship=0.5,
)
_GENERATED_IMAGES = (500, 100, 300)


def datasets(name: str) -> dict[str, list[str]]:
    """The config's keys for one of `WRITERS`."""
    return {f"DATASETS.{fold.upper()}": [str(FOLDER / name / f"{fold}.yaml")] for fold in FOLDS}


def _write_td500(folder: Path) -> None:
    """From its 300 training images: the usual 50 choose, and two in five of the rest judge."""
    rest = load_dataset("msra_td500_train").records
    folds = {
        "train": [record for number, record in enumerate(rest) if number % 5 >= 2],
        "val": load_dataset("msra_td500_val").records,
        "test": [record for number, record in enumerate(rest) if number % 5 < 2],
    }
    for fold, records in folds.items():
        (folder / fold).mkdir()
        for image in (record.image_path for record in records if record.image_path):
            for file in image, image.with_suffix(".gt"):
                (folder / fold / file.name).symlink_to(file.resolve())
        write_text(folder / f"{fold}.yaml", f"labels: {fold}\nframe: stored\n")


def _write_generated(folder: Path) -> None:
    for seed, (fold, count) in enumerate(zip(FOLDS, _GENERATED_IMAGES, strict=True)):
        write_dataset(folder / fold, _LONG_AND_CURVED, count, seed)
        write_text(folder / f"{fold}.yaml", f"labels: {fold}\nshape: curved\n")


WRITERS = {"msra_td500": _write_td500, "generated": _write_generated}


def prepare(name: str) -> None:
    if name in WRITERS and not (FOLDER / name).exists():
        with atomic_folder(FOLDER / name) as partial:
            WRITERS[name](partial)
