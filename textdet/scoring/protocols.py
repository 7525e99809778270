"""The five protocols by name."""

from collections.abc import Callable
from functools import partial

from textdet.scoring.deteval import score_boxes
from textdet.scoring.iou import Matching, match_by_iou
from textdet.scoring.scene import Scene
from textdet.scoring.tally import Tally
from textdet.scoring.td500 import match_turned_boxes
from textdet.scoring.totaltext import score_polygons

# These pair truths and detections one to one, at an IoU threshold.
MATCHERS: dict[str, Callable[[Scene, float], Matching]] = {
    "iou": match_by_iou,
    "td500": match_turned_boxes,
}
# These also pay for splits and merges, at thresholds of their own.
COVERAGE_SCORERS: dict[str, Callable[[Scene], Tally]] = {
    "icdar13": partial(score_boxes, deteval=False),
    "deteval": partial(score_boxes, deteval=True),
    "totaltext": score_polygons,
}
