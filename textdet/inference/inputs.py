"""From the files, folders and patterns that a user names to pictures, one at a time."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, cast

import cv2

from textdet.errors import TextdetError
from textdet.formats.images import DRAWING_SUFFIX, IMAGE_SUFFIXES, Pixels, read_pages
from textdet.formats.names import natural_order
from textdet.formats.sources import files_below, is_wanted

VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg"})
# Photos that cannot be read are taken too, so that each is named and not passed over.
_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES | {".heic", ".heif", ".avif"}
_LEAST_SHARE_OF_FRAMES = 0.9  # containers only estimate their count


class InputFile(NamedTuple):
    path: Path
    name: str  # its path below the folder that all inputs share; no other input has it

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() in VIDEO_SUFFIXES

    @property
    def frames_folder(self) -> str:
        return f"{self.name}_frames"


class Picture(NamedTuple):
    name: str
    pixels: Pixels
    path: Path | None  # None for a frame or a page, which has no file of its own


def find_inputs(inputs: Sequence[str]) -> list[InputFile]:
    files: set[Path] = set()
    folders = []
    for given in inputs:
        folder, found = _expand(Path(os.path.abspath(given)))  # noqa: PTH100  (keeps links)
        if not found:
            raise TextdetError(f"{given} is no file, and holds or matches no image or video")
        folders.append(folder)
        files.update(found)
    paths = sorted(files, key=lambda path: natural_order(str(path)))
    return _named(paths, Path(os.path.commonpath(folders)))


def _expand(given: Path) -> tuple[Path, list[Path]]:
    """The folder that the input is about, and its files."""
    if given.is_file():
        return given.parent, [given]
    folder = next(filter(Path.is_dir, [given, *given.parents]))
    found = []
    for path in [folder] if folder == given else folder.glob(str(given.relative_to(folder))):
        if path.is_dir():
            found += files_below(path, _SUFFIXES)
        else:
            found.append(path)
    return folder, [
        path
        for path in found
        if is_wanted(path.relative_to(folder), _SUFFIXES) and not path.name.endswith(DRAWING_SUFFIX)
    ]


def _named(paths: Sequence[Path], root: Path) -> list[InputFile]:
    """A file loses its extension unless another needs the same name."""
    spellings = [(p.relative_to(root), p.relative_to(root).with_suffix("")) for p in paths]
    uses = Counter(str(each).casefold() for pair in spellings for each in pair)
    return [
        InputFile(path, (stem if uses[str(stem).casefold()] == 1 else full).as_posix())
        for path, (full, stem) in zip(paths, spellings, strict=True)
    ]


def read_pictures(file: InputFile, every: int = 1) -> Iterator[Picture]:
    """An image, a TIFF's pages, or every so many of a video's frames."""
    for number, pixels in _frames(file.path, every) if file.is_video else read_pages(file.path):
        if number is None:
            yield Picture(file.name, pixels, file.path)
        else:
            yield Picture(f"{file.frames_folder}/{number:06}", pixels, None)


def _frames(path: Path, every: int) -> Iterator[tuple[int, Pixels]]:
    video, number = cv2.VideoCapture(str(path)), 0
    try:
        while video.grab():
            if number % every == 0:
                yield number, cast(Pixels, cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB))
            number += 1
        stated = video.get(cv2.CAP_PROP_FRAME_COUNT)
    finally:
        video.release()
    if not number:
        raise TextdetError(f"{path}: cannot be read as a video")
    if number < _LEAST_SHARE_OF_FRAMES * stated:
        raise TextdetError(f"{path}: ends after {number} of the {stated:.0f} frames that it states")
