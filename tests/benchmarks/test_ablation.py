import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.ablation.__main__ import measure, train
from benchmarks.ablation.plans import ABLATIONS, Damage, Stage
from benchmarks.ablation.report import markdown, write_plot
from benchmarks.ablation.statistics import hmeans, losses_under_damage, paired_interval
from tests.recipes import TINY_EAST, overrides
from textdet.errors import TextdetError
from textdet.training.config import load_config


@pytest.mark.parametrize("name", ABLATIONS)
def test_arms_differ_from_each_other_and_get_the_same_steps_and_data(name):
    ablation = ABLATIONS[name]
    changes = list(map(ablation.changes, ablation.arms))
    assert not any(key.startswith(("SOLVER", "DATASETS")) for each in changes for key in each)
    for stage in (stage for stages in ablation.stages.values() for stage in stages):
        configs = {
            load_config(stage.config, overrides({**stage.settings, **each})).dump()
            for each in changes
        }
        assert len(configs) == len(ablation.arms)


def test_pairing_finds_a_small_gain_that_the_images_own_spread_would_hide():
    rng = np.random.default_rng(0)
    control = np.zeros((2, 100, 6))
    control[..., :2], control[..., 2] = 20, rng.integers(19, size=100)
    better, shuffled = control.copy(), control[:, rng.permutation(100)]
    better[:, ::5, 2] += 1
    shuffled[:, ::5, 2] += 1
    low, high = paired_interval(better, control)
    assert 0 < low < 0.01 < high < 0.02
    low, high = paired_interval(shuffled, control)
    assert low < 0 < high


def test_the_loss_under_damage_is_the_mean_fall_from_the_clean_images():
    counts = np.zeros((1, 3, 2, 6))
    counts[..., :2], counts[0, :, :, 2] = 10, [[8], [7], [3]]
    assert losses_under_damage(counts) == pytest.approx([0.3])


def test_an_ablation_scores_as_its_runs_do_and_resumes(tmp_path, textdet):
    textdet("synth", tmp_path / "set", "--count", 3, "--size", 128, 128)
    data = {f"DATASETS.{split}": [str(tmp_path / "set")] for split in ("TRAIN", "TEST")}
    settings = data | {"SOLVER.MAX_ITER": 2, "MODEL.EAST.CONTRAST.START_ITER": 0}
    settings["TEST.DECODING.PIXEL_THRESHOLD"] = 0.01
    stages = {"cpu": (Stage("tiny", str(TINY_EAST), settings),)}
    ablation = ABLATIONS["dense"]
    damage = (Damage("TEST", 2, (2,)),)
    ablation = replace(ablation, arms=ablation.arms[-2:], stages=stages, damage=damage)
    tables, results = measure(ablation, train(ablation, "cpu", tmp_path, seeds=1, jobs=1))

    metrics = json.loads(next(tmp_path.glob("dense_agreement/*/*/test/*/metrics.json")).read_text())
    counts = results["tiny"]["dense_agreement"]
    assert counts.sum((0, 1))[:2].tolist() == [metrics["truths"], metrics["detections"]]
    assert hmeans(counts) == pytest.approx([metrics["hmean"]])
    np.testing.assert_array_equal(results["test, clean"]["dense_agreement"], counts[:, :2])
    assert "| motion blur 2" in markdown(tables[1])
    write_plot(tmp_path / "plot.png", results)
    assert (tmp_path / "plot.png").exists()

    written = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.pth")}
    again = train(ablation, "cpu", tmp_path, seeds=1, jobs=2)
    np.testing.assert_equal(measure(ablation, again)[1], results)
    assert written == {path: path.stat().st_mtime_ns for path in written}
    settings["SOLVER.MAX_ITER"] = 3
    with pytest.raises(TextdetError, match="other settings"):
        train(ablation, "cpu", tmp_path, seeds=1, jobs=1)


def test_the_studies_of_a_trained_core_text(tmp_path, textdet):
    textdet(
        "synth", tmp_path / "set", "--count", 3, "--labels", "line", "--varied", "--size", 400, 300
    )
    data = {f"DATASETS.{split}": [str(tmp_path / "set")] for split in ("TRAIN", "VAL", "TEST")}
    settings = data | {"SOLVER.MAX_ITER": 1, "INPUT.MIN_SIZE_TEST": 0, "TEST.ALL_SIZES": False}
    ablation = replace(
        ABLATIONS["joining"],
        arms=ABLATIONS["joining"].arms[1:],
        stages={"cpu": (Stage("lines", "core_text/fine_tune.yaml", settings),)},
        studies=(("clustering", "lines"), ("joining", "lines")),
    )
    (scores, clustering, joining), _ = measure(ablation, train(ablation, "cpu", tmp_path, 1, 1))
    assert all(0.5 < float(cell) <= 1 for cell in clustering.rows[0][1:])
    assert [row[1] for row in joining.rows] == [
        "nothing",
        "dropping alone",
        "geometry",
        "embeddings",
    ]
    assert joining.rows[0][2] == scores.rows[0][1]
