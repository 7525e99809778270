import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import iou, random_scene, rectangles, seeds
from textdet.geometry.nms import polygon_nms
from textdet.geometry.polygons import as_polygon, signed_area
from textdet.geometry.rotated_boxes import RotatedBoxes


@given(rectangles, st.integers(0, 3), st.sampled_from([1, -1]))
def test_vertex_order_never_matters(polygon, start, way):
    assert signed_area(polygon) == pytest.approx(shapely.Polygon(polygon).area)
    assert np.array_equal(as_polygon(np.roll(polygon[::way], start, axis=0)), polygon)


@given(rectangles, st.floats(-7, 7), st.floats(-50, 50))
def test_every_form_of_a_rotated_box_is_the_same_box(polygon, angle, shift):
    boxes = RotatedBoxes.around([polygon])
    assert abs(boxes.angles[0]) <= np.pi / 4 + 1e-6
    other = boxes.turned_towards(np.array([angle])).seen_from(boxes.points + shift)
    assert abs(other.angles[0] - angle) <= np.pi / 4 + 1e-6
    assert iou(other.corners()[0], polygon) > 0.999


@given(seeds)
def test_overlaps_equal_those_of_every_pair(seed):
    scene = random_scene(seed)
    pairs = scene.overlaps
    expected = {
        (row, column): area
        for row, truth in enumerate(scene.truths)
        for column, found in enumerate(scene.detections)
        if (area := (shapely.Polygon(truth.polygon) & shapely.Polygon(found.polygon)).area)
    }
    assert list(zip(pairs.first, pairs.second, strict=True)) == list(expected)
    assert pairs.area == pytest.approx(list(expected.values()))


@given(seeds, st.sampled_from([0.1, 0.2, 0.5]))
def test_nms_equals_the_greedy_loop(seed, threshold):
    scene, kept = random_scene(seed), []
    polygons = [found.polygon for found in scene.detections]
    for index in np.argsort(-scene.scores):
        if all(iou(polygons[index], polygons[other]) <= threshold for other in kept):
            kept.append(index)
    assert polygon_nms(polygons, scene.scores, threshold).tolist() == kept
