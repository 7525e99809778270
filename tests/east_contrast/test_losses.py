import math

import pytest
import torch

from east_contrast.contrast import nt_xent
from east_contrast.head import Predictions
from east_contrast.losses import DetectionLoss, geometry_losses
from east_contrast.targets import Targets, draw_targets
from tests.gradients import assert_same_with_gradients
from tests.samples import box, turned
from textdet.formats.records import TextInstance

PAPER = DetectionLoss(geometry_weight=1, angle_weight=10, cross_entropy_weight=0, word_balance=0)
LABELS = [
    TextInstance(turned(30, 16, 44, 18, 12)),
    box(4, 36, 30, 52),
    box(40, 36, 62, 60, ignored=True),
]


def batch():
    torch.manual_seed(0)
    targets = Targets(*(each[None] for each in draw_targets(LABELS, 64, 64, 0.3)))
    predictions = Predictions(
        torch.randn(1, 16, 16),
        (targets.distances + 1) * (0.6 + torch.rand(1, 4, 16, 16)),
        targets.angles + 0.1 * torch.randn(1, 16, 16),
    )
    return Predictions(*(each.requires_grad_() for each in predictions)), targets


def test_detection_losses_equal_the_equations():
    predictions, targets = batch()
    overlap = total = 0
    edges, angles = [], []
    for y, x in targets.cared[0].nonzero():
        score, text = predictions.logits[0, y, x].sigmoid(), float(targets.text[0, y, x])
        overlap, total = overlap + score * text, total + score + text
        if text:
            right, bottom, left, top = predictions.distances[0, :, y, x]
            true_right, true_bottom, true_left, true_top = targets.distances[0, :, y, x]
            width = min(left, true_left) + min(right, true_right)
            height = min(top, true_top) + min(bottom, true_bottom)
            areas = (left + right) * (top + bottom) + (true_left + true_right) * (
                true_top + true_bottom
            )
            edges.append(-(width * height / (areas - width * height)).log())
            angles.append(1 - (predictions.angles[0, y, x] - targets.angles[0, y, x]).cos())

    ours = PAPER(predictions, targets)
    assert set(ours) == {"loss_dice", "loss_iou", "loss_angle"}
    assert_same_with_gradients(ours["loss_dice"], 1 - 2 * overlap / total, [predictions.logits])
    assert_same_with_gradients(ours["loss_iou"], sum(edges) / len(edges), [predictions.distances])
    assert_same_with_gradients(
        ours["loss_angle"], 10 * sum(angles) / len(angles), [predictions.angles]
    )


def test_cross_entropy_equals_its_equation():
    predictions, targets = batch()
    scores = predictions.logits.sigmoid()
    naive = -(torch.where(targets.text, scores, 1 - scores).log() * targets.cared).mean()
    ours = DetectionLoss(1, 10, 5, 0)(predictions, targets)["loss_cross_entropy"]
    assert_same_with_gradients(ours, 5 * naive, [predictions.logits])


def test_nt_xent_equals_the_equations():
    torch.manual_seed(0)
    views = torch.randn(8, 5, dtype=torch.float64, requires_grad=True)

    def affinity(i, j):
        return (views[i] @ views[j] / (views[i].norm() * views[j].norm()) / 0.5).exp()

    def pair_loss(i, j):
        return -(affinity(i, j) / sum(affinity(i, k) for k in range(8) if k != i)).log()

    naive = sum(pair_loss(k, k + 4) + pair_loss(k + 4, k) for k in range(4)) / 8
    assert_same_with_gradients(nt_xent(views[:4], views[4:], 0.5), naive, [views])


@pytest.mark.parametrize("loss", [PAPER, DetectionLoss(1, 20, 5, 0.5)])
def test_ignored_pixels_give_no_loss(loss):
    predictions, targets = batch()
    sum(loss(predictions, targets).values()).backward()
    assert (~targets.cared).sum() == 36
    assert torch.equal(predictions.logits.grad != 0, targets.cared)
    assert torch.equal(predictions.angles.grad != 0, targets.text)


def test_the_same_box_in_its_other_form_costs_nothing():
    distances, angle = torch.tensor([[30.0, 5, 10, 7]]), torch.tensor([math.radians(44)])
    losses = geometry_losses(distances.roll(1, 1), angle - math.pi / 2, distances, angle, 10)
    assert max(losses) < 1e-5
