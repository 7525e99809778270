"""What only a GPU can show. Where there is one, most other tests take it too."""

import os
import subprocess
import sys
from itertools import repeat

import numpy as np
import pytest
import torch
from detectron2.utils.events import EventStorage

from tests.recipes import METHODS, model_input, overrides, small_config, small_settings
from tests.samples import REPOSITORY, box
from textdet import Detector
from textdet.bundled import CHECKPOINTS, FOLDER
from textdet.formats.labels import read_labels
from textdet.scoring.scene import Scene
from textdet.scoring.summary import summarise
from textdet.synth.datasets import write_dataset
from textdet.synth.scenes import generate_scene
from textdet.synth.settings import SceneSettings
from textdet.training.devices import build_model, choose_precision
from textdet.training.trainer import Trainer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
LABELS = [box(10, 10, 90, 40), box(20, 70, 110, 100)]


@pytest.fixture(params=[torch.bfloat16, torch.float16], ids=str)
def half(request, monkeypatch):
    """Older GPUs have no bfloat16."""
    if request.param == torch.float16:
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    elif not torch.cuda.is_bf16_supported(including_emulation=False):
        pytest.skip("needs a GPU with bfloat16")
    return request.param


@pytest.mark.parametrize("file", CHECKPOINTS.values())
def test_a_bundled_model_finds_what_it_finds_on_the_cpu(file, half):
    on_cpu, on_gpu = (Detector(FOLDER / file, device=device) for device in ("cpu", "cuda"))
    images = [
        generate_scene(SceneSettings(640, 480), np.random.default_rng(n))[0] for n in range(6)
    ]
    agreement = summarise(
        [Scene(on_cpu(each).instances, on_gpu(each).instances) for each in images]
    )
    assert agreement["truths"] > 20 and agreement["hmean"] > 0.95


@pytest.mark.parametrize("method", METHODS)
def test_losses_and_gradients_are_the_cpus(method, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    # Each device has random numbers of its own, which would sample other anchors.
    monkeypatch.setattr(torch, "randperm", lambda count, device: torch.arange(count, device=device))

    def step(device):
        cfg = small_config(method, {"MODEL.DEVICE": device})
        torch.manual_seed(0)
        model = build_model(cfg)
        with EventStorage():
            losses = model([model_input(cfg, LABELS, seed=seed) for seed in (0, 1)])
        sum(losses.values()).backward()
        gradients = [each.grad.flatten() for each in model.parameters() if each.grad is not None]
        return {name: loss.item() for name, loss in losses.items()}, torch.cat(gradients).cpu()

    (losses, gradient), (gpu_losses, gpu_gradient) = step("cpu"), step("cuda")
    assert gpu_losses == pytest.approx(losses, rel=0.01)
    assert (gpu_gradient - gradient).norm() < 0.05 * gradient.norm()


@pytest.mark.parametrize("method", METHODS)
def test_mixed_precision_lowers_the_loss(method, half):
    cfg = small_config(method, {"SOLVER.MAX_ITER": 60, "SOLVER.WARMUP_ITERS": 5})
    assert choose_precision(cfg) == half
    torch.manual_seed(0)
    trainer = Trainer(cfg, build_model(cfg), [])
    trainer.run(batches=repeat([model_input(cfg, LABELS, seed=seed) for seed in (0, 1)]))
    losses = [loss for loss, _ in trainer.storage.history("total_loss").values()]
    assert trainer.scaler.is_enabled() == (half == torch.float16)
    assert np.median(losses[-10:]) < 0.7 * losses[0]


@pytest.mark.parametrize("method", METHODS)
def test_a_model_from_an_nccl_worker_runs_where_there_is_no_gpu(tmp_path, method):
    write_dataset(tmp_path / "set", SceneSettings(160, 128), 3, seed=0)
    settings = {f"DATASETS.{split}": [str(tmp_path / "set")] for split in ("TRAIN", "VAL", "TEST")}
    settings |= small_settings(method) | {"OUTPUT_DIR": tmp_path}
    torchrun = ["torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "train_net.py"]

    def run(*arguments, **variables):
        command, env = [sys.executable, "-m", *arguments], os.environ | variables
        return subprocess.run(command, cwd=REPOSITORY, env=env, check=True, timeout=600)

    run(
        *torchrun,
        "--config-file",
        f"{method}/quick.yaml",
        *overrides(settings),
        NCCL_SOCKET_IFNAME="lo",
    )
    assert "Running on cuda" in (tmp_path / "log.txt").read_text()
    model = ["--model", tmp_path / "model_final.pth", "--output", tmp_path / "found"]
    run("textdet", "detect", tmp_path / "set", *model, CUDA_VISIBLE_DEVICES="")
    assert len(read_labels([tmp_path / "found/detections.json"], results=True).records) == 3
