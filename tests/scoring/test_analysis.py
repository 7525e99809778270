import pytest
from hypothesis import given

from tests.samples import box, random_scene, seeds
from textdet.scoring.evaluation import Evaluation
from textdet.scoring.scene import Collage, Scene
from textdet.scoring.summary import summarise


def analyse(*scenes):
    return Evaluation([], scenes, "iou", 0.5).metrics


@pytest.mark.parametrize(
    ("detections", "kind", "false", "lost", "hmean"),
    [
        ([(0, 0, 100, 20), (2, 0, 100, 20), (120, 0, 220, 20)], "duplicate", 1, 0, 6 / 7),
        ([(0, 0, 40, 20), (60, 0, 100, 20), (120, 0, 220, 20)], "sub_text", 2, 1, 4 / 7),
        ([(0, 0, 220, 20)], "merged_words", 1, 2, 2 / 5),
        ([(0, 0, 100, 50), (120, 0, 220, 20)], "loose_box", 1, 1, 4 / 6),
        ([(0, 0, 100, 20), (120, 0, 220, 20), (0, 90, 50, 99)], "background", 1, 0, 6 / 7),
        ([(0, 0, 100, 20)], "miss", 0, 1, 4 / 5),
    ],
)
def test_each_kind_of_error_and_its_cost(detections, kind, false, lost, hmean):
    truths = [box(0, 0, 100, 20), box(120, 0, 220, 20)]
    metrics = analyse(
        Scene(truths, [box(*each) for each in detections]), Scene(truths[:1], truths[:1])
    )
    errors = metrics["analysis"]["errors"]
    assert errors.pop(kind) == pytest.approx(
        {"detections": false, "truths": lost, "hmean_cost": 1 - hmean}
    )
    assert not any(value for other in errors.values() for value in other.values())


@given(seeds)
def test_kinds_and_splits_account_for_everything(seed):
    metrics = analyse(random_scene(seed), random_scene(seed + 1))
    analysis = metrics["analysis"]
    for side in "detections", "truths":
        assert (
            sum(row[side] for row in analysis["errors"].values())
            == metrics[side] - metrics["matched"]
        )
        for split in "by_size", "by_aspect":
            assert sum(row[side] for row in analysis[split].values()) == metrics[side]
    assert analysis["errors"]["sub_text"]["detections"] == metrics["sub_texts"]
    assert metrics["hmean"] + analysis["errors"]["sub_text"]["hmean_cost"] == pytest.approx(
        metrics["hmean_upper_bound"]
    )


@given(seeds)
def test_a_collage_scores_as_its_images_do(seed):
    scenes = [random_scene(seed + number) for number in range(3)]
    assert summarise([Collage(scenes)]) == summarise(scenes)


def test_splits_by_size_aspect_and_script():
    truths = [box(0, 0, 100, 10, script="Latin"), box(0, 50, 60, 90, script="Arabic")]
    analysis = analyse(Scene(truths, truths[:1]))["analysis"]
    recalls = {
        name: row["recall"]
        for split in ("size", "aspect", "script")
        for name, row in analysis[f"by_{split}"].items()
    }
    assert recalls == {"8 to 16": 1, "32 to 64": 0, "under 2": 0, "Latin": 1, "Arabic": 0}
