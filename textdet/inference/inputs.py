"""From the files, folders and patterns that a user names to pictures, one at a time."""

import glob
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple, cast

import cv2

from textdet.errors import TextdetError
from textdet.formats.images import IMAGE_SUFFIXES, Pixels, read_image
from textdet.formats.names import natural_order
from textdet.formats.sources import files_below

VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg"})
_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES


class InputFile(NamedTuple):
    path: Path
    name: str  # its path below the folder that all inputs share; no other input has it

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() in VIDEO_SUFFIXES


def find_inputs(inputs: Sequence[str], skipped_folder: Path) -> list[InputFile]:
    files: set[Path] = set()
    folders = []
    for given in inputs:
        found = []
        for path in _matches(given):
            folders.append(path if path.is_dir() else path.parent)
            found += files_below(path, _SUFFIXES) if path.is_dir() else [path]
        if not found:
            raise TextdetError(f"{given} is no file, and holds or matches no image or video")
        files.update(found)
    root, skipped = Path(os.path.commonpath(folders)), skipped_folder.resolve()
    if not root.resolve().is_relative_to(skipped):
        files = {path for path in files if not path.resolve().is_relative_to(skipped)}
    return _named(sorted(files, key=lambda path: natural_order(str(path))), root)


def _matches(given: str) -> list[Path]:
    whole = os.path.abspath(given)  # noqa: PTH100  (pathlib's keeps `..`, or follows links)
    if Path(whole).exists():
        return [Path(whole)]
    matches = (Path(os.path.abspath(each)) for each in glob.glob(given, recursive=True))  # noqa: PTH100, PTH207
    return [path for path in matches if path.is_dir() or path.suffix.lower() in _SUFFIXES]


def _named(paths: Sequence[Path], root: Path) -> list[InputFile]:
    """An image loses its extension unless another needs the same name."""
    spellings = [(p.relative_to(root), p.relative_to(root).with_suffix("")) for p in paths]
    uses = Counter(str(each).casefold() for pair in spellings for each in pair)
    return [
        InputFile(
            path,
            (
                stem
                if uses[str(stem).casefold()] == 1 and path.suffix.lower() not in VIDEO_SUFFIXES
                else full
            ).as_posix(),
        )
        for path, (full, stem) in zip(paths, spellings, strict=True)
    ]


def read_pictures(file: InputFile, every: int = 1) -> Iterator[tuple[str, Pixels]]:
    """An image with its name, or every so many of a video's frames, named by their numbers."""
    if not file.is_video:
        yield file.name, read_image(file.path)
        return
    video = cv2.VideoCapture(str(file.path))
    try:
        for number in count():
            if not video.grab():
                break
            if number % every == 0:
                frame = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)
                yield f"{file.name}/{number:06}", cast(Pixels, frame)
        if not number:
            raise TextdetError(f"{file.path}: cannot be read as a video")
    finally:
        video.release()
