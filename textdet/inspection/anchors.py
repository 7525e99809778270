"""How well a set of FPN anchors covers a dataset's boxes, and fitting a set to them."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans

from textdet.geometry.polygons import Floats

_STRIDES = (4, 8, 16, 32, 64)
_RATIO_COUNT = 5
_SCALES = np.geomspace(1, 32, 51)
_MAX_FITTED_BOXES = 20_000


@dataclass(frozen=True)
class Anchors:
    scale: float  # an anchor's size over its level's stride
    ratios: tuple[float, ...]  # height / width, as detectron2 takes them

    @property
    def sizes(self) -> list[float]:
        return [round(self.scale * stride, 2) for stride in _STRIDES]

    def best_ious(self, boxes: Floats) -> Floats:
        """For (N, 2) widths and heights, the IoU of the best anchor if it had the same centre."""
        best = np.zeros(len(boxes))
        widths, heights = boxes.T
        for size in self.sizes:
            for root in np.sqrt(self.ratios):
                shared = np.minimum(widths, size / root) * np.minimum(heights, size * root)
                best = np.maximum(best, shared / (widths * heights + size**2 - shared))
        return best

    def coverage(self, boxes: Floats) -> float:
        return float(np.mean(self.best_ious(boxes) >= 0.5))


DETECTRON2 = Anchors(8, (0.5, 1, 2))
CORE_TEXT = Anchors(4.82, (1.754, 0.909, 0.549, 0.356, 0.181))


def fit_anchors(boxes: Floats) -> Anchors:
    """k-means on the logarithms of the ratios, then the scale that gives the best mean IoU."""
    boxes = boxes[:: len(boxes) // _MAX_FITTED_BOXES + 1]
    logs = np.log(boxes[:, 1:] / boxes[:, :1])
    # Quantiles as the first guess make the answer the same on every run.
    guess = np.quantile(logs, (np.arange(_RATIO_COUNT) + 0.5) / _RATIO_COUNT, axis=0)
    centres = np.exp(kmeans(logs, guess)[0].ravel())
    ratios = tuple(sorted({float(f"{ratio:.3g}") for ratio in centres}, reverse=True))
    candidates = (Anchors(round(float(scale), 2), ratios) for scale in _SCALES)
    return max(candidates, key=lambda anchors: anchors.best_ious(boxes).mean())
