"""Sub-texts: detections that cover only a fragment of a word (CORE-Text, section 3)."""

from dataclasses import dataclass

import numpy as np

from textdet.geometry.polygons import Flags, Floats, Indices
from textdet.scoring.iou import Matching
from textdet.scoring.scene import Scene
from textdet.scoring.tally import Tally

MIN_IOU = 0.1
BETA = 0.7


@dataclass(frozen=True, eq=False)
class Closest:
    """For each detection, how it lies to the cared-for truths."""

    truth: Indices  # the one of best IoU, or -1
    iou: Floats
    share_inside: Floats  # the most of the detection's area that one truth covers

    @classmethod
    def in_scene(cls, scene: Scene) -> "Closest":
        pairs, count = scene.counted_overlaps, len(scene.detections)
        closest = cls(np.full(count, -1), np.zeros(count), np.zeros(count))
        order = np.lexsort((-pairs.iou, pairs.second))
        detections, firsts = np.unique(pairs.second[order], return_index=True)
        closest.truth[detections] = pairs.first[order[firsts]]
        closest.iou[detections] = pairs.iou[order[firsts]]
        np.maximum.at(closest.share_inside, pairs.second, pairs.share_of_second)
        return closest

    def sub_texts(self, iou_threshold: float) -> Flags:
        return (self.iou > MIN_IOU) & (self.iou <= iou_threshold) & (self.share_inside > BETA)


def tally_if_mended(matching: Matching, removed: Flags, recovered: Indices) -> Tally:
    """The counts if the `removed` detections were gone and the `recovered` truths were found."""
    tally = matching.tally()
    gained = int((~matching.found[np.unique(recovered)]).sum())
    detections = tally.detections - int(removed.sum()) + gained
    return Tally.of_matches(tally.truths, detections, int(tally.recall_credit) + gained)
