PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
TRAINERS := .venv-trainers
BENCHMARL := .venv-benchmarl
DATA ?= ../shared/data

.PHONY: demo test test-llm lint peers stepping trainers ppo generalise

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
trainers: $(TRAINERS)/.installed $(BENCHMARL)/.installed
	BENCHMARL_PYTHON=$(abspath $(BENCHMARL))/bin/python $(TRAINERS)/bin/pytest -q tests/envs/trainers.py

ppo: $(TRAINERS)/.installed
	$(TRAINERS)/bin/python examples/ppo.py $(DATA)/movingai/random-32-32-10.map

MAPS := $(DATA)/movingai
UNSEEN := $(MAPS)/random-32-32-10.map,$(MAPS)/random-32-32-20.map,$(MAPS)/room-64-64-8.map,$(MAPS)/warehouse-10-20-10-2-1.map

runs/generated/methods.py: | $(TRAINERS)/.installed
	$(TRAINERS)/bin/python examples/train_on_generated_maps.py --out runs/generated

generalise: runs/generated/methods.py
	$(TRAINERS)/bin/palace bench --scenarios $(UNSEEN) --agents 32 --steps 256 --seeds 10 \
		--methods greedy,learned,learned_central,kernel_pibt --faults none,COMMS-DROP \
		--plugin runs/generated/methods.py --out runs/generated/study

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

# RLlib pins a Gymnasium of its own.
$(TRAINERS)/.installed: pyproject.toml constraints.txt examples/ppo-requirements.txt
	$(PYTHON) -m venv $(TRAINERS)
	grep -v '^gymnasium==' constraints.txt > $(TRAINERS)/constraints.txt
	$(TRAINERS)/bin/python -m pip install -q -c $(TRAINERS)/constraints.txt -r examples/ppo-requirements.txt -e . pytest hypothesis
	touch $@

$(BENCHMARL)/.installed: pyproject.toml constraints.txt examples/benchmarl-requirements.txt
	$(PYTHON) -m venv $(BENCHMARL)
	$(BENCHMARL)/bin/python -m pip install -q -c constraints.txt -r examples/benchmarl-requirements.txt -e .
	touch $@
