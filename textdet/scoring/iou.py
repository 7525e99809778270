"""The `iou` protocol of ICDAR 2015, MLT and CTW1500."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textdet.geometry.polygons import Flags, Indices
from textdet.scoring.scene import Scene
from textdet.scoring.tally import Tally, ratio


@dataclass(frozen=True, eq=False)
class Matching:
    """A one-to-one pairing of a scene's truths and detections."""

    scene: Scene
    partners: Indices  # each detection's truth, or -1

    @cached_property
    def matched(self) -> Flags:
        """Per detection."""
        return self.partners >= 0

    @cached_property
    def found(self) -> Flags:
        """Per truth."""
        return np.bincount(self.partners[self.matched], minlength=len(self.scene.truths)) > 0

    def tally(self) -> Tally:
        counts = (self.scene.cared, self.scene.counted, self.matched)
        return Tally.of_matches(*(int(np.count_nonzero(flags)) for flags in counts))


def match_first_free(scene: Scene, truths: Indices, detections: Indices) -> Matching:
    """Of the allowed pairs, each truth in turn takes the first free detection, not the best one."""
    partners = np.full(len(scene.detections), -1)
    order = np.lexsort((detections, -scene.scores[detections], truths))
    last_found = -1
    for truth, detection in zip(truths[order].tolist(), detections[order].tolist(), strict=True):
        if truth != last_found and partners[detection] < 0:
            partners[detection] = last_found = truth
    return Matching(scene, partners)


def match_by_iou(scene: Scene, iou_threshold: float = 0.5) -> Matching:
    pairs = scene.counted_overlaps
    close = pairs.iou > iou_threshold
    return match_first_free(scene, pairs.first[close], pairs.second[close])


class Ranking:
    """A dataset's counted detections by falling confidence.

    Truths choose in that order too, so dropping the weakest changes no other match.
    """

    def __init__(self, matchings: Sequence[Matching]) -> None:
        scores = np.concatenate([[], *(m.scene.scores[m.scene.counted] for m in matchings)])
        matched = np.concatenate([[], *(m.matched[m.scene.counted] for m in matchings)])
        order = np.argsort(-scores, kind="stable")
        self.scores, self.matched = scores[order], matched[order] > 0
        self.truths = sum(int(matching.scene.cared.sum()) for matching in matchings)
        self.precisions = self.matched.cumsum() / np.arange(1, len(order) + 1)
        self.recalls = self.matched.cumsum() / max(self.truths, 1)

    def average_precision(self) -> float:
        return ratio(float(self.precisions[self.matched].sum()), self.truths)

    def tally_from(self, score_threshold: float) -> Tally:
        passed = self.matched[self.scores >= score_threshold]
        return Tally.of_matches(self.truths, len(passed), int(passed.sum()))
