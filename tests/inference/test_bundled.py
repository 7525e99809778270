"""The trained models, as they ship."""

import json
import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch
from PIL import Image, ImageDraw

from benchmarks.unseen import bent_words, printed_page
from tests.recipes import overrides
from tests.samples import REPOSITORY, iou
from textdet import Detector
from textdet.bundled import CHECKPOINTS, EXPORTS, FOLDER
from textdet.geometry.polygons import box_polygon
from textdet.scoring.scene import Scene
from textdet.scoring.summary import summarise
from textdet.synth.fonts import load_font


@pytest.fixture(scope="module")
def east():
    return Detector()


def test_the_files_are_small_and_describe_themselves():
    sizes = [path.stat().st_size for path in FOLDER.iterdir()]
    assert max(sizes) < 45e6 and sum(sizes) < 70e6
    checkpoints = [torch.load(FOLDER / file, weights_only=True) for file in CHECKPOINTS.values()]
    exports = [json.loads(onnx.load(FOLDER / f).metadata_props[0].value) for f in EXPORTS.values()]
    for stored in checkpoints + exports:
        assert all(stored[k] for k in ("format_version", "config", "score_threshold", "credits"))
        assert stored["scores"]["dataset"] == "icdar2015_test"


def test_a_whole_printed_page(east):
    page, words = printed_page()
    assert len(words) > 500
    assert summarise([Scene(words, east(page).instances)])["hmean"] > 0.9


def test_huge_lettering(east):
    sign, font = Image.new("RGB", (2400, 1200), "navy"), load_font(None, 600)
    ImageDraw.Draw(sign).text((400, 250), "OPEN", "white", font)
    (polygon,) = east(sign).polygons
    assert iou(polygon, box_polygon(*font.getbbox("OPEN")) + np.array([400, 250])) > 0.6


@pytest.mark.parametrize("shade", [0, 128, 255])
def test_a_blank_image_has_no_text(east, shade):
    assert not len(east(np.full((333, 777, 3), shade, np.uint8)))


def test_core_text_outlines_curved_words(monkeypatch):
    monkeypatch.setattr("benchmarks.unseen.BENT_SCENES", 10)
    scenes = bent_words(Detector("core-text"))
    assert summarise(scenes)["hmean"] > 0.8
    assert all(len(each.polygon) > 4 for scene in scenes for each in scene.detections)


@pytest.mark.parametrize("method", ["east_contrast", "core_text"])
def test_fine_tuning_starts_from_a_model_that_already_works(tmp_path, textdet, method):
    textdet("synth", tmp_path / "set", "--count", 4, "--size", 256, 192)
    settings = {f"DATASETS.{split}": [str(tmp_path / "set")] for split in ("TRAIN", "VAL", "TEST")}
    settings |= {"SOLVER.MAX_ITER": 1, "OUTPUT_DIR": tmp_path / "out"}
    outcome = textdet("train", "--config-file", f"{method}/fine_tune.yaml", *overrides(settings))
    (metrics,) = outcome.json().values()
    assert metrics["hmean"] > 0.8 and "starting fresh" not in outcome.err


def test_robustness_falls_with_damage(tmp_path, textdet):
    textdet("synth", tmp_path, "--count", 4)
    clean, *damaged = textdet("robustness", tmp_path, "--strength", 3, "--json").json()[
        "conditions"
    ]
    assert clean["images"] == "clean" and len(damaged) == 5
    assert min(each["hmean"] for each in damaged) < clean["hmean"]


MANY_SIZES = """
import numpy as np
from textdet import Detector
detector = Detector()
for number in np.random.default_rng(0).permutation(500):
    detector(np.zeros((40 + number // 22 * 7, 40 + number % 22 * 7, 3), np.uint8))
    print(open("/proc/self/statm").read().split()[1])
"""


def test_memory_is_flat_over_500_sizes():
    pages = subprocess.check_output([sys.executable, "-c", MANY_SIZES], cwd=REPOSITORY).split()
    megabytes = np.array(pages, dtype=int) / 256
    assert megabytes.max() - megabytes[25] < 60
