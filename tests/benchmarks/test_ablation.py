import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.ablation.__main__ import run_ablation
from benchmarks.ablation.plans import ABLATIONS, Stage
from benchmarks.ablation.report import write_report
from benchmarks.ablation.statistics import hmeans, paired_interval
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
    control = np.zeros((2, 100, 5))
    control[..., :2], control[..., 2] = 20, rng.integers(19, size=100)
    better, shuffled = control.copy(), control[:, rng.permutation(100)]
    better[:, ::5, 2] += 1
    shuffled[:, ::5, 2] += 1
    low, high = paired_interval(better, control)
    assert 0 < low < 0.01 < high < 0.02
    low, high = paired_interval(shuffled, control)
    assert low < 0 < high


def test_an_ablation_scores_as_its_runs_do_and_resumes(tmp_path, textdet):
    textdet("synth", tmp_path / "set", "--count", 3, "--size", 128, 128)
    data = {f"DATASETS.{split}": [str(tmp_path / "set")] for split in ("TRAIN", "TEST")}
    settings = data | {"SOLVER.MAX_ITER": 2, "TEST.DECODING.PIXEL_THRESHOLD": 0.01}
    stages = {"cpu": (Stage("tiny", str(TINY_EAST), settings),)}
    ablation = ABLATIONS["contrast"]
    ablation = replace(ablation, arms=ablation.arms[:2], stages=stages, damaged_images=2)
    results = run_ablation(ablation, "cpu", tmp_path, seeds=1, jobs=1)

    metrics = json.loads(next(tmp_path.glob("no_contrast/*/*/test/*/metrics.json")).read_text())
    counts = results["tiny"]["no_contrast"]
    assert counts.sum((0, 1))[:2].tolist() == [metrics["truths"], metrics["detections"]]
    assert hmeans(counts) == pytest.approx([metrics["hmean"]])
    np.testing.assert_array_equal(results["tiny, clean 0"]["no_contrast"], counts[:, :2])
    assert len(write_report(tmp_path / "report", results).splitlines()) == 2 + 2 * 17
    assert (tmp_path / "report.png").exists()

    written = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.pth")}
    np.testing.assert_equal(run_ablation(ablation, "cpu", tmp_path, seeds=1, jobs=2), results)
    assert written == {path: path.stat().st_mtime_ns for path in written}
    settings["SOLVER.MAX_ITER"] = 3
    with pytest.raises(TextdetError, match="other settings"):
        run_ablation(ablation, "cpu", tmp_path, seeds=1, jobs=1)
