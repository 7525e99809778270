"""Where a line's coordinates end, when polygons may have any number of points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textdet.formats.readers.rows import NUMBER, Row
from textdet.formats.readers.values import marks_ignored

MAX_TEXT_NUMBERS = 4  # 12,34,56,78 may be a transcription; a longer run of numbers is points


def last_even_place(row: Row) -> int:
    """Where a confidence would stand, with at most a class or a numeric word after it."""
    return (len(row.numbers) - 1) // 2 * 2


def have_confidences(rows: Sequence[Row]) -> bool:
    """Whether every line has a fraction straight after whole points."""
    values = []
    for row in rows:
        place = last_even_place(row)
        # Eight numbers are a quadrangle, even one that ends at the image's left edge.
        if place < 4 or len(row.numbers) == 8 or not 0 <= row.numbers[place] <= 1:
            return False
        values.append(row.numbers[place])
    return any(value % 1 for value in values)


def counts_before_words(rows: Sequence[Row]) -> set[int]:
    """How many coordinates the lines with a word have. Sets with no words still hold `###`."""
    return {
        len(row.numbers) // 2 * 2
        for row in rows
        if row.worded and len(row.numbers) >= 8 and not marks_ignored(row.line)
    }


def ends_near(row: Row, count: int) -> bool:
    """Whether the numbers after the first `count` could be further points of the same outline."""
    pairs = np.reshape(row.numbers[: len(row.numbers) // 2 * 2], (-1, 2)).clip(-1e9, 1e9)
    points, rest = np.split(pairs, [count // 2])
    margin = np.ptp(points, axis=0).max()
    return bool(((rest >= points.min(0) - margin) & (rest <= points.max(0) + margin)).all())


def _has_points_after_word(row: Row) -> bool:
    fields = row.line.split(row.separator)[len(row.numbers) + 1 :][: MAX_TEXT_NUMBERS + 1]
    return sum(bool(NUMBER.fullmatch(field.strip())) for field in fields) > MAX_TEXT_NUMBERS


@dataclass(frozen=True)
class PolygonLayout:
    confident: bool
    counts: set[int]  # see `counts_before_words`

    @classmethod
    def of(cls, rows: Sequence[Row], *, results: bool) -> "PolygonLayout":
        return cls(results and have_confidences(rows), counts_before_words(rows))

    def coordinates_in(self, row: Row) -> int:
        count = len(row.numbers)
        if self.confident:
            return last_even_place(row)
        if len(self.counts) == 1:
            (usual,) = self.counts
            if count < usual and row.worded and (count % 2 or count < 8):
                return usual  # a damaged line, which reading will refuse
            if 0 < count - usual <= MAX_TEXT_NUMBERS and count % 2:
                return usual
        if row.worded:
            # Where the points go on after the word, the word is a damaged coordinate.
            return max(count, 2) + 2 * _has_points_after_word(row)
        if self.counts and count >= 10 and count % 2 == 0 and not ends_near(row, count - 2):
            return count - 2  # a word such as 1,500
        return max(count // 2 * 2, 2)
