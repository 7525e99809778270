"""Each image's counts, Hmean over seeds, and how sure a difference between two arms is."""

from collections.abc import Callable, Sequence

import numpy as np

from textdet.geometry.polygons import Floats
from textdet.scoring.iou import match_by_iou
from textdet.scoring.scene import Scene
from textdet.scoring.sub_texts import find_sub_texts

IOUS = (0.5, 0.8)
# (..., images, 6): truths, detections, the matches at each of IOUS, and the sub-texts at each.
Counts = Floats

_RESAMPLES = 2000


def count(scenes: Sequence[Scene]) -> Counts:
    rows = [
        [
            scene.cared.sum(),
            scene.counted.sum(),
            *(match_by_iou(scene, iou).matched.sum() for iou in IOUS),
            *(find_sub_texts(scene, iou).sum() for iou in IOUS),
        ]
        for scene in scenes
    ]
    return np.array(rows, dtype=float)


def hmeans(counts: Counts, iou: float = IOUS[0]) -> Floats:
    totals = counts.sum(axis=-2)
    return 2 * totals[..., 2 + IOUS.index(iou)] / totals[..., :2].sum(axis=-1).clip(min=1)


def recalls(counts: Counts) -> Floats:
    return counts[..., 2].sum(axis=-1) / counts[..., 0].sum(axis=-1).clip(min=1)


def sub_texts(counts: Counts, iou: float = IOUS[0]) -> Floats:
    return counts[..., 4 + IOUS.index(iou)].sum(axis=-1)


def damaged_hmeans(counts: Counts) -> Floats:
    """For (seeds, conditions, images, 6) with the clean images first: the mean of the others."""
    return hmeans(counts[:, 1:]).mean(axis=1)


def losses_under_damage(counts: Counts) -> Floats:
    return hmeans(counts[:, 0]) - damaged_hmeans(counts)


def paired_interval(
    arm: Counts, control: Counts, measure: Callable[[Counts], Floats] = hmeans
) -> tuple[float, float]:
    """The 95% bootstrap interval of the arm's mean over seeds, less the control's.

    Both get the same draws of images. It leaves out the luck of training, which the spread over
    seeds shows.
    """
    rng, images = np.random.default_rng(0), arm.shape[-2]
    draws = (rng.integers(images, size=images) for _ in range(_RESAMPLES))
    gains = [np.mean(measure(arm[..., i, :]) - measure(control[..., i, :])) for i in draws]
    low, high = np.percentile(gains, (2.5, 97.5))
    return float(low), float(high)
