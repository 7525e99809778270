"""Writing detections."""

import json
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import shapely

from textdet.files import atomic_write, write_text
from textdet.formats.records import ImageRecord, TextInstance
from textdet.geometry.polygons import Polygon, signed_area
from textdet.geometry.rotated_boxes import as_quadrangle

RESULTS_FORMAT_VERSION = 1


def write_json(path: Path, content: object) -> None:
    write_text(path, f"{json.dumps(content)}\n")


def write_json_list(file: BinaryIO, entries: Iterable[object]) -> None:
    """An entry at a time, so that a long video's results are never all in memory."""
    file.write(b"[")
    for index, entry in enumerate(entries):
        file.write(b",\n" * bool(index) + json.dumps(entry).encode())
    file.write(b"]")


def write_results(path: Path, records: Iterable[ImageRecord]) -> None:
    """textdet's own result file, which keeps every polygon and score exactly."""
    images = (
        {
            "name": record.name,
            "polygons": [found.polygon.tolist() for found in record.instances],
            "scores": [found.score for found in record.instances],
        }
        for record in records
    )
    with atomic_write(path) as file:
        file.write(b'{"textdet_results": %d, "images": ' % RESULTS_FORMAT_VERSION)
        write_json_list(file, images)
        file.write(b"}\n")


def write_icdar(folder: Path, records: Iterable[ImageRecord]) -> None:
    for record in records:
        image = folder / record.name
        write_text(image.with_name(f"res_{image.name}.txt"), icdar_lines(record.instances))


def icdar_lines(instances: Sequence[TextInstance]) -> str:
    """Quadrangles as the ICDAR server takes them: integer, clockwise, with plain decimals."""
    lines = []
    for instance in instances:
        fields = [str(int(value)) for value in _whole_quadrangle(instance.polygon).flat]
        lines.append(",".join([*fields, f"{instance.score:.6f}"]))
    return "".join(f"{line}\r\n" for line in lines)


def _whole_quadrangle(polygon: Polygon) -> Polygon:
    rounded = np.rint(as_quadrangle(polygon))
    if signed_area(rounded) > 0 and shapely.Polygon(rounded).is_valid:
        return rounded
    # Rounding flattened a thin box, and the server would refuse the whole submission for it.
    (x0, y0), (x1, y1) = np.floor(polygon.min(axis=0)), np.floor(polygon.max(axis=0)) + 1
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])


def write_submission(path: Path, records: Iterable[ImageRecord]) -> None:
    """A flat zip of `res_<name>.txt` with confidences, one an image, as MLT's server takes."""
    with atomic_write(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for record in records:
            name = record.name.removeprefix("ts_").replace("/", "_")
            archive.writestr(f"res_{name}.txt", icdar_lines(record.instances))
