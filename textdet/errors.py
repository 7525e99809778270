"""The one exception that commands show without a traceback."""

from importlib.util import find_spec


class TextdetError(Exception):
    """Something the user can put right; the message says what and how."""


def require_detectron2(work: str) -> None:
    if find_spec("detectron2") is None:
        raise TextdetError(f"{work} needs detectron2: run `make env` in a checkout of textdet")
