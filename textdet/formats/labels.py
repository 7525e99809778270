"""Reading labels or results of any format, which is told from the content."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from textdet.choices import FORMATS, LINE_FORMATS, check_choice
from textdet.errors import TextdetError
from textdet.formats.names import name_after_file, with_short_names
from textdet.formats.readers import coco, toolkits, totaltext
from textdet.formats.readers.ctw1500_xml import read_xml_file
from textdet.formats.readers.line_detection import detect_line_format
from textdet.formats.readers.lines import read_lines
from textdet.formats.readers.rows import Row
from textdet.formats.records import Dataset, ImageRecord, Problem
from textdet.formats.repair import repair
from textdet.formats.sources import LabelFile, label_files
from textdet.limits import MAX_INSTANCES

# Formats whose one file lists all the images.
LISTING_FORMATS = frozenset({"coco", "mmocr", "paddleocr", "textdet"})

_JSON_READERS: dict[str, tuple[str, Callable[[LabelFile, Any], list[ImageRecord]]]] = {
    "textdet_results": ("textdet", toolkits.read_textdet_results),
    "annotations": ("coco", coco.read_annotations),
    "data_list": ("mmocr", toolkits.read_mmocr),
    "shapes": ("labelme", toolkits.read_labelme),
    "polygons": ("mmocr", toolkits.read_mmocr_result),
    "det_polygons": ("mmocr", toolkits.read_mmocr_result),
}
_SUFFIXES = {"ctw1500_xml": ".xml", "totaltext_mat": ".mat"} | dict.fromkeys(
    ("coco", "mmocr", "labelme", "textdet"), ".json"
)
_CURVED_SHARE = 0.05


class NoLabelsError(TextdetError):
    """There is no label file at all, which is how an unlabelled test set looks."""


@np.errstate(over="ignore", invalid="ignore")  # absurd numbers are refused with their place
def read_labels(
    sources: Sequence[Path],
    label_format: str | None = None,
    *,
    results: bool = False,
    option: str = "--format",
) -> Dataset:
    """Read folders, zips or files as one set. `option` is how this user would name the format."""
    if label_format:
        check_choice(option, label_format, FORMATS)
    shown = ", ".join(map(str, sources[:3]))
    by_format, line_files, unknown = _read_files(sources, label_format)
    rows = [row for each in line_files.values() for row in each]
    if by_format and label_format not in LINE_FORMATS and not any(len(r.numbers) > 3 for r in rows):
        # Beside other labels these are notes, or the empty files of images with no text.
        if "totaltext" in by_format:
            by_format["totaltext"] += (ImageRecord(n, []) for n, r in line_files.items() if not r)
    elif line_files and label_format in (None, *LINE_FORMATS):
        name = label_format or detect_line_format(rows, results=results, option=option)
        by_format[name] = read_lines(line_files, name, results=results)
    if label_format is None and not results and any(source.is_dir() for source in sources):
        by_format.pop("textdet", None)  # detections that were saved beside the images
    if label_format is None and len(by_format) > 1:
        raise TextdetError(
            f"{shown} holds {' and '.join(by_format)} labels; choose one with {option}"
        )
    if not by_format:
        raise NoLabelsError(
            f"{shown} holds no {label_format or 'label or result'} file that textdet reads"
        )
    label_format = label_format or next(iter(by_format))
    if label_format not in by_format:
        raise TextdetError(f"{shown} holds {' and '.join(by_format)} labels, not {label_format}")
    records, problems = repair(_named(by_format[label_format], shown), results=results)
    polygons = [instance.polygon for record in records for instance in record.instances]
    if polygons and all(abs(polygon).max() <= 1 for polygon in polygons):
        raise TextdetError(
            f"{shown}: no coordinate is above 1; expected pixels, not shares of the image"
        )
    problems += (Problem(file, "JSON file of no known format (skipped)") for file in unknown)
    return Dataset(records, label_format, curved=has_curves(records), problems=problems)


def has_curves(records: Sequence[ImageRecord]) -> bool:
    sizes = [len(instance.polygon) for record in records for instance in record.instances]
    return sum(size > 4 for size in sizes) > _CURVED_SHARE * len(sizes)


def _read_files(
    sources: Sequence[Path], wanted: str | None
) -> tuple[dict[str, list[ImageRecord]], dict[str, list[Row]], list[str]]:
    """Records by self-describing format, rows by plain text file, and JSON files of no format."""
    by_format: dict[str, list[ImageRecord]] = defaultdict(list)
    line_files: dict[str, list[Row]] = {}
    listings: dict[str, str] = {}
    unknown, mat_files = [], []
    for file in label_files(sources):
        suffix = file.path.suffix.lower()
        if wanted and _SUFFIXES.get(wanted) != (suffix if suffix in _SUFFIXES.values() else None):
            continue
        if suffix == ".mat":
            mat_files.append(file)
        elif found := _read_described(file):
            name, records = found
            whole_set = name in LISTING_FORMATS and any(record.image_hint for record in records)
            if whole_set and listings.setdefault(name, file.shown) != file.shown:
                raise TextdetError(
                    f"{listings[name]} and {file.shown} are two sets; give one of them"
                )
            for record in records:
                _check_count(f"{file.shown}, {record.name}", len(record.instances))
            by_format[name] += records
        elif suffix == ".json":
            unknown.append(file.shown)
        elif (image := name_after_file(file.path)) in line_files:
            raise TextdetError(f"{file.shown} is the second file about the image {image}; keep one")
        else:
            _check_count(file.shown, max(map(file.content.count, (b"\n", b"\r"))))
            line_files[image] = [Row.split(*line) for line in file.lines()]
    if mat_files:
        by_format["totaltext_mat"] = totaltext.read_mat_files(mat_files)
    if unknown and not by_format and not any(line_files.values()):
        raise TextdetError(f"{unknown[0]}: expected the JSON of COCO, MMOCR, LabelMe or textdet")
    return by_format, line_files, unknown


def _check_count(place: str, instances: int) -> None:
    if instances > MAX_INSTANCES:
        raise TextdetError(f"{place}: {instances:,} texts; an image may have {MAX_INSTANCES:,}")


def _read_described(file: LabelFile) -> tuple[str, list[ImageRecord]] | None:
    suffix = file.path.suffix.lower()
    if suffix == ".xml":
        return "ctw1500_xml", read_xml_file(file)
    if suffix == ".json":
        content = file.json()
        if isinstance(content, list) and all(
            isinstance(e, dict) and "image_id" in e for e in content[:1]
        ):
            return "coco", coco.read_results(file, content)
        for key, (name, read) in _JSON_READERS.items():
            if isinstance(content, dict) and key in content:
                return name, read(file, content)
        return None
    start = file.text().lstrip()[:4096]
    if totaltext.RECORD_START.match(start):
        return "totaltext", totaltext.read_text_file(file)
    first = toolkits.PADDLEOCR_LINE.match(start)
    if first and "\n" not in first[1] and len(Row.split("", first[1]).numbers) < 3:
        return "paddleocr", toolkits.read_paddleocr(file)
    return None


def _named(records: list[ImageRecord], shown: str) -> list[ImageRecord]:
    records = with_short_names(records)
    for name, uses in Counter(record.name for record in records).most_common(1):
        if uses > 1:
            raise TextdetError(f"{shown} lists the image {name} {uses} times; keep one entry")
    return records
