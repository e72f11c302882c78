PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
DATA ?= ../shared/data

.PHONY: demo test lint peers clean

demo: $(VENV)/.core
	$(BIN)/palace run palace-small

# Numba's cache misses an edit to a kernel in another file, so the tests compile afresh, into a cache
# of their own. They compile with bounds checks, which kernels otherwise skip.
test: export NUMBA_CACHE_DIR := $(abspath $(VENV))/test-kernels
test: export NUMBA_BOUNDSCHECK := 1
test: $(VENV)/.dev
	rm -rf "$(NUMBA_CACHE_DIR)"
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

peers: $(VENV)/.core
	$(BIN)/python -m benchmarks.one_shot $(DATA)

clean:
	find src -name '*.nb[ic]' -delete

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[dev,all]'
	touch $@ $(VENV)/.core
