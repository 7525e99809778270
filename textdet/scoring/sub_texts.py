"""Sub-texts: detections that cover only a fragment of a word (CORE-Text, section 3)."""

from collections.abc import Sequence

import numpy as np

from textdet.geometry.polygons import Flags, Indices
from textdet.scoring.iou import Matching
from textdet.scoring.scene import Scene
from textdet.scoring.tally import Tally, ratio

MIN_IOU = 0.1
BETA = 0.7


def find_sub_texts(scene: Scene, iou_threshold: float) -> Flags:
    closest = scene.closest
    return (closest.iou > MIN_IOU) & (closest.iou <= iou_threshold) & (closest.share_inside > BETA)


def tally_if_mended(matching: Matching, removed: Flags, recovered: Indices) -> Tally:
    """The counts if the `removed` detections were gone and the `recovered` truths were found."""
    tally = matching.tally()
    gained = sum(not matching.found[truth] for truth in set(recovered.tolist()))
    detections = tally.detections - int(np.count_nonzero(removed)) + gained
    return Tally.of_matches(tally.truths, detections, int(tally.recall_credit) + gained)


def summarise_sub_texts(matchings: Sequence[Matching], iou_threshold: float) -> dict[str, float]:
    """Their count, their share of all errors, and the Hmean if each had found its whole word."""
    count, actual, mended = 0, Tally(), Tally()
    for matching in matchings:
        sub_texts = find_sub_texts(matching.scene, iou_threshold)
        count += int(np.count_nonzero(sub_texts))
        actual += matching.tally()
        mended += tally_if_mended(matching, sub_texts, matching.scene.closest.truth[sub_texts])
    errors = actual.detections + actual.truths - 2 * actual.recall_credit
    return {
        "sub_texts": count,
        "sub_text_share": ratio(count, errors),
        "hmean_upper_bound": mended.hmean,
    }
