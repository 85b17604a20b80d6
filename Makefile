PYTHON ?= python3
ifeq ($(OS),Windows_NT)
BIN := .venv/Scripts
else
BIN := .venv/bin
endif

.PHONY: all test lint platform-versions wine

all: .venv/installed
	$(BIN)/python train.py
	$(BIN)/python evaluate_local.py
	$(BIN)/python submit.py

test: lint
	$(BIN)/python -m pytest -q -n auto --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The zip's check on the platform's torch and numpy, which need Python 3.11. RUN names a run.
PLATFORM_PYTHON ?= python3.11
PLATFORM_VENV ?= build/platform-venv
PLATFORM_BIN := $(PLATFORM_VENV)/$(notdir $(BIN))

platform-versions: .venv/installed $(PLATFORM_VENV)/installed
	$(BIN)/python submit.py $(RUN) --edition 2026 --python $(PLATFORM_BIN)/python
	$(BIN)/python submit.py $(RUN) --edition 2025 --python $(PLATFORM_BIN)/python

$(PLATFORM_VENV)/installed:
	$(PLATFORM_PYTHON) -m venv $(PLATFORM_VENV)
	$(PLATFORM_BIN)/python -m pip install -q torch==2.0.1 numpy==1.24.4 pyyaml
	touch $@

# The Windows build under Wine: the main job, then the tests of files, processes and kills. Needs Wine and micromamba.
WINE_FOLDER ?= build/wine
WINE := bash tests/wine.sh $(WINE_FOLDER)

wine: $(WINE_FOLDER)/installed
	$(WINE) copy
	$(WINE) train.py --games 3 --members 1 --set training.validation_games=1
	$(WINE) evaluate_local.py --games 1 --report report.html --language zh
	$(WINE) submit.py
	$(WINE) -m pytest -q $(foreach name,windows outputs leaderboard_store network_files timing_counts,tests/test_$(name).py)
	$(WINE) -m pytest -q tests/test_training.py -k "crash or killed"

$(WINE_FOLDER)/installed: pyproject.toml tests/wine.sh
	$(WINE) setup
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q torch==2.13.0 -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@
