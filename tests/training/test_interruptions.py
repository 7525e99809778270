"""Kills, signals, a full disk and divergence, in real processes."""

import os
import re
import resource
import signal
import time

import numpy as np
import pytest
import torch

from tests.processes import Command
from tests.recipes import TINY_EAST, overrides
from textdet.synth.datasets import write_dataset
from textdet.synth.settings import SceneSettings

KILLS = 20


@pytest.fixture
def start(tmp_path):
    write_dataset(tmp_path / "set", SceneSettings(128, 128), 3, seed=0)

    def start(settings, *flags, limits=()):
        common = {
            "DATASETS.TRAIN": [str(tmp_path / "set")],
            "TEST.SCORE_THRESHOLD": 0.5,
            "OUTPUT_DIR": tmp_path / "out",
        }
        arguments = ["train", "--config-file", TINY_EAST, "--resume", *flags]
        arguments += overrides(common | settings)
        return Command(arguments, tmp_path / "stderr", limits)

    return start


def steps_in(folder):
    return torch.load(folder / "checkpoint.pth")["trainer"]["steps_done"]


def test_a_run_killed_twenty_times_ends_as_an_unbroken_one(tmp_path, start):
    out, rng = tmp_path / "out", np.random.default_rng(0)
    partial, during_saves = out / ".checkpoint.pth.partial", 0
    # The rate is constant after the warm-up, so the length can be settled afterwards.
    settings = {"SOLVER.LR_SCHEDULER_NAME": "WarmupMultiStepLR", "SOLVER.CHECKPOINT_PERIOD": 1}
    for kill in range(KILLS):
        partial.unlink(missing_ok=True)
        run = start(settings | {"SOLVER.MAX_ITER": 10**6})
        run.wait_for(partial.exists)
        time.sleep(rng.uniform(0, 0.2) if kill % 2 else 0)
        run.process.kill()
        assert run.finish()[0] == -signal.SIGKILL
        during_saves += partial.exists()
    assert during_saves

    settings["SOLVER.MAX_ITER"] = steps_in(out) + 2
    status, log = start(settings).finish()
    assert status == 0 and "Resuming at step" in log
    assert start(settings | {"OUTPUT_DIR": tmp_path / "whole"}).finish()[0] == 0
    broken, whole = (torch.load(tmp_path / f"{n}/model_final.pth") for n in ("out", "whole"))
    torch.testing.assert_close(broken["model"], whole["model"])


@pytest.mark.parametrize(
    ("number", "send", "workers", "loaders"),
    [
        (signal.SIGINT, os.killpg, 1, 0),
        (signal.SIGTERM, os.killpg, 1, 1),
        (signal.SIGINT, os.killpg, 2, 0),
        (signal.SIGTERM, os.kill, 2, 0),
    ],
)
def test_ctrl_c_and_sigterm_save_first(tmp_path, start, number, send, workers, loaders):
    settings = {"SOLVER.MAX_ITER": 10**6, "SOLVER.CHECKPOINT_PERIOD": 10**6}
    run = start(settings | {"DATALOADER.NUM_WORKERS": loaders}, "--num-gpus", workers)
    run.wait_for(lambda: run.log.exists() and "eta:" in run.log.read_text())
    send(run.process.pid, number)
    status, log = run.finish()
    assert status == 128 + number and "Traceback" not in log
    assert log.count(f"Stopped and saved after step {steps_in(tmp_path / 'out')};") == 1


def test_a_full_disk_leaves_the_previous_checkpoint(tmp_path, start):
    assert start({"SOLVER.MAX_ITER": 2}).finish()[0] == 0
    room = (tmp_path / "out/checkpoint.pth").stat().st_size // 2
    status, log = start({"SOLVER.MAX_ITER": 4}, limits={resource.RLIMIT_FSIZE: room}).finish()
    assert status == 1 and "error: cannot save" in log and "Traceback" not in log
    assert not list(tmp_path.glob("out/.*"))
    status, log = start({"SOLVER.MAX_ITER": 4}).finish()
    assert status == 0 and "Resuming at step 2" in log


def test_divergence_names_its_cause_and_leaves_a_good_checkpoint(tmp_path, start):
    settings = {
        "SOLVER.LR_SCHEDULER_NAME": "WarmupMultiStepLR",
        "SOLVER.STEPS": [3],
        "SOLVER.MAX_ITER": 9,
        "SOLVER.CHECKPOINT_PERIOD": 1,
    }
    status, log = start(settings | {"SOLVER.GAMMA": 1e30}).finish()
    assert status == 1
    assert re.search(r"diverged at step.*lower SOLVER.BASE_LR.*holds step 3,", log), log
    assert start(settings).finish()[0] == 0


def test_the_best_model_is_kept_with_its_threshold_across_a_resume(tmp_path, textdet, monkeypatch):
    write_dataset(tmp_path / "set", SceneSettings(128, 128), 3, seed=0)
    found = iter([(0.3, 0.1), (0.7, 0.2), (0.5, 0.3), (0.6, 0.4)])

    def validate(*_):
        return dict(zip(("hmean", "score_threshold"), next(found), strict=True))

    monkeypatch.setattr("textdet.training.hooks.validate", validate)
    monkeypatch.setattr("textdet.training.evaluator.validate", validate)
    settings = {
        "DATASETS.TRAIN": [str(tmp_path / "set")],
        "TEST.EVAL_PERIOD": 1,
        "OUTPUT_DIR": tmp_path / "out",
    }
    finals = []
    for steps in 2, 4:
        arguments = overrides(settings | {"SOLVER.MAX_ITER": steps})
        textdet("train", "--config-file", TINY_EAST, "--resume", *arguments).json()
        finals.append(torch.load(tmp_path / "out/model_final.pth"))
    best = torch.load(tmp_path / "out/model_best.pth")
    assert (best["score_threshold"], finals[1]["score_threshold"]) == (0.2, 0.4)
    torch.testing.assert_close(best["model"], finals[0]["model"])
