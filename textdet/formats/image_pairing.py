"""Finding each record's image, and checking the labels against its frame."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from textdet.errors import TextdetError
from textdet.formats.images import DRAWING_SUFFIX, IMAGE_SUFFIXES, read_sizes
from textdet.formats.labels import LISTING_FORMATS
from textdet.formats.names import pair_names, some_of, with_short_names
from textdet.formats.records import Dataset, ImageRecord, Problem
from textdet.formats.sources import files_below

_FRAME_SLACK = 1  # pixels; tools disagree on whether the last column is width or width - 1


def unlabelled_records(folders: Sequence[Path], *, upright: bool) -> list[ImageRecord]:
    return with_short_names(
        [
            ImageRecord(path.relative_to(folder).as_posix(), [], path, upright)
            for folder in folders
            for path in files_below(folder, IMAGE_SUFFIXES)
            if not path.name.endswith(DRAWING_SUFFIX)
        ]
    )


def unlabelled_dataset(records: Sequence[ImageRecord]) -> Dataset:
    problems: list[Problem] = []
    checked = [_framed(each, each.image_path, problems) for each in records if each.image_path]
    return Dataset(checked, "images", labelled=False, problems=problems)


def attach_images(dataset: Dataset, folders: Sequence[Path], *, upright: bool) -> Dataset:
    """Records whose image is not there keep no path, and are among the problems."""
    paths = [_hinted_path(record, folders) for record in dataset.records]
    problems, images = list(dataset.problems), []
    listing = dataset.format in LISTING_FORMATS
    if not listing or None in paths:
        images = unlabelled_records(folders, upright=upright)
        names = ([each.full_name for each in side] for side in (dataset.records, images))
        for index, image in pair_names(*names).items():
            # A file's own name beats the path inside it, which a copied LabelMe file leaves stale.
            if not listing or paths[index] is None:
                paths[index] = images[image].image_path
    if not any(paths):
        fault = "folder in which no image has a label's name, or several do"
        return (
            replace(dataset, problems=[*problems, Problem(str(folders[0]), fault)])
            if images
            else dataset
        )
    if not listing:
        used = set(paths)
        spare = (image.image_path for image in images if image.image_path not in used)
        problems += (Problem(str(path), "image with no label file (left out)") for path in spare)
    records = []
    for record, path in zip(dataset.records, paths, strict=True):
        if path is None:
            problems.append(
                Problem(
                    record.image_hint or record.name,
                    "labels with no image (no model is run on them)",
                )
            )
            records.append(record)
        else:
            records.append(
                _framed(replace(record, image_path=path, upright=upright), path, problems)
            )
    return replace(dataset, records=records, problems=problems)


def with_images_only(dataset: Dataset, source: str) -> Dataset:
    records = [record for record in dataset.records if record.image_path]
    if not records:
        names = some_of([record.name for record in dataset.records])
        raise TextdetError(
            f"found no image for the labels in {source} ({names}). Images inside a zip are not "
            "read. Put them beside the unzipped labels, or name both in a YAML file: "
            "`labels: PATH` and `images: FOLDER`"
        )
    return replace(dataset, records=records)


def _hinted_path(record: ImageRecord, folders: Sequence[Path]) -> Path | None:
    if record.image_hint is None:
        return None
    hint = record.image_hint.replace("\\", "/")
    # PaddleOCR's paths start with the name of the folder itself.
    bases = [*folders, *(folder.absolute().parent for folder in folders if "/" in hint)]
    return next((base / hint for base in bases if (base / hint).is_file()), None)


def _framed(record: ImageRecord, path: Path, problems: list[Problem]) -> ImageRecord:
    try:
        stored, turned = read_sizes(path)
    except TextdetError as error:
        problems.append(Problem(str(error), "image that cannot be read (no model is run on it)"))
        return replace(record, image_path=None)
    upright = record.upright
    if stored != turned and record.size in (stored, turned):
        upright = record.size == turned  # the labels' own statement of the size settles it
    size = turned if upright else stored
    if record.size not in (None, size):
        fault = "image of another size than its labels state (no model is run on it)"
        problems.append(Problem(f"{path} ({size[0]} x {size[1]})", fault))
        return replace(record, image_path=None)
    problems += (
        Problem(instance.place, "polygon that leaves the image (clipped in training)")
        for instance in record.instances
        if instance.polygon.min() < -_FRAME_SLACK or (instance.polygon - size).max() > _FRAME_SLACK
    )
    return replace(record, upright=upright, size=size)
