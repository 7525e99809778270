"""Files that earlier versions wrote open whole. Never rewrite them: a new format adds a folder.

Each folder has two tiny trained models, EAST's export and unfinished state, and what that version
found with them in a generated scene.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.recipes import overrides
from textdet import Detector
from textdet.formats.labels import read_labels


@pytest.fixture(params=sorted(Path(__file__).parent.glob("version_*")), ids=lambda path: path.name)
def stored(request):
    return request.param


@pytest.mark.parametrize("model", ["east.pth", "east.onnx", "core.pth"])
def test_a_model_finds_what_its_results_file_says(stored, model):
    (then,) = read_labels([stored / f"{Path(model).stem}_detections.json"], results=True).records
    now = Detector(stored / model, device="cpu")(stored / "scene.png")
    assert len(now) == len(then.instances) > 0
    np.testing.assert_allclose(now.polygons, [each.polygon for each in then.instances], atol=0.5)
    np.testing.assert_allclose(now.scores, [each.score for each in then.instances], atol=1e-3)


def test_a_run_resumes_under_its_own_config(tmp_path, stored, textdet, monkeypatch):
    monkeypatch.chdir(tmp_path)
    textdet("synth", "set", "--count", 2, "--size", 160, 128)
    (tmp_path / "east").mkdir()
    shutil.copy(stored / "east_checkpoint.pth", "east/checkpoint.pth")
    before = torch.load("east/checkpoint.pth")["trainer"]
    longer = overrides({"SOLVER.MAX_ITER": before["steps_done"] + 1})
    textdet("train", "--config-file", stored / "east_config.yaml", "--resume", *longer).json()
    after = torch.load("east/checkpoint.pth")["trainer"]
    assert after["optimizer"]["state"][0]["step"] == before["steps_done"] + 1
