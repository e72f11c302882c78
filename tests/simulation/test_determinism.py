import copy
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import palace_gym
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.record.reader import Record
from palace_gym.search.distances import new_distances
from palace_gym.simulation.simulation import Simulation


def test_a_seed_gives_the_same_hash_in_another_process():
    here = palace_gym.run("lab", seed=7).metrics["decision_hash"]
    command = [sys.executable, "-m", "palace_gym", "run", "lab", "--seed", "7", "--json"]
    there = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "4321"}))
    assert there["decision_hash"] == here != palace_gym.run("lab", seed=8).metrics["decision_hash"]


def test_two_methods_on_one_seed_meet_the_same_starts_and_jobs(tmp_path):
    for method in ("kernel_pibt", "kernel_centralized_edf"):
        palace_gym.run(method=method, seed=3, steps=120, out=tmp_path / method)
    first, second = map(Record, tmp_path.iterdir())
    assert np.array_equal(first.start["nodes"], second.start["nodes"])
    assert len(first.jobs) > 300 and np.array_equal(first.jobs, second.jobs)


def test_two_methods_meet_the_same_lifelong_goals(tmp_path):
    for method in ("kernel_pibt", "kernel_centralized_edf"):
        palace_gym.run("warehouse", method, overrides={"jobs": {"kind": "visit"}}, out=tmp_path / method)
    first, second = (dict(Record(folder).jobs[["number", "at"]].tolist()) for folder in tmp_path.iterdir())
    both = first.keys() & second.keys()
    assert len(both) > 200 and all(first[number] == second[number] for number in both)


@pytest.mark.parametrize("method", BUILT_IN)
def test_a_copy_goes_on_exactly_as_the_original(method):
    original = Simulation(palace_gym.load_scenario(faults=["AGENT-STALL", "DOOR-CLOSE"], steps=100), method)
    for _ in range(40):
        original.step()
    all_three = [original, copy.deepcopy(original), pickle.loads(pickle.dumps(original))]
    for simulation in all_three:
        while not simulation.is_over:
            simulation.step()
    assert len({simulation.engine.decision_hash for simulation in all_three}) == 1


def test_a_tiny_distance_cache_changes_nothing():
    scenario = palace_gym.load_scenario("warehouse", steps=150)
    roomy, cramped = Simulation(scenario, "kernel_pibt"), Simulation(scenario, "kernel_pibt")
    cramped.engine.distances = new_distances(len(scenario.palace), scenario.agents, cache_bytes=0)
    while not roomy.is_over:
        roomy.step(), cramped.step()
    assert roomy.engine.decision_hash == cramped.engine.decision_hash
