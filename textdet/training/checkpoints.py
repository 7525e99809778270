"""Saving and loading weights. Loading runs no code, and never skips a tensor silently."""

import io
import logging
import pickle
from pathlib import Path
from typing import Any

import torch
from detectron2.config import CfgNode
from torch import nn

from textdet.errors import TextdetError
from textdet.files import atomic_write

FORMAT_VERSION = 1

logger = logging.getLogger(__name__)


def save_checkpoint(path: Path, cfg: CfgNode, model: nn.Module, **extras: Any) -> None:
    content = {"format_version": FORMAT_VERSION, "config": cfg.dump(), "model": model.state_dict()}
    write_checkpoint(path, {**content, **extras})


def write_checkpoint(path: Path, content: dict[str, Any]) -> None:
    packed = io.BytesIO()  # given the file itself, torch hides a full disk behind its own error
    torch.save(content, packed)
    try:
        with atomic_write(path) as file:
            file.write(packed.getbuffer())
    except OSError as error:
        raise TextdetError(
            f"cannot save {path}: {error.strerror}; any earlier one is unharmed"
        ) from error


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, LookupError) as error:
        raise TextdetError(
            f"{path} is damaged, or holds more than tensors and plain values"
        ) from error
    if not isinstance(content, dict) or "model" not in content:
        raise TextdetError(
            f"{path} is no detector checkpoint; a backbone goes in MODEL.TIMM.WEIGHTS"
        )
    if content.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise TextdetError(f"{path} was written by a newer textdet; upgrade to open it")
    return content


def load_weights(model: nn.Module, path: Path, *, fine_tuning: bool = False) -> dict[str, Any]:
    """Load a checkpoint into the model and return all that it holds."""
    checkpoint = read_checkpoint(path)
    fit_weights(model, checkpoint["model"], path, fine_tuning=fine_tuning)
    return checkpoint


def fit_weights(
    model: nn.Module, stored: dict[str, torch.Tensor], path: Path, *, fine_tuning: bool = False
) -> None:
    """Put the tensors that were read from `path` into the model.

    Every tensor must fit, both ways. In fine-tuning only most of the backbone must, and the tensors
    that start fresh are listed.
    """
    wanted = model.state_dict()
    fitting = {k: v for k, v in stored.items() if k in wanted and v.shape == wanted[k].shape}
    fresh, unused = sorted(wanted.keys() - fitting), sorted(stored.keys() - fitting)
    if fine_tuning:
        backbone = [name in fitting for name in wanted if name.startswith("backbone.")]
        fits = sum(backbone) > len(backbone) / 2
    else:
        fits = not fresh and not unused
    if not fits:
        raise TextdetError(
            f"{path} is for another architecture than this config's: {len(fresh)} of the model's "
            f"tensors are missing from it and {len(unused)} of its own have no place, such as "
            f"{', '.join(fresh[:2] + unused[:2])}"
        )
    if fresh:
        logger.warning("Not in %s, so starting fresh: %s", path, ", ".join(fresh))
    model.load_state_dict(fitting, strict=False)
