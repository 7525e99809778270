import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.samples import REPOSITORY, write
from textdet import Detector
from textdet.formats.datasets import load_dataset
from textdet.synth.scenes import generate_scene
from textdet.synth.settings import SceneSettings

SCENE = generate_scene(SceneSettings(192, 128), np.random.default_rng(0))[0]


@pytest.fixture
def photos(tmp_path):
    for number, name in enumerate(["a/1.jpg", "b/1.jpg", "b/1.png", "b/café [2].v2.JPG"]):
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.roll(SCENE, 20 * number, axis=1)).save(tmp_path / "photos" / name)
    return tmp_path / "photos"


@pytest.fixture
def detect(tmp_path, textdet, models):
    return lambda *arguments: textdet(
        "detect", "--model", models.exported, "--output", tmp_path / "out", *arguments
    )


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_one_broken_image_is_named_and_no_result_replaces_another(tmp_path, photos, detect):
    write(photos, {"a/0.jpg": (photos / "a/1.jpg").read_bytes()[:900]})
    outcome = detect(photos, "--format", "icdar")
    assert outcome.status == 1 and "0.jpg" in outcome.err
    names = {"a/res_1.txt", "b/res_1.jpg.txt", "b/res_1.png.txt", "b/res_café [2].v2.txt"}
    assert files(tmp_path / "out") == names


def test_patterns_and_files_name_each_image_once(tmp_path, photos, detect):
    assert detect(f"{photos}/*/*.jpg", photos / "a/1.jpg", photos / "b/café [2].v2.JPG").status == 0
    images = json.loads((tmp_path / "out/detections.json").read_text())["images"]
    assert [each["name"] for each in images] == ["a/1", "b/1", "b/café [2].v2"]
    assert "matches no image" in detect(f"{photos}/*.gif").err


@pytest.mark.parametrize("label_format", ["labelme", "coco"])
def test_labels_read_back_as_training_data_and_are_never_replaced(
    tmp_path, photos, detect, models, textdet, label_format
):
    assert detect(photos, "--format", label_format, "--draw").status == 0
    records, detector = load_dataset(tmp_path / "out").records, Detector(models.exported)
    assert {r.image_path.resolve() for r in records} == set(photos.rglob("*.*"))
    for record in records:
        assert record.instances
        read = [each.polygon for each in record.instances]
        np.testing.assert_allclose(read, detector(record.image_path).polygons)
    assert "corrected labels" in detect(photos, "--format", label_format).err


@pytest.mark.parametrize("result_format", ["json", "icdar"])
def test_results_can_be_scored(tmp_path, photos, detect, models, textdet, result_format):
    textdet("detect", photos, "--model", models.exported, "--output", photos, "--format", "labelme")
    detect(photos, "--format", result_format)
    assert textdet("evaluate", photos, tmp_path / "out", "--json").json()["hmean"] == 1


def test_drawings_are_not_taken_for_input(photos, textdet, models):
    for _ in range(2):
        outcome = textdet(
            "detect", photos, "--model", models.exported, "--output", photos, "--draw"
        )
        assert "in 4 images" in outcome.out
    assert len(files(photos / "drawn")) == 4


def test_video(tmp_path, detect):
    video = cv2.VideoWriter(
        str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (192, 128)
    )
    for _ in range(5):
        video.write(SCENE[..., ::-1])
    video.release()
    write(tmp_path, {"b.mp4": "no video"})
    outcome = detect(tmp_path, "--format", "labelme", "--every", 2, "--output", tmp_path)
    assert outcome.status == 1 and "b.mp4: cannot be read as a video" in outcome.err
    records = load_dataset(tmp_path).records
    assert [record.name for record in records] == ["000000", "000002", "000004"]
    assert np.abs(records[0].read_image() - SCENE.astype(int)).mean() < 10


def test_tiffs_turned_or_in_pages_and_files_that_cannot_be_read(tmp_path, detect):
    grey, tags = Image.fromarray(SCENE).convert("L"), Image.Exif()
    tags[0x0112] = 6
    grey.rotate(90, expand=True).save(tmp_path / "a.tif", exif=tags)
    grey.save(tmp_path / "b.tif", save_all=True, append_images=[grey])
    write(tmp_path, {"c.tif": (tmp_path / "a.tif").read_bytes()[:9000], "d.HEIC": "a phone's"})
    outcome = detect(tmp_path)
    assert outcome.status == 1 and "c.tif" in outcome.err and "d.HEIC" in outcome.err
    images = json.loads((tmp_path / "out/detections.json").read_text())["images"]
    assert [each["name"] for each in images] == ["a", "b_frames/000001", "b_frames/000002"]
    assert images[0]["polygons"] == images[1]["polygons"] == images[2]["polygons"] != []


def test_detections_beside_labels_do_not_hide_them(photos, detect):
    for result_format in "json", "labelme":
        detect(photos, "--output", photos, "--format", result_format)
    assert load_dataset(photos).format == "labelme"


def test_an_unknown_device(photos, detect):
    assert "expected auto, cpu" in detect(photos, "--device", "gpu").err


WATCHED = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in ("torch", "detectron2", "timm"):
            raise SystemExit(f"{name} was asked for")
        if name == "openvino_telemetry":
            raise SystemExit("OpenVINO's usage statistics were loaded")
def refuse(event, _):
    if event.startswith(("socket.", "urllib.", "subprocess.", "os.fork")):
        print(event, file=sys.stderr)
        raise SystemExit(event)
sys.meta_path.insert(0, Absent())
sys.addaudithook(refuse)
from textdet.cli.main import main
sys.exit(main())
"""


def test_the_default_model_runs_without_torch_and_contacts_nothing(tmp_path, photos):
    (tmp_path / "home").mkdir()
    # No CI variable, at which OpenVINO would keep quiet anyway.
    environment = {"HOME": str(tmp_path / "home"), "PATH": os.environ["PATH"]}
    arguments = ["detect", photos, "--output", tmp_path / "out"]
    run = subprocess.run(
        [sys.executable, "-c", WATCHED, *arguments],
        cwd=REPOSITORY,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert not files(tmp_path / "home")
