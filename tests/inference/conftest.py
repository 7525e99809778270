from types import SimpleNamespace

import numpy as np
import pytest
import torch

from tests.recipes import small_config
from textdet.cli.main import main
from textdet.synth.scenes import generate_scene
from textdet.synth.settings import SceneSettings
from textdet.training.checkpoints import save_checkpoint
from textdet.training.devices import build_model
from textdet.training.loader import image_tensor

COMPACT = {
    "MODEL.TIMM.NAME": "mobilenetv3_small_050",
    "SOLVER.AMP.ENABLED": False,
    "TEST.DECODING.SCORE_BY_PEAK": False,
    "TEST.DECODING.PIXEL_THRESHOLD": 0.5,
}


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Untrained, with a head that finds some boxes on any picture that is not flat."""
    folder = tmp_path_factory.mktemp("models")
    paths = SimpleNamespace(
        east=folder / "east.pth", exported=folder / "east.onnx", core=folder / "core.pth"
    )
    torch.manual_seed(0)
    cfg = small_config("east_contrast", COMPACT)
    east = build_model(cfg)
    scene = image_tensor(generate_scene(SceneSettings(192, 128), np.random.default_rng(0))[0])
    with torch.no_grad():
        for _ in range(30):  # BatchNorm's statistics
            east.head(east.merged_features([scene]))
        logits = east.eval().head(east.merged_features([scene])).logits
        east.head.outputs.bias[0] -= logits.quantile(0.95)
        east.head.outputs.weight[0] *= 30
        east.head.outputs.bias[0] *= 30
    save_checkpoint(paths.east, cfg, east, score_threshold=0.5)
    assert main(["export", str(paths.east), str(paths.exported)]) == 0
    cfg = small_config("core_text", {"MODEL.RPN.POST_NMS_TOPK_TEST": 10})
    save_checkpoint(paths.core, cfg, build_model(cfg), score_threshold=0.1)
    return paths
