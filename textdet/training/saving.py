"""The models that a run keeps in its folder."""

import logging
from pathlib import Path

from detectron2.utils import comm

from textdet.scoring.summary import Metrics
from textdet.training.checkpoints import read_checkpoint, save_checkpoint
from textdet.training.trainer import Trainer

LAST_CHECKPOINT = "checkpoint.pth"
BEST_MODEL = "model_best.pth"
FINAL_MODEL = "model_final.pth"
_RUINED_WEIGHT = 1e5  # trained ones stay below a hundred or so

logger = logging.getLogger(__name__)


class Saver:
    """Every worker may call it, and only the first writes."""

    def __init__(self, trainer: Trainer, *, curved_data: bool) -> None:
        self.trainer, self.curved_data = trainer, curved_data
        self.folder = Path(trainer.cfg.OUTPUT_DIR)
        self.saved_step = trainer.steps_done
        best = self.folder / BEST_MODEL
        self.best_hmean = read_checkpoint(best)["validation_hmean"] if best.exists() else -1.0

    def save_progress(self) -> None:
        self._save(LAST_CHECKPOINT, trainer=self.trainer.state_dict())
        self.saved_step = self.trainer.steps_done

    def keep_if_best(self, validation: Metrics) -> None:
        if validation["hmean"] > self.best_hmean:
            self.best_hmean = validation["hmean"]
            self._save(
                BEST_MODEL,
                score_threshold=validation["score_threshold"],
                validation_hmean=self.best_hmean,
            )
            logger.info("The best so far: it is kept as %s", self.folder / BEST_MODEL)

    def save_final(self, score_threshold: float) -> None:
        self._save(FINAL_MODEL, score_threshold=score_threshold)
        logger.info("The trained model is %s", self.folder / FINAL_MODEL)

    def _save(self, name: str, **extras: object) -> None:
        cfg, model = self.trainer.cfg, self.trainer.model
        # The step that ruins the weights has a sound loss; only the next one would show it.
        if not all((weights.abs() < _RUINED_WEIGHT).all() for weights in model.parameters()):
            raise FloatingPointError("the weights have blown up")
        if comm.is_main_process():
            save_checkpoint(self.folder / name, cfg, model, curved_data=self.curved_data, **extras)
