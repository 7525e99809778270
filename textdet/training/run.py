"""One run of `train_net.py`: train or load a model, choose its threshold, and test it."""

import logging
import re
from pathlib import Path

from detectron2.config import CfgNode
from detectron2.utils import comm
from detectron2.utils.env import seed_all_rng
from torch import nn

from textdet.errors import TextdetError
from textdet.formats.labels import has_curves
from textdet.scoring.summary import Metrics
from textdet.training import evaluator
from textdet.training.backbones import TimmBackbone
from textdet.training.checkpoints import FINAL_MODEL, LAST_CHECKPOINT, load_weights, save_checkpoint
from textdet.training.datasets import load_labelled, load_named, load_training_data
from textdet.training.devices import build_model, choose_device, choose_precision
from textdet.training.hooks import build_hooks
from textdet.training.trainer import Trainer

logger = logging.getLogger(__name__)


def run(cfg: CfgNode, *, eval_only: bool = False, resume: bool = False) -> dict[str, Metrics]:
    """Returns the metrics of each of `DATASETS.TEST`."""
    folder = Path(cfg.OUTPUT_DIR)
    if eval_only and not cfg.MODEL.WEIGHTS:
        raise TextdetError(f"--eval-only needs a model: add MODEL.WEIGHTS {folder / FINAL_MODEL}")
    if not (eval_only or resume) and any(
        (folder / f).exists() for f in (LAST_CHECKPOINT, FINAL_MODEL)
    ):
        raise TextdetError(f"{folder} holds another run: add --resume, or set another OUTPUT_DIR")
    resuming = resume and not eval_only and (folder / LAST_CHECKPOINT).exists()
    if resume and not (eval_only or resuming) and (folder / FINAL_MODEL).exists():
        raise TextdetError(
            f"{folder} holds a finished model and no checkpoint; set another OUTPUT_DIR"
        )
    if cfg.MODEL.WEIGHTS and not resuming and not Path(cfg.MODEL.WEIGHTS).is_file():
        raise TextdetError(
            f"MODEL.WEIGHTS {cfg.MODEL.WEIGHTS} does not exist: train that model first, or give "
            'another checkpoint, or "" to train from the backbone\'s weights'
        )
    # Before any training, so that a missing test set does not surface hours later.
    tests = {name: load_named(cfg, name) for name in cfg.DATASETS.TEST}
    seed_all_rng(cfg.SEED)
    model = build_model(cfg)
    logger.info("Running on %s in %s", choose_device(cfg), choose_precision(cfg))
    threshold = _load(cfg, model) if eval_only else _train(cfg, model, resuming=resuming)
    return {
        name: evaluator.test(
            cfg, model, name, dataset, threshold, folder / "test" / _folder_name(name)
        )
        for name, dataset in tests.items()
    }


def _folder_name(dataset_name: str) -> str:
    return re.sub(r"[^\w-]+", "_", dataset_name).strip("_") or "dataset"


def _load(cfg: CfgNode, model: nn.Module) -> float:
    """Load `MODEL.WEIGHTS`, and return the score threshold to test it at."""
    checkpoint = load_weights(model, Path(cfg.MODEL.WEIGHTS))
    if cfg.TEST.SCORE_THRESHOLD >= 0:
        return cfg.TEST.SCORE_THRESHOLD
    if cfg.DATASETS.VAL:
        validation = [load_labelled(cfg, name) for name in cfg.DATASETS.VAL]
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
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.yaml").write_text(cfg.dump(), encoding="utf-8")
    trainer.register_hooks(build_hooks(cfg, trainer, validation))
    try:
        trainer.run()
    except FloatingPointError as error:
        raise TextdetError(
            f"training diverged at step {trainer.iter}: lower SOLVER.BASE_LR, lengthen "
            f"SOLVER.WARMUP_ITERS, or set SOLVER.MAX_GRADIENT_NORM"
        ) from error
    threshold = cfg.TEST.SCORE_THRESHOLD
    if validation:
        threshold = evaluator.validate(cfg, model, validation)["score_threshold"]
    if comm.is_main_process():
        curved = validation[0].curved if validation else has_curves(records)
        save_checkpoint(
            folder / FINAL_MODEL,
            cfg,
            model,
            score_threshold=threshold,
            curved_data=curved,
        )
        logger.info("The trained model is %s", folder / FINAL_MODEL)
    return threshold


def _load_starting_weights(cfg: CfgNode, model: nn.Module) -> None:
    if cfg.MODEL.WEIGHTS:
        logger.info("Starting at step 0 from %s", cfg.MODEL.WEIGHTS)
        load_weights(model, Path(cfg.MODEL.WEIGHTS), fine_tuning=True)
        return
    logger.info("Starting at step 0 from backbone weights: %s", cfg.MODEL.TIMM.WEIGHTS)
    for module in model.modules():
        if isinstance(module, TimmBackbone):
            module.load_pretrained(cfg.MODEL.TIMM.WEIGHTS)
