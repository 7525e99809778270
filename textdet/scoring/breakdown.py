"""Results by text size, aspect ratio and script."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from textdet.formats.records import TextInstance
from textdet.geometry.rotated_boxes import rectangle_sides
from textdet.scoring.iou import Matching
from textdet.scoring.tally import Tally

_NO_SCRIPT = "none"


def _bin_names(edges: Sequence[int]) -> list[str]:
    return [
        f"under {edges[0]}",
        *(f"{a} to {b}" for a, b in pairwise(edges)),
        f"{edges[-1]} and over",
    ]


_EDGES = {"size": (8, 16, 32, 64, 128), "aspect": (2, 4, 8, 16)}
BINS = {measure: _bin_names(edges) for measure, edges in _EDGES.items()}


def bins_of(instances: Sequence[TextInstance]) -> dict[str, list[str]]:
    """Size is the short side of the minimum-area rectangle; aspect is long over short."""
    short, long = rectangle_sides([instance.polygon for instance in instances]).T
    values = {"size": short, "aspect": long / short.clip(min=1e-6)}
    return {
        measure: [BINS[measure][index] for index in np.digitize(values[measure], edges)]
        for measure, edges in _EDGES.items()
    }


def break_down(matching: Matching) -> dict[str, dict[str, dict[str, float]]]:
    """A match counts where its truth does. A false detection counts by its own size and aspect,
    and by the script of the truth that it overlaps most."""
    scene = matching.scene
    truths, found = list(compress(scene.truths, scene.cared)), matching.found[scene.cared].tolist()
    is_false = scene.counted & ~matching.matched
    false = list(compress(scene.detections, is_false))
    false_scripts = [
        (nearest >= 0 and scene.truths[nearest].script) or _NO_SCRIPT
        for nearest in scene.closest.truth[is_false].tolist()
    ]
    truth_bins, false_bins = bins_of(truths), bins_of(false)
    orders = dict(BINS)
    if any(truth.script for truth in truths):
        truth_bins["script"] = [truth.script or _NO_SCRIPT for truth in truths]
        false_bins["script"] = false_scripts
        orders["script"] = sorted({*truth_bins["script"], *false_scripts})
    tables: dict[str, dict[str, dict[str, float]]] = {"by_script": {}}
    for measure, names in orders.items():
        wanted, wrong = Counter(truth_bins[measure]), Counter(false_bins[measure])
        hits = Counter(name for name, hit in zip(truth_bins[measure], found, strict=True) if hit)
        tables[f"by_{measure}"] = {
            name: Tally.of_matches(wanted[name], hits[name] + wrong[name], hits[name]).figures()
            for name in names
            if wanted[name] or wrong[name]
        }
    return tables
