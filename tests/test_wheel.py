import shutil
import subprocess
import sys
import zipfile

from tests.samples import REPOSITORY
from textdet.bundled import CHECKPOINTS, EXPORTS

SOURCES = ("textdet", "core_text", "east_contrast", "configs")


def test_the_wheel_holds_the_weights_and_configs_and_finds_them(tmp_path):
    for folder in SOURCES:
        shutil.copytree(REPOSITORY / folder, tmp_path / "source" / folder)
    for file in "setup.py", "pyproject.toml", "LICENSE":
        shutil.copy(REPOSITORY / file, tmp_path / "source")
    build = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "./source",
    ]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    wheel = zipfile.ZipFile(next(tmp_path.glob("textdet-*.whl")))
    configs = {
        f"textdet/{path.relative_to(REPOSITORY)}" for path in REPOSITORY.glob("configs/**/*.yaml")
    }
    weights = {f"textdet/weights/{file}" for file in (*CHECKPOINTS.values(), *EXPORTS.values())}
    assert {*configs, *weights, "textdet/scoring/report.html"} <= set(wheel.namelist())

    wheel.extractall(tmp_path / "installed")
    program = (
        "from textdet.training import config; print(config.__file__);"
        "print(config.load_config('core_text/ablation/vrm.yaml').MODEL.CORE.NUM_HEADS)"
    )
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path / "installed", capture_output=True, text=True
    )
    assert run.stdout.split() == [str(tmp_path / "installed/textdet/training/config.py"), "16"], (
        run.stderr
    )
