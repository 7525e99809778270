from collections import Counter

import numpy as np
import pytest

from tests.samples import contents
from textdet.formats.datasets import load_dataset
from textdet.scoring.scene import Scene
from textdet.scoring.summary import summarise


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("icdar2015/ch4_training_localization_transcription_gt", ("icdar2015", 1000, 11886, 7418)),
        ("icdar2015/Challenge4_Test_Task1_GT", ("icdar2015", 500, 5230, 3153)),
        ("msra_td500/train", ("td500", 300, 1068, 101)),
        ("formats/icdar2015_test_coco.json", ("coco", 500, 5230, 3153)),
        ("formats/icdar2015_test_mmocr.json", ("mmocr", 500, 5230, 3153)),
        ("formats/icdar2015_test_paddleocr.txt", ("paddleocr", 500, 5230, 3153)),
        ("formats/icdar2013_train.zip", ("icdar2013", 229, 849, 0)),
        ("formats/hust_tr400.zip", ("td500", 400, 1031, 25)),
        ("formats/ctw1500_test_v1.zip", ("ctw1500_v1", 500, 3068, 0)),
        ("formats/ctw1500_test_v2.zip", ("ctw1500_v2", 500, 3075, 387)),
    ],
)
def test_counts(real_data, textdet, source, expected):
    found = textdet("inspect", real_data / source, "--json").json()
    assert (found["format"], found["images"], found["instances"], found["ignored"]) == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("formats/icdar2015_test_coco.json", "scoring/icdar2015_truth.zip"),
        ("formats/icdar2015_test_mmocr.json", "scoring/icdar2015_truth.zip"),
        ("formats/icdar2015_test_paddleocr.txt", "scoring/icdar2015_truth.zip"),
        ("formats/ctw1500_test_v1.zip", "scoring/ctw1500_truth.zip"),
    ],
)
def test_two_formats_of_the_same_labels_agree(real_data, first, second):
    first, second = (contents(load_dataset(real_data / each)) for each in (first, second))
    assert {k: sorted(v) for k, v in first.items()} == {k: sorted(v) for k, v in second.items()}


def test_both_versions_of_a_ctw1500_training_image_mark_the_same_lines(real_data):
    folder = real_data / "formats/ctw1500_train_sample"
    old, new = (
        load_dataset(folder, label_format=f).records[0] for f in ("ctw1500_v1", "ctw1500_xml")
    )
    assert old.image_path == new.image_path == folder / "train_images/0001.jpg"
    assert new.instances[0].text == "MEXICO, D. F."
    assert summarise([Scene(old.instances, new.instances)])["hmean"] == 1


def test_splits(real_benchmarks):
    def names(dataset):
        return [record.image_path.stem for record in load_dataset(dataset).records]

    assert names("icdar2015_train") == [f"img_{n}" for n in range(1, 901)]
    assert names("icdar2015_val") == [f"img_{n}" for n in range(901, 1001)]
    everything, validation = names("msra_td500_trainval"), names("msra_td500_val")
    assert len(validation) == 50
    assert validation == sorted(everything)[::6]
    assert Counter(validation + names("msra_td500_train")) == Counter(everything)


def test_anchor_coverage_and_fit(real_data, textdet):
    anchors = textdet("inspect", real_data / "formats/ctw1500_test_v1.zip", "--json").json()[
        "anchors"
    ]
    assert anchors["core_text"]["coverage"] == pytest.approx(0.92, abs=0.005)
    assert anchors["fitted"]["coverage"] > anchors["core_text"]["coverage"]
    assert np.median(anchors["fitted"]["aspect_ratios"]) < 0.5
