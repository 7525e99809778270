"""Naming images, and pairing labels, results and image files by those names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePath, PurePosixPath

from textdet.formats.images import IMAGE_SUFFIXES
from textdet.formats.records import ImageRecord

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_LABEL_PREFIX = re.compile(r"^(poly_gt|gt|res)_", re.IGNORECASE)
_ANY_PREFIXES = re.compile(r"^((poly_gt|gt|res|ts)_)+")


def name_after_file(path: PurePosixPath) -> str:
    """The image that a per-image label or result file is about: `a/gt_1.txt` -> `a/1`."""
    return str(path.parent / (_LABEL_PREFIX.sub("", path.stem) or path.stem))


def with_short_names(records: Sequence[ImageRecord]) -> list[ImageRecord]:
    """Records named by paths -> the same in name order, without the folders that all share, and
    without each image extension that the name is unique without."""
    parts = [PurePosixPath(each.name.replace("\\", "/")).parts or ("",) for each in records]
    levels = zip(*(each[:-1] for each in parts), strict=False)
    shared = [same[0] for same in takewhile(lambda folders: len(set(folders)) == 1, levels)]
    prefix = "".join(f"{folder}/" for folder in shared)
    names = ["/".join(each[len(shared) :]) for each in parts]
    stems = list(map(_without_image_suffix, names))
    uses = Counter(stem for _, stem in set(zip(names, stems, strict=True)))
    renamed = (
        replace(record, name=stem if uses[stem] == 1 else name, shared_folders=prefix)
        for record, name, stem in zip(records, names, stems, strict=True)
    )
    return sorted(renamed, key=lambda record: natural_order(record.name))


def _without_image_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem if stem and (dot + suffix).lower() in IMAGE_SUFFIXES else name


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts `img_2` before `img_10`."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(part.lstrip("0")) if index % 2 else 0, part) for index, part in enumerate(parts)]


def safe_path(name: str) -> PurePath:
    """Where to write about an image: names come from users' files, and may hold `..` or a root."""
    return PurePath(*(re.sub(r"^\.*$|:", "_", part) for part in re.split(r"[/\\]", name)))


def _loose(stem: str) -> str:
    """What official spellings share: `ts_img_1` has `res_img_1`, and `1001` has `0001001`."""
    return _ANY_PREFIXES.sub("", _without_image_suffix(stem).casefold()).lstrip("0")


def pair_names(first: Sequence[str], second: Sequence[str]) -> dict[int, int]:
    """Indices of `first` -> those of `second`, for names with their folders.

    A folder that only one side has, such as `labels`, says nothing. One that both have must agree,
    and so must splits: `val/1` is never `train/1`.
    """
    ours, theirs = ([_folders_and_stem(name) for name in names] for names in (first, second))
    folders = [set().union(*(each for each, _ in side)) for side in (ours, theirs)]
    telling = folders[0] & folders[1]
    if all(side & set(_SPLITS.values()) for side in folders):
        telling |= set(_SPLITS.values())
    pairs: dict[int, int] = {}
    for spelling in str, _loose:
        taken = set(pairs.values())
        our_keys, their_keys = (
            _unique([(each & telling, spelling(stem)) for each, stem in side])
            for side in (ours, theirs)
        )
        for key, index in our_keys.items():
            if key in their_keys and index not in pairs and their_keys[key] not in taken:
                pairs[index] = their_keys[key]
    return pairs


def _folders_and_stem(name: str) -> tuple[frozenset[str], str]:
    # macOS stores accents apart from their letters.
    *folders, stem = unicodedata.normalize("NFC", name).split("/")
    return frozenset(_SPLITS.get(folder.casefold(), folder) for folder in folders), stem


def _unique(keys: Sequence[Hashable]) -> dict[Hashable, int]:
    uses = Counter(keys)
    return {each: index for index, each in enumerate(keys) if uses[each] == 1}


def some_of(names: Sequence[str], most: int = 3) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
