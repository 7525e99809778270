import math

import pytest
import torch
from detectron2.layers import ShapeSpec

from core_text.box_head import CoreBoxHead
from core_text.relation import RelationBlock
from tests.gradients import assert_same_with_gradients


def random_boxes(count):
    corners = torch.rand(count, 2, dtype=torch.float64) * 200
    return torch.cat([corners, corners + 5 + torch.rand_like(corners) * 80], dim=1)


def naive_embedding(query, key):
    (xi, yi, wi, hi), (xj, yj, wj, hj) = (
        ((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0) for x0, y0, x1, y1 in (query, key)
    )
    ratios = (max(abs(xi - xj) / wi, 1e-3), max(abs(yi - yj) / hi, 1e-3), wi / wj, hi / hj)
    phases = [100 * math.log(ratio) / 1000 ** (k / 8) for ratio in ratios for k in range(8)]
    return torch.tensor([*map(math.sin, phases), *map(math.cos, phases)], dtype=torch.float64)


def naive_relation(block, appearance, boxes, key_count):
    """Eqs. 1 and 2, for one query and one head at a time."""
    size, rows = appearance.shape[1] // block.num_heads, []
    for feature, query_box in zip(appearance, boxes.tolist(), strict=True):
        heads = []
        for head in range(block.num_heads):
            own = slice(head * size, (head + 1) * size)
            weights, values = [], []
            for other, key_box in zip(appearance[:key_count], boxes.tolist(), strict=False):
                similarity = block.query(feature)[own] @ block.key(other)[own] / math.sqrt(size)
                geometry = block.geometry(naive_embedding(query_box, key_box))[head].relu()
                weights.append(geometry.clamp(min=1e-6) * similarity.exp())
                values.append(block.value(other)[own])
            heads.append(sum(w / sum(weights) * v for w, v in zip(weights, values, strict=True)))
        rows.append(torch.cat(heads))
    return torch.stack(rows)


@pytest.mark.parametrize("pairs_at_once", [5, 1000])
def test_block_equals_the_equations_image_by_image(monkeypatch, pairs_at_once):
    monkeypatch.setattr("core_text.attention._CPU_PAIRS", pairs_at_once)
    torch.manual_seed(0)
    block = RelationBlock(32, 16).double()
    features = torch.randn(9, 32, dtype=torch.float64, requires_grad=True)
    first, second = random_boxes(5), random_boxes(4)
    ours = block(features, [first, second], [3, 4])
    naive = torch.cat(
        [
            naive_relation(block, features[:5], first, 3),
            naive_relation(block, features[5:], second, 4),
        ]
    )
    assert_same_with_gradients(ours, naive, [features, *block.parameters()])


@pytest.mark.parametrize("normalise", [False, True])
def test_ground_truth_cannot_influence_a_proposal(normalise):
    torch.manual_seed(0)
    shape = ShapeSpec(channels=4, height=2, width=2)
    head = CoreBoxHead(shape, dim=16, num_stages=2, num_heads=4, relation=True, normalise=normalise)
    pooled, boxes = torch.randn(8, 4, 2, 2, requires_grad=True), random_boxes(8).float()
    with_truth, _ = head(pooled, [boxes], [6])
    torch.testing.assert_close(with_truth[:6], head(pooled[:6], [boxes[:6]], [6])[0])
    (influence,) = torch.autograd.grad(with_truth[0].sum(), pooled)
    assert influence[1:6].abs().sum() > 0
    assert not influence[6:].any()


def test_proposals_out_of_reach_change_nothing():
    block, features = RelationBlock(8, 2), torch.randn(6, 8)
    boxes = torch.cat([random_boxes(4), random_boxes(2) + 1000]).float()
    alone = block(features[:4], [boxes[:4]], [4])
    torch.testing.assert_close(block(features, [boxes], [6], 300)[:4], alone)
    assert not torch.allclose(block(features, [boxes], [6])[:4], alone)


def test_an_image_with_no_proposals_gives_finite_features():
    block, boxes = RelationBlock(8, 2), random_boxes(2).float()
    assert block(torch.randn(2, 8), [boxes], [0]).isfinite().all()


@pytest.mark.parametrize("pairs_at_once", [500, 5000])
def test_saturated_attention_has_sane_gradients_in_bfloat16(monkeypatch, pairs_at_once):
    monkeypatch.setattr("core_text.attention._CPU_PAIRS", pairs_at_once)
    torch.manual_seed(0)
    block, boxes = RelationBlock(64, 4), random_boxes(48).float()
    features = 300 * (torch.randn(64) + 0.05 * torch.randn(48, 64))
    norms = []
    for half in False, True:
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            related = block(features, [boxes], [48])
        norms.append(
            torch.autograd.grad(related.float().square().sum(), block.key.weight)[0].norm()
        )
    assert norms[1] < 20 * norms[0]
