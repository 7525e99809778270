import pytest
import torch
from torch.nn import functional as F

from east_contrast.dense_contrast import matching_locations
from east_contrast.merging import FeatureMerging
from tests.gradients import assert_same_with_gradients
from tests.recipes import model_input, small_config
from tests.samples import box
from textdet.errors import TextdetError
from textdet.training.devices import build_model

WORDS = [box(10, 10, 60, 30)]


@pytest.mark.parametrize("dense", [False, True])
def test_the_branch_trains_the_shared_features_and_never_runs_at_inference(dense):
    cfg = small_config("east_contrast", {"MODEL.EAST.CONTRAST.DENSE": dense})
    model, calls = build_model(cfg), []
    model.contrast.register_forward_hook(lambda *_: calls.append(1))
    model([model_input(cfg, WORDS, seed=seed) for seed in (0, 1)])["loss_contrastive"].backward()
    assert all(each.grad.any() for each in model.merging.parameters())
    (outputs,) = model.eval()([{"image": torch.zeros(3, 50, 70)}])
    assert outputs["scores"].shape == (13, 18)
    assert len(calls) == 1


def test_the_warm_up_has_no_contrastive_loss():
    cfg = small_config("east_contrast", {"MODEL.EAST.CONTRAST.START_ITER": 10**6 + 1})
    assert "loss_contrastive" not in build_model(cfg)([model_input(cfg, WORDS)] * 2)


@pytest.mark.parametrize(
    "switch", [None, "JITTER.ENABLED", "VIEWS.BLUR", "VIEWS.GREY", "VIEWS.FLIP", "VIEWS.CROP"]
)
def test_each_augmentation_has_its_own_switch(switch):
    settings = {"INPUT.JITTER.ENABLED": False} | ({f"INPUT.{switch}": True} if switch else {})
    cfg = small_config("east_contrast", settings)
    samples = [model_input(cfg, WORDS, seed=seed) for seed in range(12)]
    views_differ = any(not torch.equal(*sample["views"]) for sample in samples)
    labels_differ = any(not torch.equal(*(t.text for t in sample["targets"])) for sample in samples)
    assert views_differ == (switch is not None)
    assert labels_differ == (switch in ("VIEWS.FLIP", "VIEWS.CROP"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"INPUT.VIEWS.FLIP": True, "MODEL.EAST.CONTRAST.DENSE": True}, "needs views that match"),
        ({"INPUT.VIEWS.DEGRADATIONS": ["rain"]}, "motion blur"),
        ({"INPUT.VIEWS.DEGRADATIONS": []}, "motion blur"),
    ],
)
def test_views_that_cannot_work_are_refused(settings, message):
    with pytest.raises(TextdetError, match=message):
        model_input(small_config("east_contrast", settings), WORDS)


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


def test_merging_equals_doubling_then_joining():
    torch.manual_seed(0)
    merging = FeatureMerging([3, 4, 5, 6], [7, 6, 5]).double()
    features = [torch.randn(2, 3 + n, 16 >> n, 24 >> n).double().requires_grad_() for n in range(4)]
    plain = features[-1]
    for stage, feature in zip(merging.stages, features[-2::-1], strict=True):
        plain = stage(
            torch.cat([F.interpolate(plain, scale_factor=2, mode="bilinear"), feature], 1)
        )
    assert_same_with_gradients(merging(features), plain, [*features, *merging.parameters()])
