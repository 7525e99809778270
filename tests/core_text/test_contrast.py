import pytest
import torch
from detectron2.structures import Boxes
from detectron2.utils.events import EventStorage

from core_text.contrast import BACKGROUND, InstanceContrast, assign_instances
from tests.gradients import assert_same_with_gradients

TRUTHS = Boxes(torch.tensor([[0.0, 0, 100, 20], [0, 50, 100, 70], [0, 200, 100, 220]]))
# Each proposal, and the instance that it belongs to.
PROPOSALS = {
    (0.0, 0, 90, 20): 0,  # full-text
    (0.0, 0, 30, 20): 0,  # sub-text, wholly inside
    (70.0, 50, 110, 70): 1,  # sub-text, three quarters inside
    (80.0, 50, 130, 70): BACKGROUND,  # mostly outside
    (0.0, 0, 8, 20): BACKGROUND,  # too small a part
    (300.0, 300, 340, 320): BACKGROUND,
}
BOXES = Boxes(torch.tensor(list(PROPOSALS)))


def build(**changes):
    torch.manual_seed(0)
    settings = {
        "weight": 0.01,
        "temperature": 0.2,
        "sub_text_iof": 0.7,
        "background_negatives": False,
    }
    return InstanceContrast(dim=8, num_stages=2, embedding_dim=4, **settings | changes)


def test_proposals_belong_to_instances_as_full_texts_and_sub_texts():
    assert assign_instances(BOXES, TRUTHS, 0.7).tolist() == list(PROPOSALS.values())
    assert assign_instances(BOXES, TRUTHS, 0.8)[2] == BACKGROUND


@pytest.mark.parametrize("background", [False, True])
def test_loss_equals_the_equations(background):
    contrast = build(background_negatives=background)
    stages = [torch.randn(9, 8, requires_grad=True) for _ in range(2)]
    with EventStorage():
        ours = contrast(stages, [contrast.find_pairs(BOXES, TRUTHS, torch.zeros(9, dtype=bool))])

    owners, terms = [*PROPOSALS.values(), 0, 1, 2], []
    for projection, features in zip(contrast.projections, stages, strict=True):
        z = [row / row.norm() for row in projection(features)]
        for instance in 0, 1:  # the third has no positive
            affinity = [(z[6 + instance] @ key / 0.2).exp() for key in z]
            negatives = sum(
                a
                for a, owner in zip(affinity, owners, strict=True)
                if owner != instance and (background or owner != BACKGROUND)
            )
            positives = [affinity[index] for index in range(6) if owners[index] == instance]
            terms.append(sum(-(a / (a + negatives)).log() for a in positives) / len(positives))
    assert_same_with_gradients(
        ours, 0.01 * sum(terms) / len(terms), [*stages, *contrast.parameters()]
    )


def test_ignored_proposals_give_no_loss():
    contrast, ignored = build(background_negatives=True), torch.zeros(9, dtype=bool)
    ignored[[1, 5]] = True
    features = torch.randn(9, 8, requires_grad=True)
    with EventStorage():
        contrast([features] * 2, [contrast.find_pairs(BOXES, TRUTHS, ignored)]).backward()
    assert features.grad.any(dim=1).tolist() == (~ignored).tolist()


@pytest.mark.parametrize("words", [0, 1])
def test_no_negatives_give_zero_and_finite_gradients(words):
    contrast, features = build(), torch.randn(6 + words, 8, requires_grad=True)
    pairs = contrast.find_pairs(BOXES, TRUTHS[:words], torch.zeros(6 + words, dtype=bool))
    with EventStorage() as storage:
        loss = contrast([features] * 2, [pairs])
    loss.backward()
    assert loss == 0
    assert features.grad.isfinite().all()
    assert storage.latest()["contrast/negatives"][0] == 0
