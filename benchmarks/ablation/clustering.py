"""Do the box head's features tell which instance a fragment belongs to?"""

from collections import defaultdict
from functools import partial
from itertools import compress

import numpy as np
import torch
from detectron2.structures import Boxes, pairwise_iou
from scipy.stats import mannwhitneyu
from torch import Tensor
from torch.nn import functional as F

from benchmarks.ablation.report import mean_and_spread
from benchmarks.ablation.runs import Arms, Run
from core_text.contrast import BACKGROUND, FULL_TEXT_IOU, assign_instances
from textdet.geometry.polygons import Floats
from textdet.scoring.sub_texts import BETA
from textdet.tables import Table
from textdet.training.cropping import Crop
from textdet.training.predictor import build_pipeline
from textdet.training.stored_models import load_stored_model

_FEATURES = ("overlap of the boxes", "box features", "relation features", "embeddings")
_REACH = 128  # pixels between centres; any feature tells distant words apart


def clustering_table(stage: str, arms: Arms) -> Table:
    rows = []
    for arm, runs in arms.items():
        seeds = [run.remembered("clustering", partial(_separations, run)) for run in runs]
        cells = (
            mean_and_spread(np.array([seed[name] for seed in seeds])) if name in seeds[0] else None
            for name in _FEATURES
        )
        rows.append((arm, *cells))
    title = f"{stage}, validation: AUC for whether a sub-text and a full-text are one instance"
    return Table(title, ("Arm", *map(str.capitalize, _FEATURES)), rows)


@torch.no_grad()
def _separations(run: Run) -> dict[str, Floats]:
    """The area under the ROC curve of each likeness, over the pairs of all images."""
    cfg, model, _, _ = load_stored_model(run.model, "auto")
    heads, network = model.get_submodule("roi_heads"), build_pipeline(cfg, model).network
    seen: list[tuple[Tensor, Tensor, list[Tensor]]] = []
    heads.get_submodule("box_head").register_forward_hook(
        lambda _, inputs, outputs: seen.append((inputs[1][0], *outputs))
    )
    likenesses: dict[str, list[float]] = defaultdict(list)
    same = []
    for image in run.images("VAL"):
        network(image.image)
        proposals, final, related = seen.pop()
        boxes = Boxes(proposals.cpu())
        parts, wholes, of_one = _pairs(boxes, image)
        features = [final.float(), *(each.float() for each in related[-1:])]
        if heads.contrast is not None:
            features.append(heads.contrast.embed(features[-1], stage=-1))  # type: ignore[operator, union-attr]
        likenesses[_FEATURES[0]] += pairwise_iou(boxes, boxes)[parts, wholes].tolist()
        for name, values in zip(_FEATURES[1:], features, strict=False):
            likenesses[name] += F.cosine_similarity(values[parts], values[wholes]).tolist()
        same += of_one.tolist()
    flags = np.array(same)
    return {
        name: mannwhitneyu(np.compress(flags, each), np.compress(~flags, each)).statistic
        / (flags.sum() * (~flags).sum())
        for name, each in likenesses.items()
    }


def _pairs(proposals: Boxes, image: Crop) -> tuple[Tensor, Tensor, Tensor]:
    """Sub-texts, the full-texts near each, and whether the two are of one instance."""
    cared = [not each.ignored for each in image.instances]
    truths = Boxes(torch.tensor(list(compress(image.boxes.tolist(), cared))))
    owners = assign_instances(proposals, truths, BETA)
    is_whole = (pairwise_iou(truths, proposals) >= FULL_TEXT_IOU).any(dim=0)
    is_part = (owners != BACKGROUND) & ~is_whole
    near = torch.cdist(proposals.get_centers(), proposals.get_centers()) < _REACH
    parts, wholes = (is_part[:, None] & is_whole & near).nonzero().T
    return parts, wholes, owners[parts] == owners[wholes]
