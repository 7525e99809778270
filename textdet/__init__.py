"""Scene text detection on detectron2."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from textdet.inference.detector import Detector

__all__ = ["Detector"]


def __getattr__(name: str) -> object:
    """On first use, so that the commands' `--help` imports nothing heavy."""
    if name != "Detector":
        raise AttributeError(f"module 'textdet' has no attribute {name!r}")
    from textdet.inference.detector import Detector

    return Detector
