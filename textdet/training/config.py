"""Loading a config file and command-line overrides."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import IO, Any

import yaml
from detectron2.config import CfgNode, get_cfg

import textdet
from textdet.choices import check_choice
from textdet.errors import TextdetError
from textdet.training.defaults import add_textdet_config
from textdet.training.methods import find_method
from textdet.training.solver import OPTIMIZERS, SCHEDULES

_PACKAGE = Path(textdet.__file__).parent
# A wheel holds the configs inside the package; a checkout has them beside it.
_BUNDLED = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
_CHOICES = {
    "SOLVER.OPTIMIZER": OPTIMIZERS,
    "SOLVER.LR_SCHEDULER_NAME": SCHEDULES,
    "INPUT.CROP.TYPE": ("window", "stretch"),
    "INPUT.FORMAT": ("RGB",),
    "TEST.DECODING.SHAPE": ("auto", "quadrangle", "curved"),
}
_YAML_FLAGS = {"true": "True", "false": "False"}  # yacs reads overrides as Python, files as YAML

logger = logging.getLogger(__name__)


class LocalConfigFile(CfgNode):
    """Follows `_BASE_` without iopath, which would fetch URLs and print telemetry errors."""

    @classmethod
    def _open_cfg(cls, filename: str) -> IO[bytes]:
        return Path(filename).open("rb")


def load_config(config_file: str | Path, overrides: Sequence[str] = ()) -> CfgNode:
    """Read a file, or a bundled config such as `core_text/quick.yaml`, then `KEY VALUE` pairs."""
    path = Path(config_file)
    if not path.exists() and (_BUNDLED / path).is_file():
        path = _BUNDLED / path
    read = partial(LocalConfigFile.load_yaml_with_base, str(path), allow_unsafe=False)
    return _build(read, str(config_file), overrides)


def stored_config(text: str, source: str, overrides: Sequence[str]) -> CfgNode:
    """The config that a checkpoint holds. Keys that came later take their defaults."""
    return _build(partial(yaml.safe_load, text), f"in {source}", overrides)


def fixed_threshold(cfg: CfgNode) -> float | None:
    return cfg.TEST.SCORE_THRESHOLD if cfg.TEST.SCORE_THRESHOLD >= 0 else None


def _build(read: Callable[[], dict[str, Any]], shown: str, overrides: Sequence[str]) -> CfgNode:
    if len(overrides) % 2:
        raise TextdetError(f"overrides come in KEY VALUE pairs; got {' '.join(overrides)}")
    cfg = get_cfg()
    add_textdet_config(cfg)
    # yacs reports unknown keys and wrong types with any of these exceptions.
    try:
        recipe = read()
        find_method(recipe.get("MODEL", {}).get("META_ARCHITECTURE", "")).add_config(cfg)
        cfg.merge_from_other_cfg(CfgNode(recipe))
        recipe_batch, recipe_rate = cfg.SOLVER.IMS_PER_BATCH, cfg.SOLVER.BASE_LR
        cfg.merge_from_list([_YAML_FLAGS.get(each, each) for each in overrides])
    except (OSError, yaml.YAMLError, KeyError, ValueError, TypeError, AssertionError) as error:
        raise TextdetError(f"cannot load the config {shown}: {error}") from error
    _check(cfg)
    if recipe_batch != cfg.SOLVER.IMS_PER_BATCH and recipe_rate == cfg.SOLVER.BASE_LR:
        logger.warning(
            "The batch is %d and the recipe's is %d; SOLVER.BASE_LR and the steps were not scaled",
            cfg.SOLVER.IMS_PER_BATCH,
            recipe_batch,
        )
    cfg.freeze()
    return cfg


def _check(cfg: CfgNode) -> None:
    for key, allowed in _CHOICES.items():
        check_choice(key, attrgetter(key)(cfg), allowed)
    for key in (
        "SOLVER.IMS_PER_BATCH",
        "SOLVER.ACCUMULATION_STEPS",
        "DATALOADER.CROPS_PER_IMAGE",
        "INPUT.CROP.SIZE",
        "INPUT.MAX_SIZE_TEST",
    ):
        if attrgetter(key)(cfg) < 1:
            raise TextdetError(f"{key} must be at least 1")
    if len(cfg.INPUT.MOSAIC) != 2 or not all(
        1 <= n <= cfg.INPUT.CROP.SIZE / 8 for n in cfg.INPUT.MOSAIC
    ):
        raise TextdetError("INPUT.MOSAIC must be columns and rows, from 1 to INPUT.CROP.SIZE / 8")
    method = cfg.MODEL.META_ARCHITECTURE
    if cfg.TEST.DECODING.JOIN and find_method(method).output_kind != "box_masks":
        raise TextdetError(f"TEST.DECODING.JOIN joins masks, and {method} gives none")
