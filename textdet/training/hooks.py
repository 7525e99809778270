"""What happens between steps: logs, sample pictures, validation and checkpoints."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from detectron2.config import CfgNode
from detectron2.engine import HookBase, hooks
from detectron2.utils import comm
from detectron2.utils.events import CommonMetricPrinter, JSONWriter, TensorboardXWriter

from textdet.formats.records import Dataset
from textdet.inference.drawing import draw_instances
from textdet.training.checkpoints import LAST_CHECKPOINT, save_checkpoint
from textdet.training.evaluator import validate
from textdet.training.predictor import build_pipeline
from textdet.training.trainer import Trainer

_PICTURED_CROPS = 4
_PICTURED_SCORE = 0.5


class _Every(HookBase):
    def __init__(self, period: int, action: Callable[[], None], *, at_end: bool) -> None:
        self.period, self.action, self.at_end = period, action, at_end

    def after_step(self) -> None:
        done = self.trainer.iter + 1
        due = self.period > 0 and done % self.period == 0
        if self.at_end if done == self.trainer.max_iter else due:
            self.action()


def build_hooks(cfg: CfgNode, trainer: Trainer, validation: Sequence[Dataset]) -> list[HookBase]:
    folder = Path(cfg.OUTPUT_DIR)

    def save() -> None:
        save_checkpoint(folder / LAST_CHECKPOINT, cfg, trainer.model, trainer=trainer.state_dict())

    def log_validation() -> None:
        for name, value in validate(cfg, trainer.model, validation).items():
            if isinstance(value, int | float):
                trainer.storage.put_scalar(f"validation/{name}", value, smoothing_hint=False)

    def log_pictures() -> None:
        pipeline = build_pipeline(cfg, trainer.model)
        columns = []
        for sample in trainer.batch[:_PICTURED_CROPS]:
            crop = sample["crop"]
            found = [
                f for f in pipeline.in_one_pass(crop.image) if (f.score or 0) >= _PICTURED_SCORE
            ]
            columns.append(
                np.vstack([draw_instances(crop.image, each) for each in (crop.instances, found)])
            )
        trainer.storage.put_image(
            "labels above, detections below", np.hstack(columns).transpose(2, 0, 1)
        )

    # The last step's validation belongs to the final evaluation.
    validating = _Every(cfg.TEST.EVAL_PERIOD if validation else 0, log_validation, at_end=False)
    if not comm.is_main_process():
        return [hooks.IterationTimer(), validating]
    writers = [
        CommonMetricPrinter(trainer.total_steps),
        JSONWriter(str(folder / "metrics.json")),
        TensorboardXWriter(str(folder)),
    ]
    return [
        hooks.IterationTimer(),
        _Every(cfg.SOLVER.CHECKPOINT_PERIOD, save, at_end=True),
        _Every(cfg.VIS_PERIOD, log_pictures, at_end=cfg.VIS_PERIOD > 0),
        validating,
        hooks.PeriodicWriter(writers),
    ]
