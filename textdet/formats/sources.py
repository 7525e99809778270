"""The label files in a folder, a zip or a single file, and where in them a fault lies."""

import json
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from textdet.errors import TextdetError
from textdet.limits import MAX_UNPACKED_BYTES

LABEL_SUFFIXES = frozenset({".txt", ".gt", ".json", ".xml", ".mat"})
# Text files that people and labelling tools leave beside labels.
_NOTES = frozenset({"readme", "license", "licence", "notes", "classes", "filestate", "rec_gt"})
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class LabelFile:
    path: PurePosixPath  # inside its folder or zip
    shown: str  # how messages name it
    content: bytes

    def lines(self) -> list[tuple[str, str]]:
        """The place and text of each line that is not blank."""
        # str.splitlines would also break at separators that a transcription may hold.
        lines = self.text().replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return [
            (f"{self.shown}:{number}", line.strip())
            for number, line in enumerate(lines, 1)
            if line.strip().strip(",;")  # a spreadsheet's blank rows keep their separators
        ]

    def text(self) -> str:
        try:
            return self.content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.content.count(b"\n", 0, error.start) + 1
            raise TextdetError(f"{self.shown}:{line}: not UTF-8 text; save it as UTF-8") from error

    def json(self) -> Any:
        try:
            return json.loads(self.text())
        except json.JSONDecodeError as error:
            raise TextdetError(f"{self.shown}:{error.lineno}: not JSON: {error.msg}") from error
        except (RecursionError, ValueError) as error:
            raise TextdetError(f"{self.shown}: not readable JSON: {error}") from error


@contextmanager
def expecting(place: str, expected: str) -> Iterator[None]:
    """Turn whatever a malformed entry makes a reader raise into a message that points at it."""
    try:
        yield
    except _MALFORMED as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise TextdetError(f"{place}: expected {expected}; {cause}") from error


def is_wanted(path: PurePath, suffixes: Collection[str]) -> bool:
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in path.parts)
    note = path.suffix.lower() == ".txt" and path.stem.lower() in _NOTES
    return path.suffix.lower() in suffixes and not hidden and not note


def files_below(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Visible files at any depth. Links are followed, since datasets are often linked in."""
    found: list[Path] = []
    visited = {folder.resolve()}
    for parent, folders, names in folder.walk(follow_symlinks=True):
        targets = {(parent / name).resolve(): name for name in sorted(folders, reverse=True)}
        folders[:] = [
            name
            for target, name in targets.items()
            if target not in visited and not name.startswith((".", "__MACOSX"))
        ]
        visited.update(targets)
        found += (parent / name for name in names if is_wanted(PurePath(name), suffixes))
    return sorted(found)


def label_files(sources: Iterable[Path]) -> Iterator[LabelFile]:
    """One file at a time, since LabelMe's each hold a whole image."""
    for source in sources:
        if source.is_dir():
            for path in files_below(source, LABEL_SUFFIXES):
                inside = PurePosixPath(path.relative_to(source).as_posix())
                yield LabelFile(inside, str(path), path.read_bytes())
        elif not source.exists():
            raise TextdetError(f"{source} does not exist")
        elif source.suffix.lower() == ".zip":
            yield from _zipped_files(source)
        elif source.suffix.lower() not in (*LABEL_SUFFIXES, "", ".csv"):
            kinds = ", ".join(sorted(LABEL_SUFFIXES))
            raise TextdetError(
                f"{source}: expected a folder, a .zip, or a file that ends in {kinds}"
            )
        else:
            yield LabelFile(PurePosixPath(source.name), str(source), source.read_bytes())


def _zipped_files(source: Path) -> Iterator[LabelFile]:
    try:
        with zipfile.ZipFile(source, metadata_encoding="utf-8") as archive:
            members = {PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist()}
            wanted = sorted(path for path in members if is_wanted(path, LABEL_SUFFIXES))
            if sum(members[path].file_size for path in wanted) > MAX_UNPACKED_BYTES:
                raise TextdetError(
                    f"{source} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB of labels"
                )
            for path in wanted:
                yield LabelFile(path, f"{source}/{path}", archive.read(members[path]))
    # zipfile raises RuntimeError for passwords and unknown compression.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise TextdetError(f"{source}: cannot be read as a zip: {error}") from error
    except UnicodeDecodeError as error:
        raise TextdetError(f"{source}: its files' names are not UTF-8; unzip it first") from error
