"""Choosing a score threshold on validation data."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from textdet.scoring.iou import match_by_iou
from textdet.scoring.scene import Scene
from textdet.scoring.tally import Tally

THRESHOLDS = np.arange(100) / 100
_SMOOTHING = 2  # in steps of THRESHOLDS


def tallies_by_threshold(scenes: Sequence[Scene]) -> list[Tally]:
    """The `iou` protocol's counts at each of `THRESHOLDS`."""
    matchings = [match_by_iou(scene) for scene in scenes]
    return [sum((each.tally(threshold) for each in matchings), Tally()) for threshold in THRESHOLDS]


def choose_threshold(scenes: Sequence[Scene]) -> float:
    """The peak of the Hmean curve, smoothed: on a hundred images its spikes are noise."""
    hmeans = [tally.hmean for tally in tallies_by_threshold(scenes)]
    return float(THRESHOLDS[gaussian_filter1d(hmeans, _SMOOTHING, mode="nearest").argmax()])
