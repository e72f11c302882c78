"""What every local method shares, and all methods side by side."""

import numpy as np
import pytest

import palace_gym
from palace_gym import Intents, LocalMethod, Scenario
from palace_gym.conformance.locality import find_leak
from palace_gym.methods.built_in import BUILT_IN


class FirstKnown(LocalMethod):
    def propose(self, view):
        return Intents([(view.known_jobs(agent) or [-1])[0] for agent in range(len(view.agents))])


class Peeking(LocalMethod):
    def propose(self, view):
        return Intents(np.full(len(view.agents), -1), targets=np.roll(view.places, 1))


def test_a_local_method_in_plain_python_works_and_keeps_to_what_it_knows():
    lab = palace_gym.load_scenario("lab", steps=150)
    assert palace_gym.run(lab, FirstKnown()).metrics["jobs_completed"] > 20
    assert find_leak(lab, FirstKnown(), 0) is None
    assert "the target of agent_" in find_leak(palace_gym.load_scenario("corridor"), Peeking(), 0)


def test_with_the_network_cut_an_agent_knows_only_the_jobs_in_sight():
    jobs = {"list": [{"kind": "visit", "at": "3,0"}, {"kind": "visit", "at": "9,0"}]}
    scenario = Scenario(palace={"grid": ["." * 10]}, agents={"start": ["0,0"]}, jobs=jobs, steps=40)
    done = [
        palace_gym.run(scenario, FirstKnown(), faults=faults).metrics["jobs_completed"]
        for faults in ([], ["COMMS-DROP:1"])
    ]
    assert done == [2, 1]


def test_ranked_moves_overrule_the_shortest_path():
    class Clockwise(LocalMethod):
        def propose(self, view):
            return Intents([-1], moves=[[{0: 1, 1: 3, 3: 2, 2: 0}[view.places[0]]]])

    scenario = Scenario(palace={"grid": ["..", ".."]}, agents={"start": ["0,0"], "goals": ["0,1"]})
    assert palace_gym.run(scenario, Clockwise()).metrics["makespan"] == 3


@pytest.mark.parametrize("name", ["palace-small", "lab"])
def test_every_method_keeps_working_in_its_own_way(name):
    runs = {method: palace_gym.run(name, method, steps=150).metrics for method in BUILT_IN}
    for method, metrics in runs.items():
        assert not metrics["stalled"] and metrics["throughput"] >= 0.6 * runs["kernel_whca"]["throughput"], (
            method
        )
    hashes = {method: metrics["decision_hash"] for method, metrics in runs.items()}
    assert hashes.pop("llm_repair_over_kernel_whca") == hashes["kernel_whca"]  # it has nothing to repair
    assert hashes.pop("kernel_lacam") == hashes["kernel_pibt"]  # goals that are not fixed leave it no plan
    assert len(set(hashes.values())) == len(hashes)
