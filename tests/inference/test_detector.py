import json
import re

import numpy as np
import onnx
import pytest
import torch
from PIL import Image

from textdet import Detector
from textdet.errors import TextdetError
from textdet.formats.records import Dataset, ImageRecord
from textdet.synth.scenes import generate_scene
from textdet.synth.settings import SceneSettings
from textdet.training.evaluator import detect_all
from textdet.training.stored_models import load_stored_model

SCENE = generate_scene(SceneSettings(333, 777), np.random.default_rng(0))[0]


@pytest.fixture(scope="module")
def exported(models):
    return Detector(models.exported)


@pytest.mark.parametrize("image", [SCENE, np.full_like(SCENE, 255)], ids=["scene", "blank"])
def test_evaluator_detector_and_export_agree(tmp_path, models, exported, image):
    Image.fromarray(image).save(tmp_path / "a.png")
    cfg, model, threshold, _ = load_stored_model(models.east, "cpu")
    (scene,) = detect_all(cfg, model, Dataset([ImageRecord("a", [], tmp_path / "a.png")], "images"))
    evaluated = [each.polygon for each in scene.above(threshold).detections]
    assert evaluated or image is not SCENE
    for detector in Detector(models.east), exported:
        np.testing.assert_allclose(detector(tmp_path / "a.png").polygons, evaluated, atol=0.05)


def test_a_path_an_array_and_a_turned_pil_image_give_the_same(tmp_path, exported):
    tags = Image.Exif()
    tags[0x0112] = 6
    Image.fromarray(np.rot90(SCENE)).save(tmp_path / "a.png", exif=tags)
    expected = exported(SCENE)
    exported(np.tile(SCENE, (2, 2, 1)))  # a larger image in between changes nothing
    with Image.open(tmp_path / "a.png") as opened:
        for image in str(tmp_path / "a.png"), opened, np.dstack([SCENE, SCENE[..., 0] | 255]):
            np.testing.assert_array_equal(exported(image).polygons, expected.polygons)
    assert len(expected) == len(expected.scores) > 0
    assert (np.diff(expected.scores) <= 0).all()


@pytest.mark.parametrize("model", ["exported", "east", "core"])
def test_odd_sizes_give_a_result(models, model):
    detector = Detector(getattr(models, model))
    for sides in (1, 1), (1, 4000), (992, 48):
        found = detector(np.resize(SCENE, (*sides, 3)))
        assert all(
            polygon.shape[1:] == (2,) and np.isfinite(polygon).all() for polygon in found.polygons
        )


def test_a_compact_model_does_not_shrink_a_large_image(exported):
    assert len(exported(np.tile(SCENE, (1, 12, 1)))) > 8 * len(exported(SCENE))


@pytest.mark.parametrize("image", [SCENE / 255, SCENE.T, SCENE[:0], b"bytes"])
def test_what_is_no_picture_is_refused(exported, image):
    with pytest.raises(TextdetError, match="expected a"):
        exported(image)


def test_a_threshold_replaces_the_stored_one(models, exported):
    scores = exported(SCENE).scores
    middle = float(np.median(scores))
    assert (
        len(Detector(models.exported, threshold=middle)(SCENE))
        == (scores >= middle).sum()
        < len(scores)
    )


def test_files_that_are_no_model_of_ours(tmp_path, models):
    graph = onnx.load(models.exported)
    newer = {**json.loads(graph.metadata_props[0].value), "format_version": 2}
    for name, properties in ("newer", {"textdet": json.dumps(newer)}), ("other", {}):
        onnx.helper.set_model_props(graph, properties)
        onnx.save(graph, tmp_path / f"{name}.onnx")
    (tmp_path / "cut.onnx").write_bytes(models.exported.read_bytes()[:5000])
    midway = torch.load(models.east)
    del midway["score_threshold"]
    torch.save(midway, tmp_path / "midway.pth")
    messages = {
        "newer.onnx": "newer textdet",
        "other.onnx": "not written by",
        "cut.onnx": "damaged",
        "midway.pth": "no score threshold",
        "absent.pth": "does not exist",
    }
    for name, message in messages.items():
        with pytest.raises(TextdetError, match=message):
            Detector(tmp_path / name)


def test_only_east_is_exported(tmp_path, models, textdet):
    assert "only EAST" in textdet("export", models.core, tmp_path / "a.onnx").err


def test_int8_is_written_only_if_validation_allows(tmp_path, models, textdet, monkeypatch):
    Image.fromarray(SCENE).save(tmp_path / "a.png")
    textdet(
        "detect", tmp_path, "--model", models.exported, "--output", tmp_path, "--format", "labelme"
    )
    stored = torch.load(models.east)
    stored["config"] = re.sub("synth_(train|val)", str(tmp_path), stored["config"])
    torch.save(stored, tmp_path / "own.pth")
    arguments = "export", tmp_path / "own.pth", tmp_path / "int8.onnx", "--int8"
    monkeypatch.setattr("textdet.training.quantisation._CALIBRATION_CROPS", 2)
    monkeypatch.setattr("textdet.training.quantisation._FLOAT_SHARES", [0.2])
    # Random weights are far too touchy to keep their boxes.
    assert "loses over" in textdet(*arguments).err
    assert not (tmp_path / "int8.onnx").exists()
    monkeypatch.setattr("textdet.training.quantisation.MAX_HMEAN_LOSS", 1)
    assert textdet(*arguments).status == 0
    assert (tmp_path / "int8.onnx").stat().st_size < 0.6 * models.exported.stat().st_size
    assert len(Detector(tmp_path / "int8.onnx")(SCENE))
