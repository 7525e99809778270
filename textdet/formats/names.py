"""Naming images, and pairing labels, results and image files by those names."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import takewhile
from pathlib import PurePath, PurePosixPath

from textdet.formats.images import IMAGE_SUFFIXES

_LABEL_PREFIX = re.compile(r"^(poly_gt|gt|res)_", re.IGNORECASE)
_ANY_PREFIXES = re.compile(r"^((poly_gt|gt|res|ts)_)+")


def name_after_file(path: PurePosixPath) -> str:
    """The image that a per-image label or result file is about: `a/gt_1.txt` -> `a/1`."""
    return str(path.parent / (_LABEL_PREFIX.sub("", path.stem) or path.stem))


def short_names(paths: Sequence[str]) -> list[str]:
    """Drop the folders that all share, and each image extension that the name is unique without."""
    parts = [PurePosixPath(path.replace("\\", "/")).parts or ("",) for path in paths]
    levels = zip(*(each[:-1] for each in parts), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    names = ["/".join(each[shared:]) for each in parts]
    stems = list(map(_without_image_suffix, names))
    uses = Counter(stem for _, stem in set(zip(names, stems, strict=True)))
    return [stem if uses[stem] == 1 else name for name, stem in zip(names, stems, strict=True)]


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


def _loose_stem(name: str) -> str:
    """What official spellings share: `ts_img_1` has `res_img_1`, and `1001` has `0001001`."""
    stem = _without_image_suffix(name.rpartition("/")[2]).casefold()
    return _ANY_PREFIXES.sub("", stem).lstrip("0")


_KEYS: tuple[Callable[[str], Hashable], ...] = (
    str,
    lambda name: (*name.split("/")[:-1], _loose_stem(name)),
    lambda name: (*name.split("/")[:-2], _loose_stem(name)),  # labels/ beside images/
    _loose_stem,
)


def pair_names(first: Sequence[str], second: Sequence[str]) -> dict[int, int]:
    """Indices of `first` -> those of `second`. A looser spelling counts where it is unique."""
    pairs: dict[int, int] = {}
    for key in _KEYS:
        if len(pairs) == min(len(first), len(second)):
            break
        taken = set(pairs.values())
        ours, theirs = (_unique_keys(names, key) for names in (first, second))
        for shared, index in ours.items():
            if shared in theirs and index not in pairs and theirs[shared] not in taken:
                pairs[index] = theirs[shared]
    return pairs


def _unique_keys(names: Sequence[str], key: Callable[[str], Hashable]) -> dict[Hashable, int]:
    keys = list(map(key, names))
    uses = Counter(keys)
    return {each: index for index, each in enumerate(keys) if uses[each] == 1}


def some_of(names: Sequence[str], most: int = 3) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
