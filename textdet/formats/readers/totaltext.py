"""Total-Text's labels: the text files, and the MATLAB ones."""

import faulthandler
import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from textdet.errors import TextdetError
from textdet.formats.names import name_after_file
from textdet.formats.readers.values import make_instance
from textdet.formats.records import ImageRecord, TextInstance
from textdet.formats.sources import LabelFile, expecting

RECORD_START = re.compile(r"x\s*:\s*\[")
_RECORD = re.compile(
    r"x\s*:\s*\[+([^]]*)\]+\s*,\s*y\s*:\s*\[+([^]]*)\]+\s*,"
    r"\s*ornt\s*:\s*\[([^]]*)\]\s*,\s*transcriptions\s*:\s*\[(.*)\]"
)
_QUOTED = re.compile(r"""^\s*u?(['"])(.*)\1\s*$""")
_IGNORED_ORIENTATION = "#"


def read_text_file(file: LabelFile) -> list[ImageRecord]:
    entries: list[list[str]] = []
    for place, line in file.lines():
        if RECORD_START.match(line) or not entries:
            entries.append([place])
        entries[-1].append(line)
    instances = []
    for place, *lines in entries:
        with expecting(place, "x: [[...]], y: [[...]], ornt: [...], transcriptions: [...]"):
            if not (fields := _RECORD.fullmatch(" ".join(lines))):
                raise ValueError(f"found {lines[0][:80]!r}")
            xs, ys = (fields[index].replace(",", " ").split() for index in (1, 2))
            orientation, text = (_QUOTED.sub(r"\2", fields[index]) for index in (3, 4))
            instances.append(_instance(place, xs, ys, text, orientation))
    return [ImageRecord(name_after_file(file.path), instances)]


def read_mat_files(files: Sequence[LabelFile]) -> list[ImageRecord]:
    # Slow to import, and only these files need them.
    from concurrent.futures import ProcessPoolExecutor

    from scipy.io import loadmat

    records = []
    # Some damage crashes SciPy's reader, and the process with it.
    with ProcessPoolExecutor(1, initializer=faulthandler.disable) as apart:
        for file in files:
            try:
                content = apart.submit(loadmat, io.BytesIO(file.content)).result()
            except Exception as error:  # SciPy has no one exception for a damaged file
                raise TextdetError(
                    f"{file.shown}: cannot be read as a MATLAB file: {error}"
                ) from error
            records.append(_mat_record(file, content))
    return records


def _mat_record(file: LabelFile, content: Any) -> ImageRecord:
    with expecting(file.shown, "a table named polygt"):
        rows = list(content["gt" if "gt" in content else "polygt"])
    instances = []
    for number, row in enumerate(rows, 1):
        place = f"{file.shown}, row {number}"
        with expecting(place, "x:, the xs, y:, the ys, a text and an orientation"):
            _, xs, _, ys, *words = (np.ravel(cell).tolist() for cell in row)
            text, orientation = ("".join(map(str, word)) for word in words)
            instances.append(_instance(place, xs, ys, text, orientation))
    return ImageRecord(name_after_file(file.path), instances)


def _instance(
    place: str, xs: list[str], ys: list[str], text: str, orientation: str
) -> TextInstance:
    if len(xs) != len(ys):
        raise ValueError(f"found {len(xs)} xs and {len(ys)} ys")
    points = [[float(x), float(y)] for x, y in zip(xs, ys, strict=True)]
    return make_instance(place, points, text, ignored=orientation.strip() == _IGNORED_ORIENTATION)
