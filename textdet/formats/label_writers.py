"""Detections as labels, for people to correct and to train on."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from textdet.files import atomic_write
from textdet.formats.records import ImageRecord
from textdet.formats.writers import write_json, write_json_list
from textdet.geometry.polygons import signed_area

_LABEL = "text"


def labelme_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.json"


def write_labelme(folder: Path, records: Iterable[ImageRecord]) -> None:
    for record in records:
        path = labelme_path(folder, record.name)
        image_path, width, height = _image_from(path, record)
        shapes = [
            {
                "label": _LABEL,
                "points": each.polygon.tolist(),
                "group_id": None,
                "shape_type": "polygon",
                "flags": {},
                "score": each.score,
            }
            for each in record.instances
        ]
        content: dict[str, Any] = {
            "version": "5.0.0",
            "flags": {},
            "shapes": shapes,
            "imagePath": image_path,
            "imageData": None,
            "imageWidth": width,
            "imageHeight": height,
        }
        write_json(path, content)


def write_coco(path: Path, records: Iterable[ImageRecord]) -> None:
    images: list[dict[str, Any]] = []

    def annotations() -> Iterable[dict[str, Any]]:
        for image_id, record in enumerate(records, 1):
            file_name, width, height = _image_from(path, record)
            images.append(
                {"id": image_id, "file_name": file_name, "width": width, "height": height}
            )
            for each in record.instances:
                low, high = each.polygon.min(axis=0), each.polygon.max(axis=0)
                yield {
                    "image_id": image_id,
                    "category_id": 1,
                    "segmentation": [each.polygon.ravel().tolist()],
                    "bbox": [*low, *(high - low).round(2)],
                    "area": round(signed_area(each.polygon), 2),
                    "iscrowd": 0,
                    "score": each.score,
                }

    with atomic_write(path) as file:
        file.write(b'{"annotations": ')
        write_json_list(file, ({"id": n, **each} for n, each in enumerate(annotations(), 1)))
        categories = json.dumps([{"id": 1, "name": _LABEL}])
        file.write(f', "images": {json.dumps(images)}, "categories": {categories}}}\n'.encode())


def _image_from(label_file: Path, record: ImageRecord) -> tuple[str, int, int]:
    """The image's path from the label file's folder, and its width and height."""
    assert record.image_path and record.size
    relative = os.path.relpath(record.image_path, label_file.parent.resolve())
    return Path(relative).as_posix(), *record.size
