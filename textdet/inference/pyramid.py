"""Lettering too large for a network to see whole is found in smaller copies of the image."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from textdet.formats.records import TextInstance
from textdet.geometry.polygons import find_overlaps, thicknesses, to_shapes

HANDOVER_HEIGHT = 24  # in a smaller copy's pixels; lower text is left to the larger copy
_STEP = 4
_LEAST_SIDE = 200  # a copy with a shorter side can hold no lettering that is too large
_FRAGMENT_HEIGHT = 0.3  # of a huge word's; lower text inside its box is other text
_FRAGMENT_ADVANTAGE = 2  # how many times as sure a fragment must be to stand against its word


def plan_scales(width: int, height: int, largest: float) -> list[float]:
    scales = [largest]
    while min(width, height) * scales[-1] > _LEAST_SIDE:
        scales.append(scales[-1] / _STEP)
    return scales


def scale_for(text_height: float, scales: Sequence[float], handover_height: int) -> float:
    """The scale at which text of that height is found."""
    return min(
        (scale for scale in scales if text_height * scale >= handover_height), default=scales[0]
    )


def add_huge_text(
    found: Sequence[TextInstance],
    in_copy: Sequence[TextInstance],
    scale: float,
    handover_height: int,
) -> list[TextInstance]:
    """Both are in the image's pixels. A huge word of the copy at `scale` replaces its fragments."""
    is_huge = _heights(in_copy) * scale >= handover_height
    huge = list(compress(in_copy, is_huge))
    if not huge:
        return list(found)
    pairs = find_overlaps(*(to_shapes([each.polygon for each in side]) for side in (found, huge)))
    comparable = _heights(found)[pairs.first] > _FRAGMENT_HEIGHT * _heights(huge)[pairs.second]
    pairs = pairs.where(
        comparable & (np.maximum(pairs.share_of_first, pairs.share_of_second) > 0.5)
    )
    outdone = {
        word
        for part, word in zip(pairs.first, pairs.second, strict=True)
        if (found[part].score or 0) > _FRAGMENT_ADVANTAGE * (huge[word].score or 0)
    }
    replaced = set(pairs.first[~np.isin(pairs.second, list(outdone))])
    return [
        *(each for index, each in enumerate(found) if index not in replaced),
        *(each for index, each in enumerate(huge) if index not in outdone),
    ]


def _heights(found: Sequence[TextInstance]) -> np.ndarray:
    return thicknesses([each.polygon for each in found])
