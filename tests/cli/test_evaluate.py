import json
import subprocess
import sys

import pytest

from tests.layouts import SPELLINGS, joined, listing, scenes_for
from tests.samples import QUAD, REPOSITORY, box, write

LABELS = {"gt_img_1.txt": f"{QUAD},a", "gt_img_2.txt": f"{QUAD},b"}
POINTS = box(10, 10, 50, 30).polygon.tolist()


@pytest.fixture
def evaluate(tmp_path, textdet):
    def run(results, *options, labels=LABELS):
        folders = write(tmp_path / "truth", labels), write(tmp_path / "results", results)
        return textdet("evaluate", *folders, *options)

    return run


@pytest.mark.parametrize(
    "results",
    [
        {"res_img_1.txt": "10,30,50,30,50,10,10,10"},
        {"deep/IMG_1.jpg.txt": QUAD},
        {"img_1.json": json.dumps({"polygons": [sum(POINTS, [])], "scores": [0.9]})},  # noqa: RUF017
        {"det_results.txt": f"img_1.jpg\t{json.dumps([POINTS])}"},
    ],
    ids=["anticlockwise", "other names", "mmocr", "paddleocr"],
)
def test_other_tools_results_are_scored_and_a_missing_file_is_named(evaluate, results):
    outcome = evaluate(results, "--json")
    assert (outcome.json()["precision"], outcome.json()["recall"]) == (1, 0.5)
    assert "image with no results (no detections): img_2" in outcome.err


def test_coco_results_pair_by_image_id(evaluate):
    labels = {"a.json": listing("coco", {"1.jpg": [], "0.jpg": [box(10, 10, 50, 30)]})}
    results = {"a.json": json.dumps([{"image_id": 1, "bbox": [10, 10, 40, 20], "score": 0.8}])}
    assert evaluate(results, "--json", labels=labels).json()["ap"] == 1


def test_coco_ids_are_not_taken_for_file_names(evaluate):
    results = {"a.json": json.dumps([{"image_id": 1, "bbox": [10, 10, 40, 20]}])}
    assert "must be COCO's too" in evaluate(results, labels={"1.txt": QUAD}).err


def test_results_pair_within_their_own_subfolder(evaluate):
    labels = {"1.txt": "", "day/1.txt": "", "night/1.txt": QUAD}
    assert evaluate({"night/res_1.txt": QUAD}, "--json", labels=labels).json()["hmean"] == 1


def test_two_single_files_pair_whatever_their_names(tmp_path, textdet):
    write(tmp_path, {"truth.txt": QUAD, "found.txt": QUAD})
    assert (
        textdet("evaluate", tmp_path / "truth.txt", tmp_path / "found.txt", "--json").json()[
            "hmean"
        ]
        == 1
    )


def test_results_for_no_labelled_image_show_both_patterns(evaluate):
    outcome = evaluate({"photo-1.txt": QUAD})
    assert (outcome.status, outcome.out) == (1, "")
    assert "the labels are for img_1, img_2, and the results for photo-1" in outcome.err


def test_results_without_labels_are_named(evaluate):
    assert (
        "results with no labels (left out): img_3"
        in evaluate({"img_1.txt": QUAD, "img_3.txt": QUAD}).err
    )


def test_hmean_of_zero_is_explained(evaluate):
    assert "Hmean is 0 because nothing was predicted" in evaluate({"res_img_1.txt": ""}).out


def test_the_iou_threshold(evaluate):
    results = {"res_img_1.txt": "10,10,38,10,38,30,10,30"}
    assert [evaluate(results, "--json", "--iou", t).json()["matched"] for t in (0.65, 0.75)] == [
        1,
        0,
    ]
    assert "has no IoU threshold" in evaluate(results, "--iou", 0.7, "--protocol", "deteval").err
    assert "between 0 and 1" in evaluate(results, "--iou", 50).err


@pytest.mark.parametrize("way", [1, -1], ids=["x, y", "y, x"])
def test_total_text_results_in_either_order(evaluate, way):
    made = [instances for _, instances in scenes_for("totaltext", 4)]
    labels = {f"poly_gt_img{n}.txt": SPELLINGS["totaltext"](each) for n, each in enumerate(made)}
    results = {
        f"img{n}.txt": "\n".join(joined(i.polygon[:, ::way]) for i in each)
        for n, each in enumerate(made)
    }
    assert (
        evaluate(results, "--json", "--protocol", "totaltext", labels=labels).json()["hmean"] == 1
    )


def test_scoring_and_inspecting_import_no_torch(tmp_path):
    folder = write(tmp_path / "set", LABELS)
    program = f"""
import sys
from textdet.cli.main import main
assert main(["evaluate", r"{folder}", r"{folder}", "--report", r"{tmp_path / "a.html"}"]) == 0
assert main(["inspect", r"{folder}"]) == 0
assert not {{"torch", "detectron2"}} & set(sys.modules)
"""
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=REPOSITORY, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
