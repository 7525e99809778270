import json

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import box, random_scene, seeds, turned
from textdet.choices import PROTOCOLS
from textdet.formats.records import TextInstance
from textdet.scoring.iou import Ranking, match_by_iou
from textdet.scoring.scene import Scene
from textdet.scoring.summary import summarise, why_zero
from textdet.scoring.thresholds import choose_threshold


@pytest.mark.parametrize("row", range(4))
def test_real_results_score_as_in_the_official_scripts(real_data, textdet, row):
    cases = json.loads((real_data / "scoring/expected.json").read_text())["cases"]
    assert len(cases) == 4
    expected = cases[row]
    files = [real_data / "scoring" / expected.pop(key) for key in ("truth", "results")]
    options = ["--iou", expected.pop("iou")] if "iou" in expected else []
    metrics = textdet(
        "evaluate", *files, "--protocol", expected["protocol"], *options, "--json"
    ).json()
    assert {key: metrics[key] for key in expected} == pytest.approx(expected, abs=5e-7)


@pytest.mark.parametrize("protocol", ["iou", "icdar13", "deteval", "totaltext"])
def test_generated_scenes_score_as_in_the_official_scripts(real_data, protocol):
    lines = (real_data / "scoring/protocol_cases.jsonl").read_text().splitlines()
    assert len(lines) == 150
    for case in map(json.loads, lines):
        truths = [box(*b, ignored=i) for b, i in zip(case["truth"], case["ignored"], strict=True)]
        metrics = summarise([Scene(truths, [box(*b) for b in case["detections"]])], protocol)
        assert [metrics["precision"], metrics["recall"]] == pytest.approx(case[protocol], abs=1e-6)


def score_plainly(scene, threshold):
    truths = [shapely.Polygon(each.polygon) for each in scene.truths if not each.ignored]
    ignored = [shapely.Polygon(each.polygon) for each in scene.truths if each.ignored]
    found = [shapely.Polygon(d.polygon) for d in sorted(scene.detections, key=lambda d: -d.score)]
    found = [d for d in found if not any((d & region).area > d.area / 2 for region in ignored)]
    ious = [[(t & d).area / (t | d).area for t in truths] for d in found]
    partner = {}
    for t in range(len(truths)):
        for d in range(len(found)):
            if ious[d][t] > threshold and d not in partner and t not in partner.values():
                partner[d] = t
    owners = [
        row.index(max(row))
        for d, row in zip(found, ious, strict=True)
        if row and 0.1 < max(row) <= threshold and max((d & t).area for t in truths) > 0.7 * d.area
    ]
    gained = len(set(owners) - set(partner.values()))
    mended_total = len(truths) + len(found) - len(owners) + gained
    return {
        "matched": len(partner),
        "detections": len(found),
        "sub_texts": len(owners),
        "sub_text_share": len(owners) / max(len(found) + len(truths) - 2 * len(partner), 1),
        "hmean_upper_bound": 2 * (len(partner) + gained) / max(mended_total, 1),
        "ap": sum(n / (d + 1) for n, d in enumerate(sorted(partner), 1)) / max(len(truths), 1),
    }


@given(seeds, st.sampled_from([0.3, 0.5, 0.7, 0.8]))
def test_iou_protocol_equals_a_plain_loop(seed, threshold):
    scene = random_scene(seed)
    expected, metrics = score_plainly(scene, threshold), summarise([scene], "iou", threshold)
    assert {key: metrics[key] or 0 for key in expected} == pytest.approx(expected)


@given(seeds, st.floats(0, 1))
def test_cutting_the_ranking_equals_scoring_again(seed, threshold):
    scene = random_scene(seed)
    assert (
        Ranking([match_by_iou(scene)]).tally_from(threshold)
        == match_by_iou(scene.above(threshold)).tally()
    )


def test_a_truth_takes_the_first_free_detection_and_not_the_best():
    truths, detections = (
        [box(0, 0, 100, 20), box(40, 0, 140, 20)],
        [box(20, 0, 120, 20), box(0, 0, 100, 20)],
    )
    assert summarise([Scene(truths, detections)])["matched"] == 1
    assert summarise([Scene(truths, detections[::-1])])["matched"] == 2


@pytest.mark.parametrize(
    ("truth", "found", "matched"),
    [
        ((300, 20, 0), (300, 20, 20), 1),  # their plain IoU is 0.1
        ((300, 20, 0), (300, 20, 25), 0),
        ((300, 20, 40), (300, 20, 50), 1),
        ((300, 20, 88), (300, 20, -88), 1),
        ((300, 20, 0), (300, 20, 90), 0),
        ((300, 20, 10), (140, 20, 10), 0),
    ],
)
def test_td500_compares_upright_rectangles_and_angles(truth, found, matched):
    scene = Scene(*([TextInstance(turned(400, 400, *each))] for each in (truth, found)))
    assert summarise([scene], "td500")["matched"] == matched


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_handles_ignored_regions_and_empty_images(protocol):
    word, unreadable = box(0, 0, 90, 20), box(0, 50, 90, 70, ignored=True)
    scenes = [
        Scene([word, unreadable], [word, unreadable]),
        Scene([word], []),
        Scene([], [word]),
        Scene([], []),
    ]
    metrics = summarise(scenes, protocol)
    assert (metrics["protocol"], metrics["precision"], metrics["recall"]) == (protocol, 0.5, 0.5)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_chosen_threshold_parts_true_detections_from_false(protocol):
    scene = Scene(
        [box(0, 0, 90, 20)], [box(0, 0, 90, 20, score=0.7), box(0, 50, 90, 70, score=0.4)]
    )
    assert 0.4 < choose_threshold([scene], protocol) <= 0.7


@pytest.mark.parametrize(
    ("detections", "reason"),
    [
        ([], "nothing was predicted"),
        ([box(0, 0, 90, 20, score=0.1)], "nothing passed the score threshold 0.5"),
        ([box(0, 50, 90, 70, score=0.9)], "nothing overlapped the labelled text:"),
        ([box(0, 0, 30, 20, score=0.9)], "best IoU is 0.33"),
    ],
)
def test_hmean_of_zero_is_explained(detections, reason):
    assert reason in why_zero([Scene([box(0, 0, 90, 20)], detections)], 0.5)
