"""A dataset's counts, histograms, anchors and problems, as plain values."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from textdet.formats.records import Dataset, TextInstance
from textdet.geometry.polygons import bounding_boxes
from textdet.inspection.anchors import CORE_TEXT, DETECTRON2, fit_anchors
from textdet.scoring.breakdown import BINS, bins_of

Description = dict[str, Any]


def describe(dataset: Dataset) -> Description:
    """Histograms and anchors are of the cared-for instances, in the labels' own pixels."""
    instances = [instance for record in dataset.records for instance in record.instances]
    cared = [instance for instance in instances if not instance.ignored]
    counts = {measure: Counter(names) for measure, names in bins_of(cared).items()}
    return {
        "format": dataset.format,
        "protocol": dataset.protocol,
        "shape": "curved" if dataset.curved else "quadrangle",
        "images": len(dataset.records),
        "image_files": sum(record.image_path is not None for record in dataset.records),
        "images_without_text": sum(all(i.ignored for i in r.instances) for r in dataset.records),
        "instances": len(instances),
        "ignored": len(instances) - len(cared),
        "histograms": {
            **{
                measure: {name: counts[measure][name] for name in BINS[measure]} for measure in BINS
            },
            "script": dict(Counter(each.script for each in cared if each.script).most_common()),
        },
        "anchors": _anchors(cared) if cared else None,
        "problems": [problem._asdict() for problem in dataset.problems],
    }


def _anchors(instances: Sequence[TextInstance]) -> dict[str, Any]:
    corners = bounding_boxes([instance.polygon for instance in instances])
    boxes = corners[:, 2:] - corners[:, :2]
    return {
        name: {"sizes": each.sizes, "aspect_ratios": each.ratios, "coverage": each.coverage(boxes)}
        for name, each in {
            "detectron2": DETECTRON2,
            "core_text": CORE_TEXT,
            "fitted": fit_anchors(boxes),
        }.items()
    }
