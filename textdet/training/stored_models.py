"""A trained model, from its checkpoint alone."""

from pathlib import Path
from typing import NamedTuple

from detectron2.config import CfgNode
from torch import nn

from textdet.errors import TextdetError
from textdet.training.checkpoints import fit_weights, read_checkpoint
from textdet.training.config import stored_config
from textdet.training.devices import build_model


class StoredModel(NamedTuple):
    cfg: CfgNode
    model: nn.Module
    score_threshold: float | None  # a run chooses it at its end
    curved_data: bool


def load_stored_model(path: Path, device: str) -> StoredModel:
    checkpoint = read_checkpoint(path)
    if "config" not in checkpoint:
        raise TextdetError(f"{path} holds no config, so textdet did not write it")
    cfg = stored_config(checkpoint["config"], str(path), ["MODEL.DEVICE", device])
    model = build_model(cfg).eval()
    fit_weights(model, checkpoint["model"], path)
    # Where the file does not say, outlines are the safe choice: they fit straight text too.
    return StoredModel(
        cfg, model, checkpoint.get("score_threshold"), checkpoint.get("curved_data", True)
    )
