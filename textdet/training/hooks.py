"""What happens between steps: logs, sample pictures, validation, saving and stopping."""

from collections.abc import Callable, Sequence

import numpy as np
from detectron2.engine import HookBase, hooks
from detectron2.utils import comm
from detectron2.utils.events import CommonMetricPrinter, JSONWriter, TensorboardXWriter

from textdet.errors import Interrupted
from textdet.formats.records import Dataset
from textdet.inference.drawing import draw_instances
from textdet.training.evaluator import validate
from textdet.training.predictor import build_pipeline
from textdet.training.saving import Saver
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


def build_hooks(
    trainer: Trainer, saver: Saver, validation: Sequence[Dataset], signals: Sequence[int]
) -> list[HookBase]:
    """`signals` fills as they arrive."""
    cfg, folder = trainer.cfg, saver.folder

    def stop_if_asked() -> None:
        # A signal reaches the workers at different steps, and they must stop at the same one.
        if number := max(comm.all_gather(signals[0] if signals else 0)):
            saver.save_progress()
            comm.synchronize()
            message = f"Stopped and saved after step {trainer.steps_done}; --resume goes on from it"
            raise Interrupted(message, number)

    def log_validation() -> None:
        metrics = validate(cfg, trainer.model, validation)
        saver.keep_if_best(metrics)
        for name, value in metrics.items():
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
    shared = [
        hooks.IterationTimer(),
        _Every(1, stop_if_asked, at_end=True),
        _Every(cfg.SOLVER.CHECKPOINT_PERIOD, saver.save_progress, at_end=True),
        validating,
    ]
    if not comm.is_main_process():
        return shared
    writers = [
        CommonMetricPrinter(trainer.total_steps),
        JSONWriter(str(folder / "metrics.json")),
        TensorboardXWriter(str(folder)),
    ]
    return [
        *shared,
        _Every(cfg.VIS_PERIOD, log_pictures, at_end=cfg.VIS_PERIOD > 0),
        hooks.PeriodicWriter(writers),
    ]
