"""Choosing a score threshold on validation data."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from textdet.scoring.iou import Ranking
from textdet.scoring.protocols import COVERAGE_SCORERS, MATCHERS
from textdet.scoring.scene import Scene
from textdet.scoring.summary import Metrics, summarise
from textdet.scoring.tally import Tally

_THRESHOLDS = np.arange(100) / 100
_SMOOTHING = 2  # in steps of _THRESHOLDS


def choose_threshold(scenes: Sequence[Scene], protocol: str) -> float:
    """The peak of the Hmean curve, smoothed: on a hundred images its spikes are noise."""
    if protocol in MATCHERS:
        ranking = Ranking([MATCHERS[protocol](scene, 0.5) for scene in scenes])
        tallies = [ranking.tally_from(threshold) for threshold in _THRESHOLDS]
    else:
        per_scene = [_tallies_by_threshold(scene, protocol) for scene in scenes]
        tallies = [sum(column, Tally()) for column in zip(*per_scene, strict=True)]
    hmeans = np.array([tally.hmean for tally in tallies])
    smoothed = gaussian_filter1d(hmeans, _SMOOTHING, mode="nearest")
    return float(_THRESHOLDS[smoothed.argmax()])


def summarise_at(scenes: Sequence[Scene], protocol: str, threshold: float | None) -> Metrics:
    """The figures at a score threshold, which is chosen on these scenes if none is given."""
    if threshold is None:
        threshold = choose_threshold(scenes, protocol)
    metrics = summarise([scene.above(threshold) for scene in scenes], protocol)
    return {**metrics, "score_threshold": threshold}


def _tallies_by_threshold(scene: Scene, protocol: str) -> list[Tally]:
    passing = (scene.scores >= _THRESHOLDS[:, None]).sum(axis=1)
    distinct = dict(zip(passing, _THRESHOLDS, strict=True))
    tallies = {count: COVERAGE_SCORERS[protocol](scene.above(t)) for count, t in distinct.items()}
    return [tallies[count] for count in passing]
