import numpy as np
import shapely

from tests.samples import box, iou
from textdet.formats.datasets import load_dataset
from textdet.geometry.masks import trace_mask
from textdet.geometry.polygons import bounding_boxes, outline
from textdet.inference.decoding import DecodingSettings, decode


def mask_of(polygon, bounds):
    """The 28 x 28 target that detectron2 trains the mask head on."""
    from detectron2.structures.masks import rasterize_polygons_within_box

    return rasterize_polygons_within_box([polygon.ravel()], bounds, 28).float().numpy()


def test_ctw1500_shapes_survive_the_mask(real_data):
    dataset = load_dataset(real_data / "formats/ctw1500_test_v1.zip")
    polygons = [each.polygon for record in dataset.records for each in record.instances]
    traced = [
        iou(polygon, trace_mask(mask_of(polygon, bounds), bounds))
        for polygon, bounds in zip(polygons, bounding_boxes(polygons), strict=True)
    ]
    hulls = [iou(polygon, outline(shapely.Polygon(polygon).convex_hull)) for polygon in polygons]
    print(f"mean IoU {np.mean(traced):.4f}; of convex hulls {np.mean(hulls):.4f}")
    assert np.mean(traced) >= 0.95 > np.mean(hulls)


def test_only_the_largest_part_is_traced_and_an_empty_mask_gives_nothing():
    mask, bounds = np.zeros((28, 28)), np.array([100.0, 0, 380, 28])
    assert trace_mask(mask, bounds) is None
    mask[:, :14] = mask[:4, 24:] = 1
    assert iou(trace_mask(mask, bounds), box(100, 0, 240, 28).polygon) > 0.98


def test_masks_keep_parallel_diagonal_lines_and_drop_duplicates():
    offsets = np.subtract(*np.indices((28, 28)))
    masks = np.stack([abs(offsets - shift) < 3 for shift in (-4, 4, 4)]).astype(np.float32)
    outputs = {
        "masks": masks,
        "boxes": np.tile([0.0, 0, 200, 200], (3, 1)),
        "scores": np.array([0.9, 0.7, 0.8]),
    }
    found = decode("box_masks", outputs, DecodingSettings())
    assert [(each.score, len(each.polygon)) for each in found] == [(0.9, 4), (0.8, 4)]


def test_ragged_masks_give_outlines_that_do_not_cross_themselves():
    masks = np.random.default_rng(0).random((200, 28, 28))
    shapes = [shapely.Polygon(trace_mask(mask, np.array([0, 0, 167, 167.0]))) for mask in masks]
    assert all(shape.is_valid and shape.area for shape in shapes)
