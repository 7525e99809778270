ENV ?= .conda
PYTHON ?= python3
BIN := $(abspath $(ENV))/bin

.PHONY: env demo test test-plain lint bench

env: $(ENV)/.textdet

.conda/.solved: environment.yml
	$(PYTHON) -m venv .bootstrap
	.bootstrap/bin/pip install --quiet --disable-pip-version-check "py-rattler>=0.30,<1" "pyyaml>=6,<7"
	.bootstrap/bin/python tools/create_env.py environment.yml .conda
	touch $@

$(ENV)/.textdet: setup.py $(if $(filter .conda,$(ENV)),.conda/.solved)
	$(BIN)/python -m pip install --quiet --no-build-isolation --editable ".[export]"
	touch $@

$(ENV)/.textdet-dev: $(ENV)/.textdet
	$(BIN)/python -m pip install --quiet --no-build-isolation --editable ".[dev]"
	touch $@

demo: env
	$(BIN)/python tools/demo.py

test: $(ENV)/.textdet-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2

# What needs no PyTorch, on a newer Python and newer libraries than detectron2 allows.
test-plain:
	$(PYTHON) -m venv --clear .plain
	.plain/bin/pip install --quiet --disable-pip-version-check --editable . pytest hypothesis
	.plain/bin/python -m pytest tests/cli tests/formats tests/synth

lint: $(ENV)/.textdet-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: env
	$(BIN)/python -m pip install --quiet --no-build-isolation --editable ".[bench]"
	$(BIN)/python -m benchmarks.detection
	$(BIN)/python -m benchmarks.scoring
	$(BIN)/python -m benchmarks.models
