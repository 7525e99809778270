"""Two real processes on one machine, joined by gloo."""

import json
import os
import subprocess
import sys
from functools import partial

import pytest
import torch
from detectron2.utils import comm

from east_contrast.contrast import ContrastiveBranch
from tests.recipes import overrides, small_settings
from tests.samples import REPOSITORY, write
from textdet.training.launch import Workers, launch

SPAWN = ["train_net.py", "--num-gpus", "2"]
TORCHRUN = [
    "-m",
    "torch.distributed.run",
    "--standalone",
    "--local-addr=127.0.0.1",
    "--nproc-per-node=2",
    "train_net.py",
]


def save_contrast_gradients(path):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 1), ContrastiveBranch(4, 16, 8, 0.5, grid=2))
    views = torch.randn(2, 6, 3, 4, 4)
    own = views.chunk(comm.get_world_size(), dim=1)[comm.get_rank()]
    parallel = (
        torch.nn.parallel.DistributedDataParallel(model) if comm.get_world_size() > 1 else model
    )
    loss = parallel(own.flatten(0, 1))
    loss.backward()
    if comm.is_main_process():
        torch.save([loss.detach(), *(each.grad for each in model.parameters())], path)


def test_nt_xent_over_two_workers_equals_one_on_the_joint_batch(tmp_path):
    for count in 1, 2:
        launch(partial(save_contrast_gradients, tmp_path / f"{count}.pth"), Workers(False, count))
    one, two = (torch.load(tmp_path / f"{count}.pth") for count in (1, 2))
    assert all(each.any() for each in one)
    torch.testing.assert_close(two, one)


def train_net(command, method, settings):
    arguments = overrides(small_settings(method) | {"MODEL.DEVICE": "cpu"} | settings)
    return subprocess.run(
        [sys.executable, *command, "--config-file", f"{method}/quick.yaml", *arguments],
        cwd=REPOSITORY,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=600,
    )


@pytest.mark.parametrize(
    ("command", "method", "own"),
    [
        (SPAWN, "core_text", {"SOLVER.PHASE1.ITERS": 2}),
        (TORCHRUN, "east_contrast", {"SOLVER.IMS_PER_BATCH": 4, "SOLVER.ACCUMULATION_STEPS": 2}),
    ],
)
def test_phases_and_text_free_batches_do_not_hang_and_each_image_counts_once(
    tmp_path, textdet, command, method, own
):
    textdet("synth", tmp_path / "test", "--count", 3, "--size", 160, 128)
    textdet("synth", tmp_path / "train", "--count", 1, "--size", 160, 128)
    # One worker has text and the other none, or neither has.
    write(tmp_path / "train", {"a.jpg": (160, 128), "a.txt": "", "b.jpg": (160, 128), "b.txt": ""})
    settings = {
        **own,
        "DATASETS.TRAIN": [str(tmp_path / "train")],
        "DATASETS.VAL": [str(tmp_path / "test")],
        "DATASETS.TEST": [str(tmp_path / "test")],
        "SOLVER.MAX_ITER": 3,
        "TEST.EVAL_PERIOD": 2,
        "TEST.DECODING.PIXEL_THRESHOLD": 0.01,
        "VIS_PERIOD": 2,
        "OUTPUT_DIR": tmp_path / "out",
    }
    run = train_net(command, method, settings)
    assert run.returncode == 0, run.stderr
    (metrics,) = json.loads(run.stdout).values()
    assert metrics["truths"] == textdet("inspect", tmp_path / "test", "--json").json()["instances"]
    assert metrics["detections"] > 0

    detections = next(tmp_path.glob("out/test/*/detections.json"))
    together = detections.read_text()
    alone = overrides(
        small_settings(method) | settings | {"MODEL.WEIGHTS": tmp_path / "out/model_final.pth"}
    )
    textdet("train", "--config-file", f"{method}/quick.yaml", "--eval-only", *alone).json()
    assert detections.read_text() == together


def test_a_mistake_in_the_workers_gives_one_message(tmp_path):
    run = train_net(SPAWN, "east_contrast", {"DATASETS.TEST": ["nowhere"], "OUTPUT_DIR": tmp_path})
    assert run.returncode == 1
    assert run.stderr.count("nowhere is neither") == 1
    assert "Traceback" not in run.stderr
