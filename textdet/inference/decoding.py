"""From a network's raw outputs to polygons, by the kind of output that the model declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textdet.formats.records import TextInstance
from textdet.geometry.joining import Joining, join_fragments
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
    join: bool = False  # masks: join the fragments of a line; the rest are those of `Joining`
    join_score: float = 0.2
    join_gap: float = 0.0
    join_similarity: float = 0.8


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


class Outlines(NamedTuple):
    polygons: list[Polygon]
    scores: Floats
    embeddings: Floats


def decode_box_masks(outputs: Outputs, settings: DecodingSettings) -> Scored:
    """`boxes` (N, 4), `scores` (N,) and, if there are any, `masks` (N, M, M) in the boxes and
    `embeddings` (N, D) of unit length, which are alike within a word or line."""
    return choose_outlines(trace_outlines(outputs), settings)


def trace_outlines(outputs: Outputs) -> Outlines:
    if "masks" in outputs:
        traced = list(map(trace_mask, outputs["masks"], outputs["boxes"]))
    else:
        traced = [box_polygon(*box) for box in outputs["boxes"]]
    found = [polygon is not None for polygon in traced]
    embeddings = outputs.get("embeddings", np.ones((len(traced), 1)))
    polygons = [polygon for polygon in traced if polygon is not None]
    return Outlines(polygons, outputs["scores"][found], embeddings[found])


def choose_outlines(outlines: Outlines, settings: DecodingSettings) -> Scored:
    best = polygon_nms(outlines.polygons, outlines.scores, settings.nms_iou)
    kept = {index: outlines.polygons[index] for index in best.tolist()}
    if settings.join:
        joining = Joining(settings.join_score, settings.join_gap, settings.join_similarity)
        kept = join_fragments(*outlines, best, joining)
    polygons = kept.values() if settings.curved else map(min_area_rectangle, kept.values())
    return list(polygons), outlines.scores[list(kept)]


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
