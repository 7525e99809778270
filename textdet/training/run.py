"""One run of `train_net.py`: train or load a model, choose its threshold, and test it."""

import logging
import re
from itertools import count
from pathlib import Path

from detectron2.config import CfgNode
from detectron2.utils import comm
from detectron2.utils.env import seed_all_rng
from torch import nn

from textdet.bundled import find_model
from textdet.errors import TextdetError
from textdet.files import write_text
from textdet.formats.labels import has_curves
from textdet.scoring.summary import Metrics
from textdet.training import evaluator
from textdet.training.backbones import TimmBackbone
from textdet.training.checkpoints import load_weights
from textdet.training.config import fixed_threshold
from textdet.training.datasets import load_named, load_training_data
from textdet.training.devices import build_model, choose_device, choose_precision
from textdet.training.divergence import explain_divergence
from textdet.training.hooks import build_hooks
from textdet.training.interruption import deferred_signals
from textdet.training.saving import BEST_MODEL, FINAL_MODEL, LAST_CHECKPOINT, Saver
from textdet.training.trainer import Trainer

logger = logging.getLogger(__name__)


def run(cfg: CfgNode, *, eval_only: bool = False, resume: bool = False) -> dict[str, Metrics]:
    """Returns the metrics of each of `DATASETS.TEST`."""
    folder = Path(cfg.OUTPUT_DIR)
    if eval_only and not cfg.MODEL.WEIGHTS:
        raise TextdetError(f"--eval-only needs a model: add MODEL.WEIGHTS {folder / FINAL_MODEL}")
    if not (eval_only or resume) and any(
        (folder / f).exists() for f in (LAST_CHECKPOINT, BEST_MODEL, FINAL_MODEL)
    ):
        raise TextdetError(f"{folder} holds another run: add --resume, or set another OUTPUT_DIR")
    resuming = resume and not eval_only and (folder / LAST_CHECKPOINT).exists()
    if resume and not (eval_only or resuming) and (folder / FINAL_MODEL).exists():
        raise TextdetError(
            f"{folder} holds a finished model and no checkpoint; set another OUTPUT_DIR"
        )
    if cfg.MODEL.WEIGHTS and not resuming:
        _check_weights(cfg.MODEL.WEIGHTS)
    # Before any training, so that a missing test set does not surface hours later.
    tests = {name: load_named(cfg, name, needs_labels=False) for name in cfg.DATASETS.TEST}
    seed_all_rng(cfg.SEED)
    model = build_model(cfg)
    logger.info("Running on %s in %s", choose_device(cfg), choose_precision(cfg))
    threshold = _load(cfg, model) if eval_only else _train(cfg, model, resuming=resuming)
    results = {}
    for name, dataset in tests.items():
        target = folder / "test" / _folder_name(name)
        if eval_only and comm.is_main_process():
            _set_aside(target)
        results[name] = evaluator.test(cfg, model, name, dataset, threshold, target)
    return results


def _check_weights(name: str) -> None:
    try:
        find_model(name)
    except TextdetError as error:
        raise TextdetError(
            f'MODEL.WEIGHTS: {error}. Train that model first, or give "" to train from the '
            "backbone's weights"
        ) from error


def _folder_name(dataset_name: str) -> str:
    return re.sub(r"[^\w-]+", "_", dataset_name).strip("_") or "dataset"


def _set_aside(results: Path) -> None:
    """Trying another model or setting must not cost a run its own results."""
    if results.exists():
        names = (results.with_name(f"{results.name}.{number}") for number in count(1))
        moved = results.rename(next(name for name in names if not name.exists()))
        logger.info("The earlier results are now in %s", moved)


def _load(cfg: CfgNode, model: nn.Module) -> float:
    """Load `MODEL.WEIGHTS`, and return the score threshold to test it at."""
    checkpoint = load_weights(model, find_model(cfg.MODEL.WEIGHTS))
    if (fixed := fixed_threshold(cfg)) is not None:
        return fixed
    if cfg.DATASETS.VAL:
        validation = [load_named(cfg, name) for name in cfg.DATASETS.VAL]
        return evaluator.validate(cfg, model, validation)["score_threshold"]
    if "score_threshold" not in checkpoint:
        raise TextdetError(
            f"{cfg.MODEL.WEIGHTS} has no threshold: set DATASETS.VAL or TEST.SCORE_THRESHOLD"
        )
    return checkpoint["score_threshold"]


def _train(cfg: CfgNode, model: nn.Module, *, resuming: bool) -> float:
    """Train to the end, save the final model, and return its score threshold."""
    folder = Path(cfg.OUTPUT_DIR)
    records, validation = load_training_data(cfg)
    state = None
    if resuming:
        state = load_weights(model, folder / LAST_CHECKPOINT)["trainer"]
        logger.info("Resuming at step %d from %s", state["steps_done"], folder / LAST_CHECKPOINT)
    else:
        _load_starting_weights(cfg, model)
    trainer = Trainer(cfg, model, records)
    if state:
        trainer.load_state_dict(state)
    if comm.is_main_process():
        write_text(folder / "config.yaml", cfg.dump())
    saver = Saver(trainer, curved_data=validation[0].curved if validation else has_curves(records))
    try:
        with deferred_signals() as signals:
            trainer.register_hooks(build_hooks(trainer, saver, validation, signals))
            trainer.run()
    except FloatingPointError as error:
        raise TextdetError(explain_divergence(error, trainer, saver)) from error
    threshold = cfg.TEST.SCORE_THRESHOLD
    if validation:
        metrics = evaluator.validate(cfg, model, validation)
        saver.keep_if_best(metrics)
        threshold = metrics["score_threshold"]
    saver.save_final(threshold)
    return threshold


def _load_starting_weights(cfg: CfgNode, model: nn.Module) -> None:
    if cfg.MODEL.WEIGHTS:
        logger.info("Starting at step 0 from %s", cfg.MODEL.WEIGHTS)
        load_weights(model, find_model(cfg.MODEL.WEIGHTS), fine_tuning=True)
        return
    logger.info("Starting at step 0 from backbone weights: %s", cfg.MODEL.TIMM.WEIGHTS)
    for module in model.modules():
        if isinstance(module, TimmBackbone):
            module.load_pretrained(cfg.MODEL.TIMM.WEIGHTS)
