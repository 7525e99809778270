"""What to tell someone whose run diverged."""

import torch

from textdet.training.devices import choose_precision
from textdet.training.saving import LAST_CHECKPOINT, Saver
from textdet.training.trainer import Trainer


def explain_divergence(error: FloatingPointError, trainer: Trainer, saver: Saver) -> str:
    symptom = str(error).splitlines()[0].rstrip(".!")
    kept = "No checkpoint had been saved"
    if saver.saved_step:
        kept = f"{saver.folder / LAST_CHECKPOINT} holds step {saver.saved_step}, for --resume"
    return f"training diverged at step {trainer.iter} ({symptom}). {_likely_cause(trainer)}. {kept}"


def _likely_cause(trainer: Trainer) -> str:
    cfg, phase = trainer.cfg, trainer.phase
    if not trainer.steps_done:
        return "No step had been taken, so look at the starting weights and the losses' settings"
    rate_key = "SOLVER.PHASE1.BASE_LR" if phase.pretraining else "SOLVER.BASE_LR"
    remedies = [f"lower {rate_key}"]
    if trainer.iter - phase.steps.start <= 2 * max(phase.warmup_steps, 100):
        remedies.append("lengthen SOLVER.WARMUP_ITERS")
    if not cfg.SOLVER.MAX_GRADIENT_NORM:
        remedies.append("set SOLVER.MAX_GRADIENT_NORM")
    if choose_precision(cfg) == torch.float16:
        remedies.append("set SOLVER.AMP.ENABLED false, since float16 overflows early")
    return f"The rate, {phase.rate(trainer.iter):.3g}, is likely too high: {', or '.join(remedies)}"
