"""Per-image text files with one instance a line, as most benchmarks and detectors write them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from textdet.errors import TextdetError
from textdet.formats.readers.polygon_rows import PolygonLayout
from textdet.formats.readers.rows import NUMBER, Row
from textdet.formats.readers.values import box_corners, make_instance, turned_corners
from textdet.formats.records import ImageRecord, TextInstance
from textdet.formats.sources import expecting

CTW_TEXT_MARK = "####"


def _read_box(row: Row) -> TextInstance:
    (x0, y0, x1, y1), text = row.take(4)
    if x1 < x0 or y1 < y0:
        raise ValueError("the box ends before it starts")
    if len(row.numbers) >= 8:
        raise ValueError(f"found {len(row.numbers)} numbers")
    return make_instance(row.place, box_corners(x0, y0, x1, y1), text)


def _read_quadrangle(row: Row) -> TextInstance:
    return make_instance(row.place, *row.take(8))


def _read_mlt(row: Row) -> TextInstance:
    points, rest = row.take(8)
    script, separator, text = rest.partition(row.separator or " ")
    if not separator:
        raise ValueError(f"found only {rest!r} after the numbers")
    return make_instance(row.place, points, text, script=script.strip())


def _read_ctw_offsets(row: Row) -> TextInstance:
    numbers, text = row.take(32)
    return make_instance(row.place, np.reshape(numbers[4:], (-1, 2)) + numbers[:2], text)


def _read_ctw_marked(row: Row) -> TextInstance:
    points, text = row.take(len(row.numbers))
    if not text.startswith(CTW_TEXT_MARK):
        raise ValueError(f"found {text[:40]!r} after the numbers")
    return make_instance(row.place, points, text.removeprefix(CTW_TEXT_MARK))


def _read_turned_box(row: Row) -> TextInstance:
    (_, difficult, *box), text = row.take(7)
    return make_instance(row.place, turned_corners(*box), text, ignored=difficult)


def _read_polygon(row: Row, *, layout: PolygonLayout, swapped: bool) -> TextInstance:
    instance = make_instance(row.place, *row.take(layout.coordinates_in(row)))
    return replace(instance, polygon=instance.polygon[:, ::-1]) if swapped else instance


_READERS: dict[str, tuple[Callable[[Row], TextInstance], str]] = {
    "icdar2013": (_read_box, "xmin, ymin, xmax, ymax, then any text"),
    "icdar2015": (_read_quadrangle, "8 numbers (x1,y1,...,x4,y4), then any text"),
    "mlt": (_read_mlt, "8 numbers, a script and a text"),
    "ctw1500_v1": (_read_ctw_offsets, "32 numbers: a box, then 14 offsets from its top left"),
    "ctw1500_v2": (_read_ctw_marked, f"pairs of x,y, then {CTW_TEXT_MARK} and a text"),
    "td500": (_read_turned_box, "index, difficult (0 or 1), x, y, width, height and angle"),
}


def read_lines(
    files: Mapping[str, Sequence[Row]], label_format: str, *, results: bool
) -> list[ImageRecord]:
    """The rows of each image name -> records. In results, a number after the points is a score."""
    rows = [row for each in files.values() for row in each]
    if label_format in _READERS:
        read, expected = _READERS[label_format]
    else:
        layout = PolygonLayout.of(rows, results=results)
        read = partial(_read_polygon, layout=layout, swapped=label_format == "polygons_yx")
        expected = "pairs of coordinates, then any text"
    instances = []
    for row in rows:
        with expecting(row.place, expected):
            instances.append(read(row))
    remaining = iter(_with_confidences(instances) if results else instances)
    return [ImageRecord(name, [next(remaining) for _ in each]) for name, each in files.items()]


def _with_confidences(instances: list[TextInstance]) -> list[TextInstance]:
    fields = [(*each.text.replace(",", " ").replace(";", " ").split(), "")[0] for each in instances]
    numeric = [NUMBER.fullmatch(field) is not None for field in fields]
    if all(numeric):
        return [replace(each, score=float(f)) for each, f in zip(instances, fields, strict=True)]
    if sum(numeric) == sum(map(bool, fields)) > 0:
        rare = instances[numeric.index(sum(numeric) < len(numeric) / 2)]
        raise TextdetError(f"{rare.place}: expected a confidence on every line or on none")
    return instances
