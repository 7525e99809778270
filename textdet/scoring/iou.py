"""The `iou` protocol of ICDAR 2015, MLT and CTW1500."""

from dataclasses import dataclass

import numpy as np

from textdet.geometry.polygons import Flags, Indices
from textdet.scoring.scene import Scene
from textdet.scoring.tally import Tally


@dataclass(frozen=True, eq=False)
class Matching:
    """A one-to-one pairing of a scene's truths and detections."""

    scene: Scene
    found: Flags  # per truth
    matched: Flags  # per detection

    def tally(self, score_threshold: float = -np.inf) -> Tally:
        """Count the detections at or above a threshold.

        Truths choose by falling confidence, so dropping weak detections changes no other match.
        """
        passed = self.scene.scores >= score_threshold
        return Tally.of_matches(
            int(self.scene.cared.sum()),
            int((self.scene.counted & passed).sum()),
            int((self.matched & passed).sum()),
        )


def match_first_free(scene: Scene, truths: Indices, detections: Indices) -> Matching:
    """Of the allowed pairs, each truth in turn takes the first free detection, not the best one."""
    found = np.zeros(len(scene.truths), dtype=bool)
    matched = np.zeros(len(scene.detections), dtype=bool)
    order = np.lexsort((detections, -scene.scores[detections], truths))
    for truth, detection in zip(truths[order].tolist(), detections[order].tolist(), strict=True):
        if not found[truth] and not matched[detection]:
            found[truth] = matched[detection] = True
    return Matching(scene, found, matched)


def match_by_iou(scene: Scene, iou_threshold: float = 0.5) -> Matching:
    pairs = scene.counted_overlaps
    close = pairs.iou > iou_threshold
    return match_first_free(scene, pairs.first[close], pairs.second[close])
