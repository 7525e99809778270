"""Hmean over seeds, and how sure a difference between two arms is."""

import numpy as np

from textdet.geometry.polygons import Floats

# (..., images, 5): truths, detections, matches, and sub-texts at two values of IoU.
Counts = Floats

_RESAMPLES = 2000


def hmeans(counts: Counts) -> Floats:
    truths, detections, matches = np.moveaxis(counts.sum(axis=-2)[..., :3], -1, 0)
    return 2 * matches / (truths + detections).clip(min=1)


def paired_interval(arm: Counts, control: Counts) -> tuple[float, float]:
    """The 95% bootstrap interval of the gain in mean Hmean, for (seeds, images, 5) counts.

    Both arms get the same draws of images. It leaves out the luck of training, which the spread
    over seeds shows.
    """
    rng, images = np.random.default_rng(0), arm.shape[1]
    draws = (rng.integers(images, size=images) for _ in range(_RESAMPLES))
    gains = [hmeans(arm[:, draw]).mean() - hmeans(control[:, draw]).mean() for draw in draws]
    low, high = np.percentile(gains, (2.5, 97.5))
    return float(low), float(high)
