import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from textdet.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("TEXTDET_TEST_DATA")):
        pytest.skip("needs the benchmarks' files: set TEXTDET_TEST_DATA (docs/development.md)")
    return Path(folder).resolve()


@pytest.fixture
def real_benchmarks(real_data, monkeypatch):
    monkeypatch.setenv("DETECTRON2_DATASETS", str(real_data))


@pytest.fixture
def benchmark_root(tmp_path, monkeypatch):
    monkeypatch.setenv("DETECTRON2_DATASETS", str(tmp_path / "datasets"))
    return tmp_path / "datasets"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def textdet(capsys, caplog):
    """Run the command in this process. pytest takes the log, so it is put back into `err`."""

    def run(*arguments):
        caplog.clear()
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return Outcome(status, out, caplog.text + err)

    return run
