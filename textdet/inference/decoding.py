"""From a network's raw outputs to polygons, by the kind of output that the model declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from textdet.formats.records import TextInstance
from textdet.geometry.locality_nms import locality_aware_nms
from textdet.geometry.masks import trace_mask
from textdet.geometry.nms import polygon_nms
from textdet.geometry.polygons import Floats, Polygon, box_polygon
from textdet.geometry.rotated_boxes import RotatedBoxes, min_area_rectangle

RBOX_STRIDE = 4

Outputs = Mapping[str, Floats]
Scored = tuple[list[Polygon], Floats]


@dataclass(frozen=True)
class DecodingSettings:
    nms_iou: float = 0.2
    curved: bool = False  # masks: the traced outline, not its minimum-area rectangle
    pixel_threshold: float = 0.9  # dense maps: the score from which a pixel proposes its box
    merge_iou: float = 0.2  # dense maps: see `locality_aware_nms`
    nearest_sides: bool = False  # dense maps: see `locality_aware_nms`
    score_by_peak: bool = False  # dense maps: see `locality_aware_nms`


def decode_rbox_maps(outputs: Outputs, settings: DecodingSettings) -> Scored:
    """`scores` (H, W), `distances` (4, H, W) and `angles` (H, W), one cell per 4 x 4 pixels."""
    cells = np.argwhere(outputs["scores"] > settings.pixel_threshold)
    rows, columns = cells.T
    boxes = RotatedBoxes(
        (cells[:, ::-1] + 0.5) * RBOX_STRIDE,
        outputs["distances"][:, rows, columns].T,
        outputs["angles"][rows, columns],
    )
    corners, scores = locality_aware_nms(
        cells,
        boxes,
        outputs["scores"][rows, columns],
        merge_iou=settings.merge_iou,
        nms_iou=settings.nms_iou,
        nearest_sides=settings.nearest_sides,
        score_by_peak=settings.score_by_peak,
    )
    return list(corners), scores


def decode_box_masks(outputs: Outputs, settings: DecodingSettings) -> Scored:
    """`boxes` (N, 4), `scores` (N,) and, if there are any, `masks` (N, M, M) in the boxes."""
    if "masks" in outputs:
        traced = list(map(trace_mask, outputs["masks"], outputs["boxes"]))
    else:
        traced = [box_polygon(*box) for box in outputs["boxes"]]
    outlines = [polygon for polygon in traced if polygon is not None]
    scores = outputs["scores"][[polygon is not None for polygon in traced]]
    kept = polygon_nms(outlines, scores, settings.nms_iou)
    polygons = [outlines[index] for index in kept]
    return polygons if settings.curved else list(map(min_area_rectangle, polygons)), scores[kept]


DECODERS: dict[str, Callable[[Outputs, DecodingSettings], Scored]] = {
    "rbox_maps": decode_rbox_maps,
    "box_masks": decode_box_masks,
}


def decode(kind: str, outputs: Outputs, settings: DecodingSettings) -> list[TextInstance]:
    """Detections by falling score. Their vertices are in no particular order yet."""
    polygons, scores = DECODERS[kind](outputs, settings)
    return [
        TextInstance(polygons[index], score=float(scores[index]))
        for index in np.argsort(-scores, kind="stable")
    ]
