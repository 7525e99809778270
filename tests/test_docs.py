"""The manual's quick commands and examples, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.recipes import TINY_EAST
from tests.samples import REPOSITORY, write
from textdet.synth.datasets import write_dataset
from textdet.synth.settings import SceneSettings

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
# Training stops after two steps.
SHORTENED = 'textdet() { command textdet "$@" $([ $1 = train ] && echo SOLVER.MAX_ITER 2); }\n'


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture
def run(tmp_path):
    write_dataset(tmp_path / "labelled", SceneSettings(256, 192), 4, seed=0)
    unlabelled = shutil.ignore_patterns("*.txt")
    shutil.copytree(tmp_path / "labelled", tmp_path / "photos", ignore=unlabelled)
    shutil.copy(tmp_path / "photos/img_1.jpg", tmp_path / "street.jpg")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYTHONPATH": f"{REPOSITORY}:{tmp_path / 'installed'}",
    }

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
        return done.stderr

    return run


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name
)
def test_quick_blocks_run(page, run):
    run("bash", "-ec", SHORTENED + "".join(blocks(page, "sh")))
    run(sys.executable, "-c", "".join(blocks(page, "python")))


def test_a_third_method_in_its_own_package_trains_exports_and_detects(tmp_path, run):
    page = REPOSITORY / "docs/development.md"
    (module,), (project,) = blocks(page, "python"), blocks(page, "toml")
    write(tmp_path / "package", {"my_method.py": module, "pyproject.toml": project})
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    run(sys.executable, "-m", "pip", "install", *offline, "--target", "installed", "./package")
    settings = "MODEL.META_ARCHITECTURE SparseEast DATASETS.TRAIN ['labelled'] OUTPUT_DIR out"
    log = run(
        "textdet", "train", "--config-file", TINY_EAST, *settings.split(), "SOLVER.MAX_ITER", "2"
    )
    assert "loss_sparse" in log
    run("textdet", "export", "out/model_final.pth", "own.onnx")
    run("textdet", "detect", "photos", "--model", "own.onnx", "--output", "found")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings}
