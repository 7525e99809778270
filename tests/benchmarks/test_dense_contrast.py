import pytest
import torch

from benchmarks.ablation.dense_contrast import matching_locations
from tests.recipes import model_input, small_config
from tests.samples import box
from textdet.training.devices import build_model


@pytest.mark.parametrize("name", ["DenseEast", "TowardsCleanEast", "AgreeingEast"])
def test_each_loss_trains_the_shared_features(name):
    cfg = small_config("east_contrast", {"MODEL.META_ARCHITECTURE": name})
    model = build_model(cfg)
    model([model_input(cfg, [box(10, 10, 60, 30)])])["loss_contrastive"].backward()
    assert all(each.grad.any() for each in model.merging.parameters())


@pytest.mark.parametrize("has_text", [False, True])
def test_dense_contrast_pairs_each_location_with_itself_and_favours_words(has_text):
    torch.manual_seed(0)
    first, text = torch.randn(2, 3, 200, 200), torch.zeros(2, 200, 200, dtype=torch.bool)
    text[1, 20:80, 40:140] = has_text
    first[:, 0] = text
    clean, degraded = matching_locations(torch.cat([first, -first]), text)
    torch.testing.assert_close(clean, -degraded)
    assert len(clean.unique(dim=0)) == len(clean)
    assert clean[:, 0].mean() == pytest.approx(0.5 * has_text, abs=0.1)
