"""Telling the format of per-image text files from all of their lines together.

Most lines decide, so that a damaged one is then refused by the format's reader, with its place.
"""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from textdet.errors import TextdetError
from textdet.formats.readers.lines import CTW_TEXT_MARK
from textdet.formats.readers.polygon_rows import (
    MAX_TEXT_NUMBERS,
    counts_before_words,
    ends_near,
    have_confidences,
    last_even_place,
)
from textdet.formats.readers.rows import Row

_SCRIPTS = (
    *("Arabic", "Bangla", "Chinese", "Hindi", "Japanese", "Korean", "Latin"),
    *("Symbols", "Mixed", "None"),
)
_CTW_SLACK = 0.1
_NORMALISED = 1.5  # shares of the image, allowing for boxes that leave it


def detect_line_format(rows: Sequence[Row], *, results: bool, option: str) -> str:
    """`option` is how the user would name the format, for when the lines fit two."""

    def mostly(fits: Callable[[Row], bool]) -> bool:
        sample = rows[:: len(rows) // 1000 + 1]
        return 2 * sum(map(fits, sample)) > len(sample)

    if mostly(_is_turned_box):
        return "td500"
    _refuse_other_layouts(rows, option)
    if results and have_confidences(rows):
        counts = set(map(last_even_place, rows))
        return "icdar2013" if counts == {4} else "icdar2015" if counts == {8} else "polygons"
    for name, fits in (
        ("icdar2013", lambda row: len(row.numbers) in (4, 5)),
        ("ctw1500_v2", lambda row: row.take(len(row.numbers))[1].startswith(CTW_TEXT_MARK)),
        ("mlt", _has_script),
        ("ctw1500_v1", _is_box_with_offsets),
    ):
        if mostly(fits):
            return name
    longer = [row for row in rows if len(row.numbers) >= 10]
    if not longer:
        triangles = results and mostly(lambda row: len(row.numbers) in (6, 7))
        return "polygons" if triangles else "icdar2015"
    counts = counts_before_words(rows)
    if results and not counts:
        return "polygons"
    return _quadrangles_or_polygons(longer, counts, option)


def _refuse_other_layouts(rows: Sequence[Row], option: str) -> None:
    if not rows or any(len(row.numbers) < 5 for row in rows):
        return
    if all(abs(value) <= _NORMALISED for row in rows for value in row.numbers[1:]):
        raise TextdetError(f"{rows[0].place}: expected pixels, not shares of the image")
    if all(len(row.numbers) % 2 and 0 <= row.numbers[0] <= 1 < row.numbers[-1] for row in rows):
        raise TextdetError(
            f"{rows[0].place}: every line seems to start with a class or a confidence, which must "
            f"come after the points; if that number is an x, say so with {option} polygons"
        )


def _quadrangles_or_polygons(longer: Sequence[Row], counts: set[int], option: str) -> str:
    """Are the numbers past the eighth a transcription such as 12,34,56, or further points?"""
    most = max(len(row.numbers) for row in longer)
    if most > 8 + MAX_TEXT_NUMBERS or (most >= 12 and counts != {8}):
        return "polygons"
    if counts == {10} and len(longer) > 1:
        return "polygons"
    for row in longer:
        # Beside plain quadrangles, an odd count already shows a transcription.
        doubtful = counts != {8} or len(row.numbers) % 2 == 0
        if doubtful and ends_near(row, 8) and _is_simple_polygon(row):
            raise TextdetError(
                f"{row.place}: this is either a quadrangle whose text starts with numbers or a "
                f"polygon of more points; settle it with {option} icdar2015 or {option} polygons"
            )
    return "icdar2015"


def _is_simple_polygon(row: Row) -> bool:
    points = np.reshape(row.numbers[: len(row.numbers) // 2 * 2], (-1, 2))
    return bool(np.isfinite(points).all() and shapely.Polygon(points).is_valid)


def _is_turned_box(row: Row) -> bool:
    numbers = row.numbers
    if len(numbers) < 7 or numbers[1] not in (0, 1) or abs(numbers[6]) > 2 * np.pi:
        return False
    # Seven numbers are no polygon. TR400's text may add an eighth, but only its angle has decimals.
    fields = row.line.split(row.separator)
    return min(numbers[4:6]) > 1 and (
        len(numbers) == 7 or ("." in fields[6] and "." not in fields[0])
    )


def _has_script(row: Row) -> bool:
    if len(row.numbers) != 8:
        return False
    script, separator, _ = row.take(8)[1].partition(row.separator or " ")
    return bool(separator) and script.strip() in _SCRIPTS


def _is_box_with_offsets(row: Row) -> bool:
    if len(row.numbers) != 32 or row.worded:
        return False
    points = np.reshape(row.numbers, (-1, 2))
    size, offsets = points[1] - points[0], points[2:]
    gaps = np.abs([offsets.min(axis=0), offsets.max(axis=0) - size])
    return bool((gaps <= _CTW_SLACK * size + 1).all())
