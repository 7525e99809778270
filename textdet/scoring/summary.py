"""A dataset's figures under one protocol, for the training evaluator and `textdet evaluate`."""

from collections.abc import Sequence
from typing import Any

from textdet.scoring.iou import Ranking
from textdet.scoring.protocols import COVERAGE_SCORERS, MATCHERS
from textdet.scoring.scene import Scene
from textdet.scoring.sub_texts import summarise_sub_texts
from textdet.scoring.tally import Tally

Metrics = dict[str, Any]


def summarise(
    scenes: Sequence[Scene], protocol: str = "iou", iou_threshold: float = 0.5
) -> Metrics:
    if protocol in COVERAGE_SCORERS:
        return {
            "protocol": protocol,
            **sum(map(COVERAGE_SCORERS[protocol], scenes), Tally()).figures(),
        }
    matchings = [MATCHERS[protocol](scene, iou_threshold) for scene in scenes]
    tally = sum((matching.tally() for matching in matchings), Tally())
    return {
        "protocol": protocol,
        "iou_threshold": iou_threshold,
        **tally.figures(),
        "matched": tally.recall_credit,
        "ap": Ranking(matchings).average_precision() if have_confidences(scenes) else None,
        **(summarise_sub_texts(matchings, iou_threshold) if protocol == "iou" else {}),
    }


def have_confidences(scenes: Sequence[Scene]) -> bool:
    stated = [found.score is not None for scene in scenes for found in scene.detections]
    return bool(stated) and all(stated)


def why_zero(scenes: Sequence[Scene], score_threshold: float | None = None) -> str:
    """Why Hmean is 0, from the scenes as they were before the threshold."""
    best = max((scene.scores.max() for scene in scenes if scene.detections), default=None)
    if not any(scene.cared.any() for scene in scenes):
        return "the labels hold no text to find: all of it is ignored, or there is none"
    if best is None:
        return "nothing was predicted"
    if score_threshold is not None:
        if best < score_threshold:
            return f"nothing passed the score threshold {score_threshold:g}; the best is {best:.3g}"
        scenes = [scene.above(score_threshold) for scene in scenes]
    if not any(scene.counted.any() for scene in scenes):
        return "every detection lies in an ignored region"
    closest = max(scene.closest.iou.max(initial=0) for scene in scenes)
    if not closest:
        return "nothing overlapped the labelled text: check the scale, and the order of x and y"
    return f"nothing overlapped the labelled text enough: the best IoU is {closest:.2f}"
