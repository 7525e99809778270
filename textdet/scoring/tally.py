"""The counts that every protocol sums over a dataset before dividing once."""

from dataclasses import dataclass


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@dataclass(frozen=True)
class Tally:
    """Credits equal the number of matches, except where a protocol pays less for splits."""

    truths: int = 0
    detections: int = 0
    recall_credit: float = 0
    precision_credit: float = 0

    @classmethod
    def of_matches(cls, truths: int, detections: int, matched: int) -> "Tally":
        return cls(truths, detections, matched, matched)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.truths + other.truths,
            self.detections + other.detections,
            self.recall_credit + other.recall_credit,
            self.precision_credit + other.precision_credit,
        )

    @property
    def precision(self) -> float:
        return ratio(self.precision_credit, self.detections)

    @property
    def recall(self) -> float:
        return ratio(self.recall_credit, self.truths)

    @property
    def hmean(self) -> float:
        return ratio(2 * self.precision * self.recall, self.precision + self.recall)

    def figures(self) -> dict[str, float]:
        names = ("precision", "recall", "hmean", "detections", "truths")
        return {name: getattr(self, name) for name in names}
