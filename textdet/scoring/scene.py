"""One image's truths and detections, with their overlaps measured once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from textdet.formats.records import TextInstance
from textdet.geometry.polygons import Flags, Floats, Indices, Overlaps, find_overlaps, to_shapes

_IGNORED_SHARE = 0.5


class Closest(NamedTuple):
    """For each counted detection, how it lies to the cared-for truths."""

    truth: Indices  # the one of best IoU, or -1
    iou: Floats
    share_inside: Floats  # the most of the detection's area that one truth covers


@dataclass(frozen=True, eq=False)
class Scene:
    truths: Sequence[TextInstance]
    detections: Sequence[TextInstance]

    @cached_property
    def overlaps(self) -> Overlaps:
        """Truths are `first`, detections `second`."""
        return find_overlaps(
            to_shapes([truth.polygon for truth in self.truths]),
            to_shapes([detection.polygon for detection in self.detections]),
        )

    @cached_property
    def cared(self) -> Flags:
        return np.array([not truth.ignored for truth in self.truths], dtype=bool)

    @cached_property
    def scores(self) -> Floats:
        """Confidences; detections with none all get 1, which keeps them in file order."""
        return np.array([1.0 if found.score is None else found.score for found in self.detections])

    @cached_property
    def counted(self) -> Flags:
        """Which detections are not set aside for lying mostly in one ignored region."""
        return self.not_set_aside(self.overlaps, self.overlaps.share_of_second > _IGNORED_SHARE)

    def not_set_aside(self, pairs: Overlaps, inside: Flags) -> Flags:
        """The detections that are `inside` no ignored truth, by a protocol's own test."""
        counted = np.ones(len(self.detections), dtype=bool)
        counted[pairs.second[inside & ~self.cared[pairs.first]]] = False
        return counted

    @cached_property
    def counted_overlaps(self) -> Overlaps:
        pairs = self.overlaps
        return pairs.where(self.cared[pairs.first] & self.counted[pairs.second])

    @cached_property
    def closest(self) -> Closest:
        pairs, count = self.counted_overlaps, len(self.detections)
        closest = Closest(np.full(count, -1), np.zeros(count), np.zeros(count))
        order = np.lexsort((-pairs.iou, pairs.second))
        detections, firsts = np.unique(pairs.second[order], return_index=True)
        closest.truth[detections] = pairs.first[order[firsts]]
        closest.iou[detections] = pairs.iou[order[firsts]]
        np.maximum.at(closest.share_inside, pairs.second, pairs.share_of_second)
        return closest

    def above(self, score_threshold: float) -> "Scene":
        return Scene(self.truths, list(compress(self.detections, self.scores >= score_threshold)))


class Collage(Scene):
    """Many images as one scene, in which no polygon overlaps another image's. The `iou` protocol
    alone goes by `overlaps` only, and so counts the same as image by image, in far fewer calls."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        truths = [truth for scene in scenes for truth in scene.truths]
        super().__init__(truths, [found for scene in scenes for found in scene.detections])
        self.scenes = scenes

    @cached_property
    def overlaps(self) -> Overlaps:
        parts, truths, detections = [], 0, 0
        for scene in self.scenes:
            first, second, *areas = vars(scene.overlaps).values()
            parts.append((first + truths, second + detections, *areas))
            truths, detections = truths + len(scene.truths), detections + len(scene.detections)
        return Overlaps(*map(np.concatenate, zip(*parts, strict=True)))

    def above(self, score_threshold: float) -> "Collage":
        return Collage([scene.above(score_threshold) for scene in self.scenes])
