from dataclasses import replace
from itertools import repeat

import cv2
import numpy as np
import pytest
import torch
from detectron2.data import DatasetCatalog
from detectron2.structures import BoxMode
from hypothesis import given
from hypothesis import strategies as st

from tests.layouts import write_benchmark
from tests.recipes import METHODS, small_config
from tests.samples import box, seeds, write
from textdet.formats.datasets import load_dataset
from textdet.formats.records import ImageRecord
from textdet.synth.datasets import write_dataset
from textdet.synth.settings import SceneSettings
from textdet.training.config import load_config
from textdet.training.cropping import Crop, RandomCrop, warp
from textdet.training.datasets import load_named, load_training_data
from textdet.training.loader import TrainingSamples, training_batches
from textdet.training.mosaic import mosaic

CROPS = [
    RandomCrop.from_config(load_config(f"core_text/{n}.yaml", ["INPUT.CROP.SIZE", "128"]))
    for n in ("base", "quick")
]


def assert_labels_are_the_white_pixels(cropped):
    drawn = np.zeros(cropped.image.shape[:2], np.uint8)
    for each in cropped.instances:
        cv2.fillPoly(drawn, [((each.polygon - 0.5) * 16).round().astype(int)], 1, shift=4)
    wrong = (drawn != (cropped.image[..., 0] > 128)).astype(np.uint8)
    assert not cv2.erode(wrong, np.ones((3, 3))).any()


@given(st.sampled_from(CROPS), seeds)
def test_labels_follow_the_pixels_through_a_crop(crop, seed):
    image = np.zeros((200, 300, 3), np.uint8)
    image[70:130, 90:210] = 255
    cropped = crop(Crop(image, [box(90, 70, 210, 130)]), np.random.default_rng(seed))
    assert_labels_are_the_white_pixels(cropped)


def test_a_word_that_is_mostly_cut_off_is_ignored():
    source = Crop(
        np.zeros((100, 200, 3), np.uint8), [box(x, 10, x + 40, 20) for x in (0, 70, 90, 120)]
    )
    cropped = warp(source, np.eye(2), np.zeros(2), (100, 100), min_visible=0.5)
    assert [(each.ignored, each.polygon[:, 0].max()) for each in cropped.instances] == [
        (False, 40),
        (False, 100),
        (True, 100),
    ]


@given(seeds)
def test_a_mosaic_is_filled_and_its_labels_follow_the_pixels(seed):
    image = np.full((300, 400, 3), 20, np.uint8)
    image[130:170, 170:230] = 255
    sources, crop = repeat(Crop(image, [box(170, 130, 230, 170)])), replace(CROPS[1], size=256)
    assert_labels_are_the_white_pixels(mosaic(sources, crop, (3, 4), np.random.default_rng(seed)))


def test_held_images_are_decoded_once_and_any_crop_can_be_taken_first(tmp_path, monkeypatch):
    write_dataset(tmp_path, SceneSettings(128, 128), 5, seed=0)
    records, reads = load_dataset(tmp_path).records, []
    settings = {"DATALOADER.CROPS_PER_IMAGE": 3, "INPUT.MOSAIC": (2, 2)}
    cfg, read = small_config("core_text", settings), ImageRecord.read_image
    monkeypatch.setattr(ImageRecord, "read_image", lambda self: reads.append(1) or read(self))
    samples = TrainingSamples(cfg, records)
    crops = [samples[number]["image"] for number in range(2 * 3 * 96 // 4)]
    assert len(reads) <= 2 * 96
    for number in 30, 100:
        assert TrainingSamples(cfg, records)[number]["image"].equal(crops[number])


@pytest.mark.parametrize("method", METHODS)
def test_loader_processes_give_the_same_batches(tmp_path, method):
    write_dataset(tmp_path, SceneSettings(128, 128), 5, seed=0)

    def tensors(loaders):
        cfg = small_config(method, {"DATALOADER.NUM_WORKERS": loaders})
        batches = training_batches(
            cfg, load_dataset(tmp_path).records, range(3), torch.device("cpu")
        )
        return [
            (s["image"], s["instances"].gt_boxes.tensor)
            if "image" in s
            else (s["views"], s["targets"])
            for batch in batches
            for s in batch
        ]

    torch.testing.assert_close(tensors(2), tensors(0), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("all_sizes", "height", "seen"), [(False, 200, 64), (True, 200, 50), (True, 40, 40)]
)
def test_a_large_photo_is_cropped_at_the_scale_that_detection_will_use(all_sizes, height, seen):
    image = np.zeros((3000, 4000, 3), np.uint8)
    image[700 : 700 + height, 900:1100] = 255
    crop = replace(
        CROPS[1],
        size=256,
        scales=(1, 1),
        max_aspect=1,
        max_degrees=0,
        around_text=1,
        all_sizes=all_sizes,
    )
    cropped = crop(Crop(image, [box(900, 700, 1100, 700 + height)]), np.random.default_rng(0))
    assert np.ptp(cropped.instances[0].polygon[:, 1]) == pytest.approx(seen)
    assert_labels_are_the_white_pixels(cropped)


def test_images_repeat_by_the_root_of_their_words():
    records = [ImageRecord(str(count), [box(0, 0, 9, 9)] * count) for count in (0, 1, 9)]
    cfg = small_config("core_text", {"DATALOADER.REPEAT_BY_WORDS": True})
    assert [r.name for r in TrainingSamples(cfg, records).sources.records] == list("01999")


def test_generated_scenes_join_the_stream_on_the_training_photos(tmp_path):
    records = [ImageRecord("a", [], write(tmp_path, {"a.png": (1280, 720)}) / "a.png")]
    settings = {"SYNTH.SHARE": 0.5, "SYNTH.PHOTO_SHARE": 1.0, "INPUT.CROP.SIZE": 384}
    cfg = small_config("core_text", settings)
    samples = TrainingSamples(cfg, records)
    crops = [samples[number]["crop"] for number in range(20)]
    assert not any(crop.instances for crop in crops[::2])
    assert all(crop.instances for crop in crops[1::2])
    assert np.median([crop.image for crop in crops[1::2]]) == 255  # the photo's white


def test_benchmarks_mix_and_a_seeded_share_is_held_out(benchmark_root):
    names = ["icdar2013_trainval", "totaltext_trainval", "hust_tr400_trainval"]
    for name in names:
        write_benchmark(benchmark_root, name, 7)
    cfg = small_config("core_text", {"DATASETS.TRAIN": names, "DATASETS.VAL": []})
    splits = [load_training_data(cfg) for _ in range(2)]
    trained = {record.image_path for record in splits[0][0]}
    held = [{record.image_path for record in validation.records} for _, (validation,) in splits]
    assert (len(trained), len(held[0])) == (19, 2)
    assert held[0] == held[1] and not trained & held[0]


def test_a_dataset_registered_with_detectron2(tmp_path, request):
    annotation = {"bbox": [5, 5, 25, 15], "bbox_mode": BoxMode.XYXY_ABS, "iscrowd": 1}
    entry = {
        "file_name": str(write(tmp_path, {"a.jpg": (32, 32)}) / "a.jpg"),
        "annotations": [annotation],
    }
    DatasetCatalog.register("signs", lambda: [entry])
    request.addfinalizer(lambda: DatasetCatalog.remove("signs"))
    (instance,) = load_named(small_config("core_text"), "signs").records[0].instances
    assert instance.ignored
    assert instance.polygon == pytest.approx(box(5, 5, 25, 15).polygon)


def test_shear_keeps_upright_strokes_upright_and_labels_on_their_ink():
    image = np.zeros((300, 300, 3), np.uint8)
    image[140:160, 110:190] = 255
    settings = {"MAX_SHEAR": 0.5, "MAX_DEGREES": 0.0, "AROUND_TEXT": 1.0}
    cfg = small_config("core_text", {f"INPUT.CROP.{k}": v for k, v in settings.items()})
    slopes = []
    for seed in range(20):
        source = Crop(image, [box(110, 140, 190, 160)])
        crop = RandomCrop.from_config(cfg)(source, np.random.default_rng(seed), (200, 200))
        polygon = crop.instances[0].polygon
        assert len(np.unique(polygon[:, 0].round(6))) == 2
        rows, columns = np.nonzero(crop.image[..., 0] > 200)
        np.testing.assert_allclose([columns.mean(), rows.mean()], polygon.mean(0) - 0.5, atol=1)
        slopes.append(np.polyfit(columns, rows, 1)[0])
    assert -0.5 < min(slopes) < -0.1 and 0.1 < max(slopes) < 0.5


def test_crops_with_no_word_can_favour_edges():
    image = np.zeros((480, 640, 3), np.uint8)
    image[100:160, 400:520] = (np.arange(120) // 6 % 2 * 255)[:, None]
    source, rng = Crop(image, []), np.random.default_rng(0)
    places = np.array([source.busy_place(rng) for _ in range(100)])
    assert (np.abs(places - (460, 130)) < (80, 50)).all(axis=1).mean() > 0.9
