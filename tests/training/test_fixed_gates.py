import pytest
import torch

from textdet.training.backbones import TimmBackbone


@pytest.mark.parametrize("fixed_gates", [False, True])
def test_fixed_gates_make_features_ignore_the_far_end_of_the_image(fixed_gates):
    torch.manual_seed(0)
    backbone = TimmBackbone(
        name="mobilenetv3_small_050",
        freeze_at=0,
        after_pooling=False,
        fixed_gates=fixed_gates,
        options={},
    )
    image = torch.randn(1, 3, 64, 1024, requires_grad=True)
    (influence,) = torch.autograd.grad(backbone.eval()(image)["res4"][..., 0].sum(), image)
    assert influence[..., :32].any()
    assert influence[..., 900:].any() != fixed_gates
