"""ICDAR 2013's two protocols, `icdar13` and `deteval`, on upright boxes with inclusive pixels."""

from collections.abc import Iterable, Sequence

import numpy as np

from textdet.formats.records import TextInstance
from textdet.geometry.polygons import Floats, bounding_boxes, find_overlaps, upright_shapes
from textdet.scoring.coverage import SPLIT_CREDIT, Coverage, Pair
from textdet.scoring.scene import Scene
from textdet.scoring.tally import Tally

_MIN_RECALL = 0.8
_MIN_PRECISION = 0.4


def _boxes(instances: Sequence[TextInstance]) -> Floats:
    return bounding_boxes([instance.polygon for instance in instances]) + np.array([0, 0, 1, 1])


def _are_close(first: Floats, second: Floats) -> bool:
    distance = np.hypot(*(first[:2] + first[2:] - second[:2] - second[2:])) / 2
    return bool(
        2 * distance < np.hypot(*(first[2:] - first[:2])) + np.hypot(*(second[2:] - second[:2]))
    )


def _qualifies(pair: Pair) -> bool:
    return pair.recall >= _MIN_RECALL and pair.precision >= _MIN_PRECISION


def score_boxes(scene: Scene, *, deteval: bool) -> Tally:
    truths, detections = _boxes(scene.truths), _boxes(scene.detections)
    overlaps = find_overlaps(upright_shapes(truths), upright_shapes(detections))
    counted = scene.not_set_aside(overlaps, overlaps.share_of_second > _MIN_PRECISION)
    table = Coverage(
        overlaps, overlaps.share_of_first, overlaps.share_of_second, scene.cared, counted
    )

    def neighbours(pairs: Sequence[Pair]) -> int:
        return sum(table.cared[pair.truth] and table.counted[pair.detection] for pair in pairs)

    def enough(pairs: Sequence[Pair], shares: Iterable[float], least: float) -> bool:
        if deteval:
            return neighbours(pairs) >= 2 and round(sum(shares), 4) >= least
        return sum(shares) >= least

    for row in table.rows():
        pair = table.only(row, _qualifies)
        if not pair or not table.is_free(pair):
            continue
        alone = neighbours(row) == neighbours(table.of_detection[pair.detection]) == 1
        if (alone or not deteval) and _are_close(truths[pair.truth], detections[pair.detection]):
            table.credit([pair], 1, 1)
    for row in table.rows():
        pieces = [pair for pair in row if table.is_free(pair) and pair.precision >= _MIN_PRECISION]
        if enough(row, (pair.recall for pair in pieces), _MIN_RECALL):
            credit = 1 if deteval and len(pieces) == 1 else SPLIT_CREDIT
            table.credit(pieces, credit, credit * len(pieces))
    for column in table.columns():
        words = [pair for pair in column if table.is_free(pair) and pair.recall >= _MIN_RECALL]
        if enough(column, (pair.precision for pair in words), _MIN_PRECISION):
            table.credit(words, len(words), 1)
    return table.tally
