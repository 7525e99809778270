import pytest
import timm
import torch
from detectron2.utils.events import EventStorage
from safetensors.torch import save_file

from tests.recipes import METHODS, model_input, small_config
from tests.samples import box
from textdet.errors import TextdetError
from textdet.formats.datasets import load_dataset
from textdet.synth.datasets import write_dataset
from textdet.synth.settings import SceneSettings
from textdet.training.backbones import TimmBackbone
from textdet.training.checkpoints import load_weights, save_checkpoint
from textdet.training.config import load_config
from textdet.training.devices import build_model
from textdet.training.lookahead import add_lookahead
from textdet.training.solver import plan_phases
from textdet.training.trainer import Trainer

LOOKAHEAD = {"SOLVER.OPTIMIZER": "RAdam", "SOLVER.LOOKAHEAD.STEPS": 3, "SOLVER.MAX_ITER": 4}


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("east_contrast", LOOKAHEAD),
        *(("core_text", {"SOLVER.PHASE1.ITERS": n, "SOLVER.MAX_ITER": 4 - n}) for n in (1, 2, 3)),
    ],
)
def test_two_steps_a_resume_and_two_more_equal_four(tmp_path, method, settings):
    write_dataset(tmp_path / "set", SceneSettings(), 3, seed=0)
    cfg, records = small_config(method, settings), load_dataset(tmp_path / "set").records

    def start(seed):
        torch.manual_seed(seed)
        return Trainer(cfg, build_model(cfg), records)

    whole, first_half, resumed = start(0), start(0), start(1)
    whole.run()
    first_half.run(2)
    save_checkpoint(tmp_path / "a.pth", cfg, first_half.model, trainer=first_half.state_dict())
    resumed.load_state_dict(load_weights(resumed.model, tmp_path / "a.pth")["trainer"])
    resumed.run()
    assert resumed.steps_done == 4
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "labels", [[], [box(10, 10, 60, 30, ignored=True)]], ids=["no text", "only ###"]
)
def test_an_image_without_text_pushes_scores_down(method, labels):
    cfg = small_config(method)
    model = build_model(cfg)
    with EventStorage():
        loss = sum(model([model_input(cfg, labels, seed=seed) for seed in (0, 1)]).values())
    loss.backward()
    assert all(each.grad is None or each.grad.isfinite().all() for each in model.parameters())
    scorer = (
        model.head.outputs if method == "east_contrast" else model.roi_heads.box_predictor.cls_score
    )
    assert scorer.bias.grad[0] > 0


def test_accumulating_parts_gives_the_step_of_the_whole_batch(tmp_path):
    class MeanBrightness(torch.nn.Linear):
        def forward(self, batch):
            sizes.append(len(batch))
            means = torch.stack([sample["image"].float().mean()[None] / 255 for sample in batch])
            return {"loss": super().forward(means).square().mean()}

    write_dataset(tmp_path, SceneSettings(), 3, seed=0)
    sizes, weights = [], []
    for parts in 1, 2:
        settings = {
            "IMS_PER_BATCH": 4,
            "ACCUMULATION_STEPS": parts,
            "OPTIMIZER": "SGD",
            "BASE_LR": 0.1,
            "WARMUP_ITERS": 0,
            "AMP.ENABLED": False,
        }
        cfg = small_config("core_text", {f"SOLVER.{key}": value for key, value in settings.items()})
        torch.manual_seed(0)
        model = MeanBrightness(1, 1)
        Trainer(cfg, model, load_dataset(tmp_path).records).run()
        weights.append(model.state_dict())
    assert sizes == [4, 4, 2, 2, 2, 2]
    torch.testing.assert_close(*weights)


def test_lookahead_equals_its_definition():
    weight = torch.nn.Parameter(torch.zeros(1))
    optimizer, visited = torch.optim.SGD([weight], lr=1), []
    add_lookahead(optimizer, steps=3, alpha=0.5)
    for _ in range(7):
        weight.grad = -torch.ones(1)
        optimizer.step()
        visited.append(weight.item())
    assert visited == [1, 2, 1.5, 2.5, 3.5, 3, 4]


def test_the_mlt_schedule_is_the_papers():
    first, second = plan_phases(load_config("core_text/mlt2017.yaml"))
    assert (len(first.steps), len(second.steps)) == (18_000, 90_000)
    assert first.rate(9000) == pytest.approx(0.01)
    rates = [second.rate(18_000 + step) for step in (0, 500, 44_999, 45_000, 72_000)]
    assert rates == pytest.approx([0.00004, 0.04, 0.04, 0.004, 0.0004])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "name",
    [
        "mobilenetv3_large_100",
        "convnext_atto",
        "efficientnet_b0",
        "regnety_002",
        "edgenext_xx_small",
    ],
)
def test_backbones_by_name(method, name):
    cfg = small_config(method, {"MODEL.TIMM.NAME": name, "MODEL.BACKBONE.FREEZE_AT": 2})
    model = build_model(cfg)
    with EventStorage():
        sum(model([model_input(cfg, [box(10, 10, 60, 30)])] * 2).values()).backward()
    body = next(each for each in model.modules() if isinstance(each, TimmBackbone)).body
    trained = [each.grad is not None for each in body.parameters()]
    assert not trained[0] and sum(trained) > len(trained) / 2


@pytest.mark.parametrize("name", ["test_vit", "swin_tiny_patch4_window7_224"])
def test_transformers_give_four_levels_at_any_size(name):
    backbone = TimmBackbone(small_config("east_contrast", {"MODEL.TIMM.NAME": name}))
    shapes = [tuple(level.shape[1:]) for level in backbone(torch.zeros(1, 3, 96, 160)).values()]
    specs = backbone.output_shape().values()
    assert shapes == [(each.channels, 96 // each.stride, 160 // each.stride) for each in specs]


@pytest.mark.parametrize(
    ("name", "message"), [("maxvit_pico_rw_256", "any size"), ("resnet19", "cannot load")]
)
def test_unusable_backbones_are_named(name, message):
    with pytest.raises(TextdetError, match=message):
        TimmBackbone(small_config("east_contrast", {"MODEL.TIMM.NAME": name}))


def test_backbone_weights_from_a_local_file(tmp_path):
    weights = timm.create_model("resnet10t").state_dict()
    save_file(weights, tmp_path / "a.safetensors")
    backbone = TimmBackbone(small_config("east_contrast"))
    backbone.load_pretrained(str(tmp_path / "a.safetensors"))
    assert all(torch.equal(v, weights[k]) for k, v in backbone.body.state_dict().items())
    with pytest.raises(TextdetError, match="cannot load the timm model"):
        backbone.load_pretrained(str(tmp_path / "missing.pth"))
