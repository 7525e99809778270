import pytest
import torch
from torch.nn import functional as F

from east_contrast.merging import FeatureMerging
from tests.gradients import assert_same_with_gradients
from tests.recipes import model_input, small_config
from tests.samples import box
from textdet.errors import TextdetError
from textdet.training.devices import build_model

WORDS = [box(10, 10, 60, 30)]


def test_the_branch_trains_the_shared_features_and_never_runs_at_inference():
    cfg = small_config("east_contrast")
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


@pytest.mark.parametrize("kinds", [["rain"], []])
def test_unknown_damage_is_refused(kinds):
    with pytest.raises(TextdetError, match="motion blur"):
        model_input(small_config("east_contrast", {"INPUT.VIEWS.DEGRADATIONS": kinds}), WORDS)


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
