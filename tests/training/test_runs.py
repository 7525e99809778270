"""Whole runs of the command, with small models."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
import torch

from tests.formats.test_writers import assert_server_accepts
from tests.layouts import write_benchmark
from tests.recipes import METHODS, overrides, small_config, small_settings
from tests.samples import REPOSITORY
from textdet.training.checkpoints import save_checkpoint
from textdet.training.devices import build_model


@pytest.fixture
def train(tmp_path, textdet):
    textdet("synth", tmp_path / "set", "--count", 3, "--size", 160, 128)
    data = {f"DATASETS.{split}": [str(tmp_path / "set")] for split in ("TRAIN", "TEST")}

    def run(method, *flags, settings=()):
        common = {**data, "DATASETS.VAL": [], "OUTPUT_DIR": tmp_path / "out"}
        arguments = overrides(small_settings(method) | common | dict(settings))
        return textdet("train", "--config-file", f"{method}/quick.yaml", *flags, *arguments)

    return run


@pytest.mark.parametrize("method", METHODS)
def test_a_run_and_its_saved_model_and_detections_score_alike(tmp_path, train, textdet, method):
    settings, out = (
        {"TEST.DECODING.PIXEL_THRESHOLD": 0.01, "VIS_PERIOD": 4, "SOLVER.MAX_ITER": 5},
        tmp_path / "out",
    )
    trained = train(method, "--resume", settings=settings)
    assert "Starting at step 0" in trained.err
    assert "eta:" in trained.err
    (metrics,) = trained.json().values()
    assert metrics["detections"] > 0
    assert b"labels above, detections below" in next(out.glob("events.*")).read_bytes()
    assert len(list(out.glob("test/*/pictures/*.jpg"))) == 3

    again = train(
        method, "--eval-only", settings=settings | {"MODEL.WEIGHTS": out / "model_final.pth"}
    )
    assert again.json() == trained.json()
    assert len(list(out.glob("test/*.1/detections.json"))) == 1  # the run's own are kept
    offline = textdet(
        "evaluate", tmp_path / "set", next(out.glob("test/*/detections.json")), "--json"
    ).json()
    del metrics["score_threshold"]
    assert {key: offline[key] for key in metrics} == metrics

    stored = (out / "model_final.pth").read_bytes()
    assert "holds another run" in train(method).err
    assert (out / "model_final.pth").read_bytes() == stored


def test_weights_that_are_absent_or_do_not_fit(tmp_path, train):
    assert "--eval-only needs a model" in train("core_text", "--eval-only").err
    assert (
        "does not exist" in train("core_text", settings={"MODEL.WEIGHTS": tmp_path / "a.pth"}).err
    )
    cfg = small_config("core_text", {"MODEL.CORE.RELATION": False})
    save_checkpoint(tmp_path / "a.pth", cfg, build_model(cfg))
    weights = {"MODEL.WEIGHTS": tmp_path / "a.pth"}
    assert "another architecture" in train("core_text", "--eval-only", settings=weights).err
    assert "another architecture" in train("east_contrast", settings=weights).err
    tuned = train("core_text", settings=weights)
    assert tuned.status == 0
    assert "starting fresh: roi_heads.box_head.relations.0" in tuned.err


def test_loading_a_checkpoint_runs_no_code(tmp_path, train):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model": MakesFolder()}, tmp_path / "a.pth")
    outcome = train("east_contrast", "--eval-only", settings={"MODEL.WEIGHTS": tmp_path / "a.pth"})
    assert "holds more than tensors" in outcome.err
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("method", METHODS)
def test_divergence_gives_one_message(train, method):
    outcome = train(method, settings={"SOLVER.BASE_LR": 1e30, "SOLVER.MAX_ITER": 6})
    assert outcome.status == 1
    assert "error: training diverged" in outcome.err


def test_mlt_fine_tunes_onto_icdar2015_and_ctw1500(tmp_path, benchmark_root):
    for family, splits in {
        "mlt2017": "train val",
        "icdar2015": "trainval",
        "ctw1500_v1": "trainval",
    }.items():
        for split in [*splits.split(), "test"]:
            write_benchmark(benchmark_root, f"{family}_{split}")

    def train_net(recipe, settings=()):
        smaller = {
            "MODEL.FPN.OUT_CHANNELS": 16,
            "MODEL.ROI_MASK_HEAD.CONV_DIM": 16,
            "MODEL.RPN.POST_NMS_TOPK_TRAIN": 30,
            "MODEL.RPN.POST_NMS_TOPK_TEST": 30,
            "INPUT.MAX_SIZE_TEST": 224,
            "TEST.SCORE_THRESHOLD": 0.0,
        }
        command = [
            sys.executable,
            REPOSITORY / "train_net.py",
            "--config-file",
            REPOSITORY / f"configs/core_text/{recipe}.yaml",
        ]
        command += overrides(small_settings("core_text") | smaller | dict(settings))
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        assert "Traceback" not in run.stderr and "Warning" not in run.stderr
        folder = tmp_path / "output/core_text" / recipe
        return run.stderr, folder, torch.load(folder / "checkpoint.pth")

    log, folder, pretrained = train_net("mlt2017", {"SOLVER.PHASE1.ITERS": 2})
    assert "Phase 1 is done" in log
    assert pretrained["trainer"]["steps_done"] == 4
    submission = zipfile.ZipFile(folder / "test/mlt2017_test/submission.zip")
    assert submission.namelist() == [f"res_img_0000{n}.txt" for n in (1, 2, 3)]
    lines = [
        line for name in submission.namelist() for line in submission.read(name).decode().split()
    ]
    assert lines
    for line in lines:
        assert_server_accepts(line)

    # Four steps leave every mask flat. A sharper last layer gives them shapes to trace.
    last_layer = pretrained["model"]["roi_heads.mask_head.predictor.weight"]
    last_layer.copy_(torch.tensor([-1.0, 1.0]).repeat(8).view_as(last_layer))
    torch.save(pretrained, folder / "model_final.pth")

    for recipe, curved in ("icdar2015", False), ("ctw1500", True):
        log, folder, tuned = train_net(recipe, {"SEED": 1})
        assert "Phase 1" not in log and "starting fresh" not in log
        assert tuned["trainer"]["steps_done"] == 2
        name = "roi_heads.box_head.relations.0.query.weight"
        torch.testing.assert_close(
            tuned["model"][name], pretrained["model"][name], atol=1e-3, rtol=0
        )
        images = json.loads(next(folder.glob("test/*/detections.json")).read_text())["images"]
        most_points = max(len(polygon) for image in images for polygon in image["polygons"])
        assert most_points > 8 if curved else most_points == 4
