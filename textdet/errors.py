"""The exceptions that commands show without a traceback."""

from importlib.util import find_spec


class TextdetError(Exception):
    """Something the user can put right; the message says what and how."""


class Interrupted(TextdetError):
    """Ctrl-C or SIGTERM ended the work early."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.exit_status = 128 + signal_number


def require_detectron2(work: str) -> None:
    if find_spec("detectron2") is None:
        raise TextdetError(f"{work} needs detectron2: run `make env` in a checkout of textdet")
