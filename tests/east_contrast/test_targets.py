import numpy as np
import pytest
import torch
from hypothesis import given

from east_contrast.targets import draw_targets, shrink_quadrangles
from tests.samples import box, iou, seeds, turned, write
from textdet.formats.datasets import load_dataset
from textdet.formats.records import TextInstance
from textdet.inference.decoding import DecodingSettings, decode
from textdet.scoring.scene import Scene
from textdet.scoring.summary import summarise

COMPACT = DecodingSettings(pixel_threshold=0.8, merge_iou=0.6, nearest_sides=True)
both_decoders = pytest.mark.parametrize(
    "settings", [DecodingSettings(), COMPACT], ids=["paper", "compact"]
)


def maps(instances, height, width):
    targets = draw_targets(instances, height, width, 0.3)
    return {
        "scores": targets.text.float().numpy(),
        "distances": targets.distances.numpy(),
        "angles": targets.angles.numpy(),
    }


def test_shrinking_moves_each_side_by_a_share_of_the_short_one():
    (shrunk,) = shrink_quadrangles(box(0, 0, 100, 20).polygon[None], 0.3)
    np.testing.assert_allclose(shrunk, box(6, 6, 94, 14).polygon)


@given(seeds)
def test_words_drawn_together_equal_words_drawn_one_by_one(seed):
    rng = np.random.default_rng(seed)
    words = [
        TextInstance(turned(30 + 60 * n, *rng.uniform([0, 1, 1, -90], [60, 45, 20, 90])))
        for n in range(4)
    ]
    together = draw_targets(words, 60, 220, 0.3)
    alone = [draw_targets([word], 60, 220, 0.3) for word in words]
    assert all(each.text.any() for each in alone)
    for name in "distances", "angles", "word_sizes":
        total = sum(getattr(each, name) for each in alone)
        torch.testing.assert_close(getattr(together, name), total)


@both_decoders
def test_round_trip_of_the_icdar2015_test_labels(real_benchmarks, settings):
    scenes = [
        Scene(record.instances, decode("rbox_maps", maps(record.instances, 720, 1280), settings))
        for record in load_dataset("icdar2015_test", images=False).records
    ]
    metrics = summarise(scenes)
    print(f"Hmean {metrics['hmean']:.4f}")
    assert metrics["truths"] == 2077
    assert metrics["hmean"] >= 0.98


@both_decoders
def test_each_angle_decodes_to_itself_with_its_own_score(settings):
    angles = [0, 44, 45, 46, 90, -44, -45, -46, -90]
    words = [
        TextInstance(turned(60 + 120 * n, 60, 90, 24, angle)) for n, angle in enumerate(angles)
    ]
    outputs, scores = maps(words, 120, 1080), np.linspace(0.99, 0.91, 9)
    outputs["scores"] *= np.repeat(scores, 30)
    found = decode("rbox_maps", outputs, settings)
    assert [each.score for each in found] == pytest.approx(scores)
    assert min(iou(a.polygon, b.polygon) for a, b in zip(words, found, strict=True)) > 0.99


@both_decoders
@pytest.mark.parametrize(
    "polygons",
    [
        [turned(400, 380, 300, 20, 45), turned(380, 400, 300, 20, 45)],
        [turned(400, 400, 750, 25, 3)],
        [turned(20 + 40 * x, 8 + 16 * y, 32, 12, 0) for x in range(20) for y in range(50)],
    ],
    ids=["parallel diagonals", "a 30:1 line", "a thousand words"],
)
def test_hard_layouts_come_back_whole(settings, polygons):
    words = list(map(TextInstance, polygons))
    found = decode("rbox_maps", maps(words, 800, 800), settings)
    assert summarise([Scene(words, found)], "iou", 0.95)["hmean"] == 1


@pytest.mark.parametrize(("score_by_peak", "best"), [(False, 1), (True, 0)])
def test_a_box_is_scored_by_its_mean_or_by_its_surest_pixel(score_by_peak, best):
    words = [box(8, 8, 112, 40), box(128, 8, 232, 40)]
    outputs = maps(words, 48, 240)
    outputs["scores"] *= np.repeat([0.92, 0.98], 30)
    outputs["scores"][6, 15] = 0.999
    first, second = decode("rbox_maps", outputs, DecodingSettings(score_by_peak=score_by_peak))
    assert iou(first.polygon, words[best].polygon) > 0.99
    assert 1 > first.score > second.score > 0.5


def test_all_vertex_orders_give_equal_targets(tmp_path):
    corners = np.array([[12, 20], [70, 10], [76, 34], [15, 47]])
    orders = [np.roll(corners[::way], start, axis=0) for way in (1, -1) for start in range(4)]
    write(
        tmp_path,
        {f"gt_{n}.txt": ",".join(map(str, each.flat)) + ",a" for n, each in enumerate(orders)},
    )
    first, *others = (
        draw_targets(r.instances, 64, 96, 0.3) for r in load_dataset(tmp_path).records
    )
    assert first.text.any()
    torch.testing.assert_close(others, [first] * 7, rtol=0, atol=0)
