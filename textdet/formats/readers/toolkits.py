"""The files of MMOCR, PaddleOCR and LabelMe, and textdet's own results."""

import json
import math
import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from textdet.errors import TextdetError
from textdet.formats.names import name_after_file
from textdet.formats.readers.values import NOWHERE, box_corners, make_instance, stated_size
from textdet.formats.records import ImageRecord, TextInstance
from textdet.formats.sources import LabelFile, expecting
from textdet.formats.writers import RESULTS_FORMAT_VERSION

PADDLEOCR_LINE = re.compile(r"([^\t]+?\.\w+)\s+(\[.*)")


def read_mmocr(file: LabelFile, content: Any) -> list[ImageRecord]:
    records = []
    with expecting(file.shown, "a data_list whose entries have an img_path and instances"):
        for image in content["data_list"]:
            name, instances = str(image["img_path"]), []
            for number, entry in enumerate(image["instances"], 1):
                place = f"{file.shown}, {name}, instance {number}"
                with expecting(place, "a polygon or a bbox"):
                    points = entry.get("polygon") or box_corners(*entry["bbox"])
                    text, ignored = entry.get("text"), entry.get("ignore")
                    instances.append(make_instance(place, points, text, ignored=ignored))
            size = stated_size(image.get("width"), image.get("height"))
            records.append(ImageRecord(name, instances, size=size, image_hint=name))
    return records


def read_mmocr_result(file: LabelFile, content: Any) -> list[ImageRecord]:
    """What its inferencers save for one image."""
    prefix = "det_" if "det_polygons" in content else ""
    instances = _scored(file.shown, content[f"{prefix}polygons"], content.get(f"{prefix}scores"))
    return [ImageRecord(name_after_file(file.path), instances)]


def read_textdet_results(file: LabelFile, content: Any) -> list[ImageRecord]:
    with expecting(file.shown, "images that each have a name, polygons and scores"):
        if content["textdet_results"] > RESULTS_FORMAT_VERSION:
            raise TextdetError(f"{file.shown} was written by a newer textdet; upgrade to open it")
        return [
            ImageRecord(
                str(image["name"]),
                _scored(f"{file.shown}, {image['name']}", image["polygons"], image["scores"]),
            )
            for image in content["images"]
        ]


def _scored(place: str, polygons: Any, scores: Any) -> list[TextInstance]:
    with expecting(place, "polygons, and as many scores"):
        pairs = zip(polygons, scores or [None] * len(polygons), strict=True)
        return [
            make_instance(f"{place}, polygon {number}", points or NOWHERE, score=score)
            for number, (points, score) in enumerate(pairs, 1)
        ]


def read_paddleocr(file: LabelFile) -> list[ImageRecord]:
    records = []
    for place, line in file.lines():
        with expecting(place, "an image's path, a tab, and a JSON list of points"):
            if not (fields := PADDLEOCR_LINE.fullmatch(line)):
                raise ValueError(f"found {line[:80]!r}")
            instances = [_paddleocr_instance(place, entry) for entry in json.loads(fields[2])]
            records.append(ImageRecord(fields[1], instances, image_hint=fields[1]))
    return records


def _paddleocr_instance(place: str, entry: Any) -> TextInstance:
    if isinstance(entry, list):  # its detector saves bare points
        return make_instance(place, entry)
    text = entry.get("transcription")
    return make_instance(
        place, entry["points"], text, ignored=text == "*", score=entry.get("score")
    )


def read_labelme(file: LabelFile, content: Any) -> list[ImageRecord]:
    instances = []
    with expecting(file.shown, "a list of shapes"):
        for number, shape in enumerate(content["shapes"], 1):
            place = f"{file.shown}, shape {number}"
            with expecting(place, "a shape with points"):
                points, text = _labelme_points(shape), shape.get("label")
                instances.append(make_instance(place, points, text, score=shape.get("score")))
        size = stated_size(content.get("imageWidth"), content.get("imageHeight"))
        # The path is relative to this file, and is stale once people rename the pair.
        hint = str(file.path.parent / (content.get("imagePath") or file.path.stem))
    return [ImageRecord(str(file.path.with_suffix("")), instances, size=size, image_hint=hint)]


def _labelme_points(shape: Any) -> ArrayLike:
    points, kind = shape["points"], shape.get("shape_type")
    if kind in ("rectangle", "mask") and len(points) == 2:
        return box_corners(*points[0], *points[1])
    if kind == "circle":
        angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
        return points[0] + math.dist(*points) * np.column_stack([np.cos(angles), np.sin(angles)])
    return points
