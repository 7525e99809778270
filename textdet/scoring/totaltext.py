"""Total-Text's DetEval on polygons, with the quirks of its official script."""

from textdet.scoring.coverage import SPLIT_CREDIT, Coverage
from textdet.scoring.scene import Scene
from textdet.scoring.tally import Tally

_MIN_RECALL = 0.7
_MIN_PRECISION = 0.6
_IGNORED_SHARE = 0.5


def score_polygons(scene: Scene) -> Tally:
    overlaps = scene.overlaps
    counted = scene.not_set_aside(
        overlaps, overlaps.area / (overlaps.second_area + 1) > _IGNORED_SHARE
    )
    overlaps = overlaps.where(scene.cared[overlaps.first] & counted[overlaps.second])
    shares = overlaps.share_of_first.round(2), overlaps.share_of_second.round(2)
    table = Coverage(overlaps, *shares, scene.cared, counted)

    for row in table.rows():
        covering = table.only(row, lambda pair: pair.recall > _MIN_RECALL)
        # The script does not ask that both tests find the same detection, nor that it be free.
        if covering and table.only(row, lambda pair: pair.precision > _MIN_PRECISION):
            table.credit([covering], 1, 1)
    for row in table.rows():
        pieces = [pair for pair in row if table.is_free(pair) and pair.precision >= _MIN_PRECISION]
        if (
            sum(pair.recall > 0 for pair in row) >= 2
            and sum(p.recall for p in pieces) >= _MIN_RECALL
        ):
            credit = 1 if len(pieces) == 1 else SPLIT_CREDIT
            table.credit(pieces, credit, credit * len(pieces))
    for column in table.columns():
        # The script picks the words by their recall against the threshold for precision.
        words = [pair for pair in column if table.is_free(pair) and pair.recall >= _MIN_PRECISION]
        if (
            sum(p.precision > 0 for p in column) < 2
            or sum(p.precision for p in words) < _MIN_PRECISION
        ):
            continue
        if len(words) > 1:
            table.credit(words, SPLIT_CREDIT * len(words), SPLIT_CREDIT)
        elif words[0].recall >= _MIN_RECALL:
            table.credit(words, 1, 1)
    return table.tally
