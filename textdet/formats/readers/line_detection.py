"""Telling the format of per-image text files from all of their lines together.

Most lines decide, so that a damaged one is then refused by the format's reader, with its place.
"""

from collections.abc import Callable, Sequence

import numpy as np
import shapely

from textdet.errors import TextdetError
from textdet.formats.readers.lines import CTW_TEXT_MARK, counts_before_words
from textdet.formats.readers.rows import Row

_SCRIPTS = (
    *("Arabic", "Bangla", "Chinese", "Hindi", "Japanese", "Korean", "Latin"),
    *("Symbols", "Mixed", "None"),
)
_MAX_TEXT_NUMBERS = 4  # 12,34,56,78 may be a transcription; a longer run of numbers is points
_CTW_SLACK = 0.1


def detect_line_format(rows: Sequence[Row], *, results: bool, option: str) -> str:
    """`option` is how the user would name the format, for when the lines fit two."""

    def mostly(fits: Callable[[Row], bool]) -> bool:
        sample = rows[:: len(rows) // 1000 + 1]
        return 2 * sum(map(fits, sample)) > len(sample)

    for name, fits in (
        ("td500", _is_turned_box),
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


def _quadrangles_or_polygons(longer: Sequence[Row], counts: set[int], option: str) -> str:
    """Are the numbers past the eighth a transcription such as 12,34,56, or further points?"""
    most = max(len(row.numbers) for row in longer)
    if counts == {8} and most <= 8 + _MAX_TEXT_NUMBERS:
        return "icdar2015"
    if (most >= 12 and counts != {8}) or (counts == {10} and len(longer) > 1):
        return "polygons"
    if not any(map(_is_simple_polygon, longer)):
        return "icdar2015"
    row = next(filter(_is_simple_polygon, longer))
    raise TextdetError(
        f"{row.place}: this is either a quadrangle whose text starts with numbers or a polygon of "
        f"more points; settle it with {option} icdar2015 or {option} polygons"
    )


def _is_simple_polygon(row: Row) -> bool:
    points = np.reshape(row.numbers[: len(row.numbers) // 2 * 2], (-1, 2))
    return bool(np.isfinite(points).all() and shapely.Polygon(points).is_valid)


def _is_turned_box(row: Row) -> bool:
    numbers = row.numbers
    # Seven numbers are no polygon, but TR400's text may add an eighth.
    plausible = len(numbers) >= 7 and numbers[1] in (0, 1) and abs(numbers[6]) < 2 * np.pi
    return plausible and min(numbers[4:6]) > 1 and (row.separator is None or len(numbers) == 7)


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
