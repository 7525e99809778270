"""Scoring result files against labels: pairing them by name, and the whole analysis."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from textdet.choices import LINE_FORMATS
from textdet.errors import TextdetError
from textdet.formats.datasets import report_problems
from textdet.formats.labels import read_labels
from textdet.formats.names import pair_names, some_of
from textdet.formats.records import Dataset, ImageRecord
from textdet.geometry.polygons import as_polygon
from textdet.scoring.breakdown import break_down
from textdet.scoring.error_kinds import Errors, cost_of_kinds
from textdet.scoring.iou import match_by_iou
from textdet.scoring.scene import Collage, Scene
from textdet.scoring.summary import Metrics, summarise

_ANALYSED_IOUS = (0.5, 0.6, 0.7, 0.8)
_BY_IOU_KEYS = ("iou_threshold", "hmean", "sub_texts", "sub_text_share", "hmean_upper_bound")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Evaluation:
    records: Sequence[ImageRecord]
    scenes: Sequence[Scene]
    protocol: str
    iou_threshold: float

    @cached_property
    def collage(self) -> Collage:
        return Collage(self.scenes)

    def errors_in(self, scene: Scene) -> Errors:
        return Errors.of(match_by_iou(scene, self.iou_threshold), self.iou_threshold)

    @cached_property
    def metrics(self) -> Metrics:
        """The protocol's figures. `analysis` needs one-to-one matches, so it always uses `iou`."""
        by_iou = (summarise([self.collage], "iou", threshold) for threshold in _ANALYSED_IOUS)
        errors = self.errors_in(self.collage)
        analysis = {
            "protocol": "iou",
            "iou_threshold": self.iou_threshold,
            "by_iou": [{key: row[key] for key in _BY_IOU_KEYS} for row in by_iou],
            "errors": cost_of_kinds(errors),
            **break_down(errors.matching),
        }
        scenes = [self.collage] if self.protocol == "iou" else self.scenes
        return {**summarise(scenes, self.protocol, self.iou_threshold), "analysis": analysis}


def read_scenes(
    truth: Dataset, source: Path, results_format: str | None, protocol: str
) -> list[Scene]:
    """One scene for each of the truth's images."""
    results = read_labels([source], results_format, results=True, option="--results-format")
    report_problems(results, source)
    pairs = _pair(truth.records, results, source)
    scenes = [
        Scene(record.instances, results.records[pairs[index]].instances if index in pairs else [])
        for index, record in enumerate(truth.records)
    ]
    total_text = protocol == "totaltext" or truth.format.startswith("totaltext")
    if total_text and results_format is None and results.format in ("icdar2015", "polygons"):
        return _in_the_order_that_fits(scenes, source)
    return scenes


def _pair(truths: Sequence[ImageRecord], results: Dataset, source: Path) -> dict[int, int]:
    names = [record.full_name for record in results.records]
    wanted = [record.full_name for record in truths]
    by_id = results.format == "coco" and any(not record.image_hint for record in results.records)
    if by_id:
        if any(record.image_id is None for record in truths):
            raise TextdetError(
                f"{source} names images by COCO's ids, so the labels must be COCO's too"
            )
        wanted = [str(record.image_id) for record in truths]
    pairs = pair_names(wanted, names)
    if (
        len(wanted) == len(names) == 1
        and source.suffix == ".txt"
        and results.format in LINE_FORMATS
    ):
        pairs = {0: 0}  # one file against one image, whatever they are called
    if not pairs and any(record.instances for record in results.records):
        raise TextdetError(
            f"no result in {source} is about a labelled image: "
            f"the labels are for {some_of(wanted)}, and the results for {some_of(names)}"
        )
    paired = set(pairs.values())
    if spare := [name for index, name in enumerate(names) if index not in paired]:
        logger.warning("%d x results with no labels (left out): %s", len(spare), some_of(spare))
    if not by_id and (bare := [name for index, name in enumerate(wanted) if index not in pairs]):
        logger.warning("%d x image with no results (no detections): %s", len(bare), some_of(bare))
    return pairs


def _in_the_order_that_fits(scenes: list[Scene], source: Path) -> list[Scene]:
    """Total-Text's script takes y before x and most other tools do not; only the overlaps tell."""
    swapped = [
        Scene(s.truths, [replace(d, polygon=as_polygon(d.polygon[:, ::-1])) for d in s.detections])
        for s in scenes
    ]
    as_written, as_swapped = (sum(s.closest.iou.sum() for s in each) for each in (scenes, swapped))
    if as_swapped > 2 * as_written:
        logger.warning("%s: read as y, x, the order of Total-Text's own result files", source)
        return swapped
    if as_swapped > as_written:
        raise TextdetError(
            f"{source} fits the labels both as x, y and as y, x; "
            "settle it with --results-format polygons or --results-format polygons_yx"
        )
    return scenes
