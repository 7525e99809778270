import cv2
import numpy as np
import pytest
from detectron2.data import DatasetCatalog
from detectron2.structures import BoxMode
from hypothesis import given
from hypothesis import strategies as st

from tests.layouts import write_benchmark
from tests.recipes import small_config
from tests.samples import box, seeds, write
from textdet.training.config import load_config
from textdet.training.cropping import Crop, RandomCrop, warp
from textdet.training.datasets import load_named, load_training_data

CROPS = [
    RandomCrop.from_config(load_config(f"core_text/{n}.yaml", ["INPUT.CROP.SIZE", "128"]))
    for n in ("base", "quick")
]


@given(st.sampled_from(CROPS), seeds)
def test_labels_follow_the_pixels_through_a_crop(crop, seed):
    image = np.zeros((200, 300, 3), np.uint8)
    image[70:130, 90:210] = 255
    cropped = crop(Crop(image, [box(90, 70, 210, 130)]), np.random.default_rng(seed))
    drawn = np.zeros((128, 128), np.uint8)
    for each in cropped.instances:
        cv2.fillPoly(drawn, [((each.polygon - 0.5) * 16).round().astype(int)], 1, shift=4)
    wrong = (drawn != (cropped.image[..., 0] > 128)).astype(np.uint8)
    assert not cv2.erode(wrong, np.ones((3, 3))).any()


def test_a_word_that_is_mostly_cut_off_is_ignored():
    source = Crop(
        np.zeros((100, 200, 3), np.uint8), [box(x, 10, x + 40, 20) for x in (0, 70, 90, 120)]
    )
    cropped = warp(source, np.eye(2), np.zeros(2), 100, min_visible=0.5)
    assert [(each.ignored, each.polygon[:, 0].max()) for each in cropped.instances] == [
        (False, 40),
        (False, 100),
        (True, 100),
    ]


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
