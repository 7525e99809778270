"""The path around the network, which a finder of white bars stands in for."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from east_contrast.targets import draw_targets
from tests.samples import box, turned
from textdet.formats.records import TextInstance
from textdet.geometry.rotated_boxes import min_area_rectangle
from textdet.inference.decoding import DecodingSettings
from textdet.inference.pipeline import InferenceSettings, Pipeline
from textdet.inference.pyramid import add_huge_text
from textdet.inference.tiles import OVERLAP, plan_tiles, rejoin
from textdet.scoring.scene import Scene
from textdet.scoring.summary import summarise

TILE = 640


def picture(width, height, polygons):
    image = np.zeros((height, width, 3), np.uint8)
    for polygon in polygons:
        cv2.fillPoly(image, [np.rint((polygon - 0.5) * 16).astype(int)], (255,) * 3, shift=4)
    return image


def bar_finder(most=None, tallest=100):
    def network(image):
        assert max(image.shape) <= TILE
        white = (image[..., 0] > 127).view(np.uint8)
        parts = cv2.findContours(white, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        bars = [
            TextInstance(min_area_rectangle(part[:, 0] + 0.5))
            for part in parts
            if 4 < min(cv2.minAreaRect(part)[1]) <= tallest
        ]
        targets = draw_targets(bars[:most], *image.shape[:2], 0.3)
        maps = targets.text.float(), targets.distances, targets.angles
        return dict(zip(("scores", "distances", "angles"), map(np.asarray, maps), strict=True))

    return network


def hmean(width, height, polygons, network=None, **changes):
    settings = InferenceSettings(
        "rbox_maps", DecodingSettings(), 0, TILE, **{"all_sizes": True} | changes
    )
    found = Pipeline(network or bar_finder(), settings)(picture(width, height, polygons))
    return summarise([Scene(list(map(TextInstance, polygons)), found)], "iou", 0.75)["hmean"]


@given(st.integers(1, 9000), st.integers(1, 9000), st.integers(256, 2000))
def test_tiles_cover_the_image_and_overlap(width, height, side):
    tiles = plan_tiles(width, height, side)
    for axis, length in enumerate((width, height)):
        starts, ends = np.unique(tiles[:, axis::2], axis=0).T
        assert (starts[0], ends[-1]) == (0, length)
        assert (ends - starts).max() <= side
        assert (ends[:-1] - starts[1:] >= OVERLAP).all()


@given(st.floats(380, 620), st.floats(380, 620), st.floats(30, 600), st.floats(-90, 90))
def test_a_word_anywhere_near_the_seams_is_one_polygon(x, y, length, degrees):
    assert hmean(1000, 1000, [turned(x, y, length, 24, degrees)]) == 1


def test_parallel_lines_across_many_tiles_stay_whole_and_apart():
    assert hmean(3000, 400, [turned(1500, y, 2800, 20, 2) for y in (180, 210)]) == 1


@pytest.mark.parametrize(("width", "height"), [(600, 15000), (8000, 6000), (992, 48)])
def test_small_text_in_a_large_image(width, height):
    words = [turned(width * share, height * share, 40, 12, 0) for share in (0.2, 0.5, 0.8)]
    assert hmean(width, height, words) == 1


def test_at_one_size_a_large_image_is_shrunk():
    assert hmean(4000, 3000, [turned(900, 900, 40, 12, 0)], all_sizes=False) == 0
    assert hmean(4000, 3000, [turned(900, 900, 900, 300, 20)], all_sizes=False) == 1


def test_huge_lettering_is_found_beside_small():
    assert hmean(2400, 1600, [turned(1200, 600, 2000, 700, 5), turned(90, 1500, 60, 14, 0)]) == 1


def test_text_too_tall_for_the_network_needs_a_handover_below_it():
    words, network = [turned(300, 300, 400, 80, 0)], bar_finder(tallest=60)
    assert hmean(600, 600, words, network) == 0
    assert hmean(600, 600, words, network, handover_height=15) == 1


def test_a_network_that_gives_only_so_many_words_still_finds_a_whole_page():
    words = [turned(20 + 40 * x, 12 + 24 * y, 32, 12, 0) for x in range(40) for y in range(50)]
    assert hmean(1600, 1200, words, bar_finder(most=100)) < 0.9
    assert hmean(1600, 1200, words, bar_finder(most=100), words_per_pass=80) == 1


@pytest.mark.parametrize(("whole_score", "kept"), [(0.6, [0.8, 0.6]), (0.3, [0.9, 0.7, 0.8])])
def test_a_huge_word_replaces_its_fragments_unless_they_are_far_surer(whole_score, kept):
    fragments = [box(0, 0, 200, 150, score=0.9), box(300, 0, 500, 150, score=0.7)]
    small_print, whole = box(210, 130, 290, 145, score=0.8), box(0, 0, 500, 150, score=whole_score)
    too_low = box(600, 0, 700, 40, score=1.0)
    merged = add_huge_text([*fragments, small_print], [whole, too_low], 0.25, 24)
    assert [each.score for each in merged] == kept


def test_a_deep_curve_of_small_text_is_not_huge():
    bend = np.array([[0, 0], [200, 200], [400, 0], [400, 40], [200, 240], [0, 40.0]])
    assert not add_huge_text([], [TextInstance(bend, score=1.0)], 0.25, 24)


def test_curved_pieces_are_joined_along_their_outlines():
    left = TextInstance(np.array([[100, 100], [564, 300], [564, 330], [100, 130.0]]), score=0.9)
    right = np.array([[436, 245], [564, 300], [900, 100], [900, 130], [564, 330], [436, 275.0]])
    by_tile = [[left], [TextInstance(right, score=0.8)]]
    (joined,) = rejoin(plan_tiles(1000, 400, TILE), by_tile, curved=True)
    assert cv2.contourArea(joined.polygon.astype(np.float32)) == pytest.approx(800 * 30, rel=0.02)
