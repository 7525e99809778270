"""What the protocols that pay for splits and merges share: a sparse table of who covers whom."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from textdet.geometry.polygons import Flags, Floats, Overlaps
from textdet.scoring.tally import Tally

SPLIT_CREDIT = 0.8


class Pair(NamedTuple):
    truth: int
    detection: int
    recall: float  # the share of the truth that the detection covers
    precision: float  # the share of the detection that the truth covers


class Coverage:
    """One image's overlapping pairs, and the credit given so far."""

    def __init__(
        self, overlaps: Overlaps, recalls: Floats, precisions: Floats, cared: Flags, counted: Flags
    ) -> None:
        self.cared, self.counted = cared.tolist(), counted.tolist()
        self.of_truth: list[list[Pair]] = [[] for _ in self.cared]
        self.of_detection: list[list[Pair]] = [[] for _ in self.counted]
        columns = (overlaps.first, overlaps.second, recalls, precisions)
        for pair in map(Pair, *(column.tolist() for column in columns)):
            self.of_truth[pair.truth].append(pair)
            self.of_detection[pair.detection].append(pair)
        self.free_truths, self.free_detections = self.cared.copy(), self.counted.copy()
        self.tally = Tally(sum(self.cared), sum(self.counted))

    def rows(self) -> Iterator[list[Pair]]:
        """The pairs of each truth that is still free when its turn comes."""
        return (pairs for index, pairs in enumerate(self.of_truth) if self.free_truths[index])

    def columns(self) -> Iterator[list[Pair]]:
        return (
            pairs for index, pairs in enumerate(self.of_detection) if self.free_detections[index]
        )

    def is_free(self, pair: Pair) -> bool:
        return bool(self.free_truths[pair.truth] and self.free_detections[pair.detection])

    def only(self, row: Sequence[Pair], qualifies: Callable[[Pair], bool]) -> Pair | None:
        """The row's pair that qualifies, if no other in its row or its column does."""
        found = list(filter(qualifies, row))
        alone = len(found) == 1 and sum(map(qualifies, self.of_detection[found[0].detection])) == 1
        return found[0] if alone else None

    def credit(self, pairs: Iterable[Pair], recall: float, precision: float) -> None:
        for pair in pairs:
            self.free_truths[pair.truth] = self.free_detections[pair.detection] = False
        self.tally += Tally(0, 0, recall, precision)
