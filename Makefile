PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
TRAINERS := .venv-trainers
DATA ?= ../shared/data

.PHONY: demo test test-llm lint peers stepping trainers ppo

demo: $(VENV)/.core
	$(BIN)/palace run palace-small

# The tests compile with bounds checks, which kernels otherwise skip.
test: export NUMBA_BOUNDSCHECK := 1
test: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

peers: $(VENV)/.core
	$(BIN)/python -m benchmarks.one_shot $(DATA)

stepping: $(VENV)/.core
	$(BIN)/python -m benchmarks.stepping $(DATA)

# PyTorch gets an environment of its own, so that nothing else can come to need it.
trainers: $(TRAINERS)/.installed
	$(TRAINERS)/bin/pytest -q tests/envs/trainers.py

ppo: $(TRAINERS)/.installed
	$(TRAINERS)/bin/python examples/ppo.py $(DATA)/movingai/random-32-32-10.map

# Needs a model server; docs/llm-repair.md says how to start one.
test-llm: $(VENV)/.dev
	$(BIN)/pytest -q -s tests_llm

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[dev,all]'
	touch $@ $(VENV)/.core

$(TRAINERS)/.installed: pyproject.toml constraints.txt examples/ppo-requirements.txt
	$(PYTHON) -m venv $(TRAINERS)
	$(TRAINERS)/bin/python -m pip install -q -c constraints.txt -r examples/ppo-requirements.txt -e . pytest hypothesis
	touch $@
