"""A run's log: on stderr and in `OUTPUT_DIR/log.txt`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from detectron2.utils import comm

_LOGGERS = ("textdet", "detectron2")


def _is_news(record: logging.LogRecord) -> bool:
    # detectron2's loop logs a traceback for every exception, and then raises it to us as well.
    return not record.exc_info


@contextmanager
def run_log(folder: Path) -> Iterator[None]:
    handlers: list[logging.Handler] = [logging.NullHandler()]
    if comm.is_main_process():
        folder.mkdir(parents=True, exist_ok=True)
        handlers = [
            logging.StreamHandler(),
            logging.FileHandler(folder / "log.txt", encoding="utf-8"),
        ]
    # iopath's telemetry prints a traceback on opening a file.
    logging.getLogger("iopath").setLevel(logging.CRITICAL)
    # timm warns that the ImageNet classifier is left out.
    logging.getLogger("timm.models._builder").setLevel(logging.ERROR)
    loggers = [logging.getLogger(name) for name in _LOGGERS]
    for handler in handlers:
        handler.setFormatter(logging.Formatter("[%(asctime)s] %(message)s", "%H:%M:%S"))
        handler.addFilter(_is_news)
        for logger in loggers:
            logger.setLevel(logging.INFO)
            logger.addHandler(handler)
    try:
        yield
    finally:
        for handler in handlers:
            for logger in loggers:
                logger.removeHandler(handler)
            handler.close()
