"""What a detection method gives textdet, and how textdet finds it."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any

import numpy as np
from detectron2.config import CfgNode

from textdet.errors import TextdetError
from textdet.training.cropping import Crop

ModelInput = dict[str, Any]
# From a training crop, the sample's own random generator and the step that it is for.
Mapper = Callable[[Crop, np.random.Generator, int], ModelInput]


@dataclass(frozen=True)
class Method:
    add_config: Callable[[CfgNode], None]
    build_mapper: Callable[[CfgNode], Mapper]
    output_kind: str  # a key of `textdet.inference.decoding.DECODERS`


_METHODS: dict[str, Method] = {}


def register_method(meta_architecture: str, method: Method) -> None:
    """Make configs whose `MODEL.META_ARCHITECTURE` has this name trainable."""
    _METHODS[meta_architecture] = method


def find_method(meta_architecture: str) -> Method:
    installed = entry_points(group="textdet.methods")
    if meta_architecture not in _METHODS:
        for entry_point in installed.select(name=meta_architecture):
            entry_point.load()
    if meta_architecture not in _METHODS:
        known = ", ".join(sorted({*_METHODS, *installed.names}))
        raise TextdetError(
            f"MODEL.META_ARCHITECTURE is {meta_architecture!r}; expected one of {known}"
        )
    return _METHODS[meta_architecture]
