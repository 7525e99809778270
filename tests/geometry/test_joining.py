import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import iou, random_scene, seeds, turned
from textdet.geometry.polygons import box_polygon, raw_shapes
from textdet.inference.decoding import DecodingSettings, Outlines, choose_outlines


def joined(spans, degrees=0, scores=None, embeddings=None, **settings):
    """`spans` are where pieces of lines 20 high start and end, and how far across they lie."""
    turn = np.exp(1j * np.radians(degrees))
    centres = [complex((start + end) / 2, across) * turn for start, end, across in spans]
    polygons = [
        turned(centre.real, centre.imag, end - start, 20, degrees)
        for centre, (start, end, _) in zip(centres, spans, strict=True)
    ]
    scores = np.array(scores or np.linspace(0.9, 0.5, len(spans)))
    outlines = Outlines(polygons, scores, np.array(embeddings or [[1.0]] * len(spans)))
    return choose_outlines(outlines, DecodingSettings(join=True, **settings))


@given(st.floats(-180, 180))
def test_a_chain_of_fragments_is_one_line_with_the_best_score(degrees):
    (line,), scores = joined([(-40, 40, 0), (90, 200, 0), (20, 92, 0), (-200, -20, 0)], degrees)
    assert iou(line, turned(0, 0, 400, 20, degrees)) > 0.99
    assert scores.tolist() == [0.9]


@pytest.mark.parametrize("gap", [0, 1])
@pytest.mark.parametrize("across", [16, 24])
def test_lines_above_each_other_stay_apart(gap, across):
    assert len(joined([(0, 200, 0), (20, 220, across)], 30, join_gap=gap)[0]) == 2


@pytest.mark.parametrize(("gap", "lines"), [(0, 2), (0.5, 2), (1, 1)])
def test_a_gap_is_bridged_only_up_to_the_setting(gap, lines):
    assert len(joined([(0, 100, 0), (115, 200, 0)], join_gap=gap)[0]) == lines


@pytest.mark.parametrize("changes", [{"embeddings": [[1, 0], [0.6, 0.8]]}, {"scores": [0.9, 0.1]}])
def test_a_fragment_must_be_alike_and_sure_enough(changes):
    spans = [(0, 100, 0), (80, 200, 0)]
    assert (len(joined(spans)[0]), len(joined(spans, **changes)[0])) == (1, 2)


@pytest.mark.parametrize(
    ("boxes", "kept"),
    [
        ([(0, 0, 200, 20), (0, -8, 200, 28)], [0]),
        ([(0, 0, 200, 20), (0, 19, 200, 39), (0, 0, 200, 39)], [0, 1]),
        ([(0, 0, 400, 150), (100, 100, 180, 115)], [0, 1]),
        ([(0, 0, 300, 20), (10, 0, 50, 20)], [0]),
        ([(0, 0, 100, 20), (98, 17, 200, 37)], [0, 1]),
    ],
    ids=["loose", "over two lines", "small text in large", "fragment inside", "corner to corner"],
)
def test_boxes_that_continue_no_line_change_none(boxes, kept):
    polygons = [box_polygon(*each) for each in boxes]
    outlines = Outlines(polygons, np.linspace(0.9, 0.7, len(boxes)), np.ones((len(boxes), 1)))
    lines, _ = choose_outlines(outlines, DecodingSettings(curved=True, join=True))
    np.testing.assert_array_equal(lines, [polygons[index] for index in kept])


@given(seeds, st.sampled_from([0, 1]))
def test_joining_gives_sound_polygons_and_no_more_of_them(seed, gap):
    scene = random_scene(seed, 30)
    polygons = [each.polygon for each in scene.detections]
    outlines = Outlines(polygons, scene.scores, np.ones((len(polygons), 1)))
    _, plain = choose_outlines(outlines, DecodingSettings())
    lines, scores = choose_outlines(
        outlines, DecodingSettings(curved=True, join=True, join_gap=gap)
    )
    assert len(scores) <= len(plain) and scores[:1].tolist() == plain[:1].tolist()
    assert all(shape.is_valid and shape.area for shape in raw_shapes(lines))
