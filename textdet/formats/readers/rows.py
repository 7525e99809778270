"""Splitting a line of a per-image text file into its leading numbers and the rest."""

import re
from dataclasses import dataclass

from textdet.errors import TextdetError
from textdet.limits import MAX_LINE_LENGTH, MAX_POINTS

# "000" is the tail of a transcription such as 1,000, never a coordinate.
_NUMBER = r"[-+]?(?:(?:0|[1-9][0-9]*+)(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
NUMBER = re.compile(_NUMBER)
_QUOTED_NUMBER = re.compile(rf'"({_NUMBER})"(?=[,;\t])')
_FIRST_SEPARATOR = re.compile(r"[^,;\s]*+\s*+([,;]?)")
_LEADING_NUMBERS = {
    ",": re.compile(rf"(?:{_NUMBER}\s*+(?:,\s*+|$))*+"),
    ";": re.compile(rf"(?:{_NUMBER}\s*+(?:;\s*+|$))*+"),
    None: re.compile(rf"(?:{_NUMBER}(?:\s++|$))*+"),
}


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    line: str
    separator: str | None  # None for spaces and tabs
    numbers: list[float]
    worded: bool  # something other than a number follows

    @classmethod
    def split(cls, place: str, line: str) -> "Row":
        if len(line) > MAX_LINE_LENGTH:
            raise TextdetError(f"{place}: too long for a polygon of at most {MAX_POINTS:,} points")
        if line.startswith('"'):
            line = _QUOTED_NUMBER.sub(r"\1", line)
        separator = _FIRST_SEPARATOR.match(line)[1] or None  # type: ignore[index]
        leading = _LEADING_NUMBERS[separator].match(line)[0]  # type: ignore[index]
        numbers = [float(field) for field in map(str.strip, leading.split(separator)) if field]
        # Spreadsheets pad short rows with separators.
        return cls(place, line, separator, numbers, bool(line[len(leading) :].strip(",; \t")))

    def take(self, count: int) -> tuple[list[float], str]:
        """The first `count` numbers and the text after them, which may itself look like numbers."""
        if len(self.numbers) < count:
            raise ValueError(f"found {len(self.numbers)} numbers in {self.line[:80]!r}")
        text = "".join(self.line.split(self.separator, count)[count:]).strip()
        bare = text.rstrip(",; \t")
        if len(bare) > 1 and bare[0] == bare[-1] == '"':
            text = re.sub(r'\\"|""', '"', bare[1:-1])
        return self.numbers[:count], bare if bare.endswith("###") else text
