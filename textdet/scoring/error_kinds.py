"""Sorting every error of the `iou` protocol by kind, and what each kind costs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from textdet.geometry.polygons import Indices
from textdet.scoring.iou import Matching
from textdet.scoring.sub_texts import MIN_IOU, find_sub_texts, tally_if_mended
from textdet.scoring.tally import Tally

# A false detection is of the first kind that fits it; so is a truth that was not found.
KINDS = {
    "duplicate": "a second detection of a word that was already found",
    "sub_text": "a fragment of a word",
    "merged_words": "one detection over most of two or more words",
    "loose_box": "on a word, but too large or displaced",
    "background": "on no word",
    "miss": "a word that no false detection accounts for",
}
_MERGED_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Errors:
    """One scene's errors."""

    matching: Matching
    detection_kinds: NDArray[np.str_]  # "" for those that matched or were set aside
    truth_kinds: NDArray[np.str_]  # why each was not found; "" if it was, or is ignored
    recoverable: dict[str, Indices]  # the truths that mending a kind would find

    @classmethod
    def of(cls, matching: Matching, iou_threshold: float) -> "Errors":
        scene, closest = matching.scene, matching.scene.closest
        pairs = scene.counted_overlaps
        swallowed = pairs.where(pairs.share_of_first > _MERGED_SHARE)
        false = scene.counted & ~matching.matched
        tests = {
            "duplicate": closest.iou > iou_threshold,
            "sub_text": find_sub_texts(scene, iou_threshold),
            "merged_words": np.bincount(swallowed.second, minlength=len(false)) > 1,
            "loose_box": closest.iou > MIN_IOU,
            "background": false,
        }
        kinds = np.select([false & test for test in tests.values()], list(tests), "")
        recoverable = {
            "sub_text": closest.truth[kinds == "sub_text"],
            "merged_words": swallowed.first[kinds[swallowed.second] == "merged_words"],
            "loose_box": closest.truth[kinds == "loose_box"],
        }
        lost = scene.cared & ~matching.found
        blamed = [
            lost & (np.bincount(each, minlength=len(lost)) > 0) for each in recoverable.values()
        ]
        truth_kinds = np.select([*blamed, lost], [*recoverable, "miss"], "")
        recoverable["miss"] = np.flatnonzero(truth_kinds == "miss")
        return cls(matching, kinds, truth_kinds, recoverable)

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.detection_kinds) + np.count_nonzero(self.truth_kinds))

    def tally_without(self, kind: str) -> Tally:
        recovered = self.recoverable.get(kind, np.zeros(0, dtype=np.intp))
        return tally_if_mended(self.matching, self.detection_kinds == kind, recovered)


def cost_of_kinds(errors: Errors) -> dict[str, dict[str, float]]:
    """Each kind's false detections and lost truths, and the Hmean that mending it alone adds."""
    return {
        kind: {
            "detections": int(np.count_nonzero(errors.detection_kinds == kind)),
            "truths": int(np.count_nonzero(errors.truth_kinds == kind)),
            "hmean_cost": errors.tally_without(kind).hmean - errors.matching.tally().hmean,
        }
        for kind in KINDS
    }
