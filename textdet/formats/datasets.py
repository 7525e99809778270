"""Loading a dataset by a benchmark's name or by a path."""

import logging
from collections import defaultdict
from dataclasses import replace
from os.path import expanduser
from pathlib import Path

import yaml

from textdet.choices import FORMATS, PROTOCOLS, check_choice
from textdet.errors import TextdetError
from textdet.formats.benchmarks import BENCHMARKS, Benchmark, Part
from textdet.formats.image_pairing import (
    attach_images,
    unlabelled_dataset,
    unlabelled_records,
    with_images_only,
)
from textdet.formats.labels import NoLabelsError, read_labels
from textdet.formats.names import some_of
from textdet.formats.records import Dataset

_LABEL_FOLDERS = ("labels", "annotations", "gt", "gts")
_YAML_KEYS = ("labels", "images", "format", "protocol", "shape", "frame")

logger = logging.getLogger(__name__)


def load_dataset(
    source: str | Path,
    *,
    images: bool | Path = True,
    label_format: str | None = None,
    option: str = "a dataset YAML file's format:",
) -> Dataset:
    """
    Args:
        source: a key of `BENCHMARKS`, a folder, a zip, a label file or a YAML file.
        images: whether to look for the images too, or the folder that they are in.
        option: how this user would give `label_format`.
    """
    if isinstance(source, str) and source in BENCHMARKS:
        return _load_benchmark(BENCHMARKS[source], images)
    path = _expanded(source)
    if not path.exists():
        families = ", ".join(dict.fromkeys(name.rpartition("_")[0] for name in BENCHMARKS))
        raise TextdetError(
            f"{source} is neither a path that exists nor a benchmark: "
            f"{families}, each followed by _train, _val, _trainval or _test"
        )
    settings = _read_description(path) if path.suffix.lower() in (".yaml", ".yml") else {}
    labels = Path(settings.get("labels") or settings.get("images") or path)
    label_format = label_format or settings.get("format")
    upright = settings.get("frame", "upright") == "upright"
    if isinstance(images, Path):
        folders = [images]
    else:
        folders = [Path(settings["images"])] if "images" in settings else _folders_near(labels)
    try:
        dataset = read_labels([labels], label_format, option=option)
    except NoLabelsError:
        labels_expected = not images or label_format or "labels" in settings
        if labels_expected or not (records := unlabelled_records([labels], upright=upright)):
            raise
        dataset = unlabelled_dataset(records)
    if images and dataset.labelled:
        dataset = attach_images(dataset, folders, upright=upright)
    curved = settings["shape"] == "curved" if "shape" in settings else dataset.curved
    return replace(dataset, protocol=settings.get("protocol", "iou"), curved=curved)


def report_problems(dataset: Dataset, source: object) -> None:
    """One line for each kind of fault, however many labels have it."""
    places = defaultdict(list)
    for problem in dataset.problems:
        places[problem.fault].append(problem.place)
    for fault, found in places.items():
        logger.warning("%s: %d x %s: %s", source, len(found), fault, some_of(found))


def ready_to_use(dataset: Dataset, source: str, *, needs_labels: bool) -> Dataset:
    """The images that a model can be run on, once the faults have been reported."""
    if needs_labels and not dataset.labelled:
        raise TextdetError(f"{source} has images and no labels to train on or to score against")
    report_problems(dataset, source)
    return with_images_only(dataset, source)


def _expanded(path: str | Path) -> Path:
    return Path(expanduser(path))  # noqa: PTH111  (pathlib's raises for an unknown user)


def _folders_near(labels: Path) -> list[Path]:
    """`images/train` for `labels/train` or `annotations/train.json`; or the labels' folder."""
    if labels.suffix.lower() == ".zip":
        return []  # what lies beside a download may be any other set's images
    whole = labels.absolute()
    for folder in whole, whole.parent, whole.parent.parent:
        if folder.name.lower() in _LABEL_FOLDERS:
            images, inside = folder.parent / "images", whole.relative_to(folder)
            for candidate in images / inside.parent / inside.stem, images / inside.parent:
                if candidate.is_dir():
                    return [candidate]
    return [labels if labels.is_dir() else labels.parent]


def _read_description(path: Path) -> dict[str, str]:
    try:
        content = yaml.load(path.read_bytes(), yaml.BaseLoader)  # every value stays a string
    except yaml.YAMLError as error:
        raise TextdetError(f"{path}: not YAML: {error}") from error
    settings = {k: str(v) for k, v in content.items() if v} if isinstance(content, dict) else {}
    if not settings.keys() & {"labels", "images"}:
        raise TextdetError(f"{path}: expected `labels: PATH`, `images: FOLDER` or both")
    choices = {
        "format": FORMATS,
        "protocol": PROTOCOLS,
        "shape": ("quadrangle", "curved"),
        "frame": ("upright", "stored"),
    }
    for key, value in settings.items():
        check_choice(f"a key in {path}", key, _YAML_KEYS)
        if key in choices:
            check_choice(f"{path}: {key}", value, choices[key])
        else:
            settings[key] = str(path.parent / _expanded(value))
            if not Path(settings[key]).exists():
                raise TextdetError(f"{path}: {key}: {settings[key]} does not exist")
    return settings


def _load_benchmark(benchmark: Benchmark, images: bool | Path) -> Dataset:
    parts = [_load_part(benchmark, part, images) for part in benchmark.parts]
    records = [
        # MLT's training and validation images have the same names.
        replace(record, name=f"{number}/{record.name}") if len(parts) > 1 else record
        for number, part in enumerate(parts, 1)
        for record in part.records
    ]
    chosen = benchmark.chosen(len(records))
    others = {
        each.place
        for i in set(range(len(records))).difference(chosen)
        for each in records[i].instances
    }
    return replace(
        parts[0],
        records=[records[index] for index in chosen],
        protocol=benchmark.protocol,
        curved=benchmark.curved,
        problems=[each for part in parts for each in part.problems if each.place not in others],
    )


def _load_part(benchmark: Benchmark, part: Part, images: bool | Path) -> Dataset:
    folders = [images] if isinstance(images, Path) else benchmark.find_images(part)
    if not part.labels:
        if not (records := unlabelled_records(folders, upright=False)):
            raise benchmark.missing(part.images)
        return unlabelled_dataset(records)
    dataset = read_labels(*benchmark.find_labels(part))
    if images and not folders:
        raise benchmark.missing(part.images)
    return attach_images(dataset, folders, upright=False) if images else dataset
