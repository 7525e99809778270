"""One image's truths and detections, with their overlaps measured once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textdet.formats.records import TextInstance
from textdet.geometry.polygons import Flags, Floats, Overlaps, find_overlaps, to_shapes

_IGNORED_SHARE = 0.5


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
        pairs = self.overlaps
        set_aside = ~self.cared[pairs.first] & (pairs.share_of_second > _IGNORED_SHARE)
        counted = np.ones(len(self.detections), dtype=bool)
        counted[pairs.second[set_aside]] = False
        return counted

    @cached_property
    def counted_overlaps(self) -> Overlaps:
        pairs = self.overlaps
        return pairs.where(self.cared[pairs.first] & self.counted[pairs.second])

    def above(self, score_threshold: float) -> "Scene":
        passed = np.flatnonzero(self.scores >= score_threshold)
        return Scene(self.truths, [self.detections[index] for index in passed])
