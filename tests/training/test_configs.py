import pytest
import torch

from tests.recipes import CONFIGS, overrides
from textdet.errors import TextdetError
from textdet.synth.datasets import write_dataset
from textdet.synth.settings import SceneSettings
from textdet.training.config import load_config
from textdet.training.datasets import load_training_data
from textdet.training.devices import build_model
from textdet.training.predictor import build_pipeline
from textdet.training.trainer import Trainer

RECIPES = sorted(
    str(path.relative_to(CONFIGS))
    for path in CONFIGS.rglob("*.yaml")
    if path.parent.parent != CONFIGS or path.name != "base.yaml"
)
WITHOUT_CONTRAST = (
    *("base.yaml", "vrm.yaml", "no_contrast.yaml"),
    *(f"east_contrast/{n}.yaml" for n in ("cpu_icdar2015", "bundled", "damaged", "fine_tune")),
)


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowded")
    write_dataset(folder, SceneSettings(128, 128, text_heights=(22, 26), max_texts=30), 3, seed=0)
    return folder


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_trains_with_a_live_contrastive_loss_and_infers(crowded, recipe):
    settings = {
        "DATASETS.TRAIN": [str(crowded)],
        "DATASETS.VAL": [],
        "SYNTH.FONTS": [],
        "SOLVER.IMS_PER_BATCH": 2,
        "INPUT.CROP.SIZE": 64,
        "INPUT.MAX_SIZE_TEST": 64,
        # So small a crop has no room for tiles, and shows several words only if they are shrunk.
        "INPUT.MOSAIC": [1, 1],
        "TEST.ALL_SIZES": False,
    }
    cfg = load_config(recipe, overrides(settings))
    torch.manual_seed(0)
    model, (records, _) = build_model(cfg), load_training_data(cfg)
    trainer = Trainer(cfg, model, records)
    # The last step of each phase, when EAST's warm-up is over too.
    for step in [phase.steps[-1] for phase in trainer.phases if phase.steps]:
        trainer.steps_done = step
        trainer.run(step + 1)
        logged = {
            name: value for name, (value, at) in trainer.storage.latest().items() if at == step
        }
        assert logged["total_loss"] > 0
        if recipe.endswith(WITHOUT_CONTRAST):
            assert "loss_contrastive" not in logged
        else:
            assert logged["loss_contrastive"] > 0
            assert all(p.grad.any() for name, p in model.named_parameters() if "contrast" in name)
    found = build_pipeline(cfg, model)(records[0].read_image())
    assert all(0 <= each.score <= 1 and each.polygon.shape[1:] == (2,) for each in found)
    assert found or recipe.startswith("east")  # untrained, CORE-Text scores every box near 0.5


def test_recipes_write_to_folders_of_their_own():
    assert all(
        f"output/{each.removesuffix('.yaml')}" == load_config(each).OUTPUT_DIR for each in RECIPES
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["SOLVER.NO_SUCH", "1"], "NO_SUCH"),
        (["SOLVER.MAX_ITER"], "pairs"),
        (["SOLVER.MAX_ITER", "many"], "MAX_ITER"),
        (["SOLVER.OPTIMIZER", "Adam"], "expected one of SGD, AdamW, RAdam"),
    ],
)
def test_wrong_overrides_are_named(arguments, message):
    with pytest.raises(TextdetError, match=message):
        load_config("core_text/quick.yaml", arguments)


@pytest.mark.parametrize("flag", ["true", "True", "false", "False"])
def test_a_flag_is_spelt_as_in_a_file_or_as_in_python(flag):
    cfg = load_config("core_text/quick.yaml", ["TEST.DECODING.JOIN", flag])
    assert cfg.TEST.DECODING.JOIN is (flag.lower() == "true")


def test_joining_is_refused_where_it_would_do_nothing():
    with pytest.raises(TextdetError, match="joins masks"):
        load_config("east_contrast/quick.yaml", ["TEST.DECODING.JOIN", "True"])


def test_a_config_file_runs_no_code(tmp_path):
    (tmp_path / "a.yaml").write_text(f"SEED: !!python/object/apply:os.mkdir [{tmp_path / 'ran'}]")
    with pytest.raises(TextdetError, match="cannot load"):
        load_config(tmp_path / "a.yaml")
    assert not (tmp_path / "ran").exists()


def test_another_batch_size_is_noted(caplog):
    load_config("core_text/icdar2015.yaml", ["SOLVER.IMS_PER_BATCH", "2"])
    assert "were not scaled" in caplog.text
