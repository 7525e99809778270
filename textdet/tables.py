"""Small tables of figures, for the terminal and the report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tabulate import tabulate


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def cells(self) -> list[list[str]]:
        return [list(_formatted(row)) for row in self.rows]

    def __str__(self) -> str:
        alignment = ["left", *["right"] * (len(self.header) - 1)] if self.rows else None
        body = tabulate(self.cells(), self.header, disable_numparse=True, colalign=alignment)
        return f"{self.title}\n{body}"


def _formatted(row: Iterable[object]) -> Iterable[str]:
    for value in row:
        yield f"{value:.4f}" if isinstance(value, float) else "-" if value is None else str(value)
