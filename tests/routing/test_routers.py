import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import palace_gym
from palace_gym import Scenario
from palace_gym.simulation.plans.check import violations_ahead
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor, scenarios

COORDINATED = ["kernel_pibt", "kernel_whca"]
AS_PUBLISHED = {"method.traffic": False}


def closet_palace(seed):
    """A ring of rooms that hold 1 to 4, each with dead-end closets, a quarter full of agents."""
    rng = np.random.default_rng(seed)
    rooms = int(rng.integers(6, 16))
    edges = [f"r{room}-r{(room + 1) % rooms}" for room in range(rooms)]
    closets = [(room, f"c{room}x{number}") for room in range(rooms) for number in range(rng.integers(1, 4))]
    nodes = {f"r{room}": {"capacity": int(rng.integers(1, 5))} for room in range(rooms)}
    nodes |= {closet: {"tags": ["closet"]} for _, closet in closets}
    palace = floor(" ".join(edges + [f"r{room}-{closet}" for room, closet in closets]), **nodes)
    count = sum(node.get("capacity", 1) for node in palace["nodes"]) // 4
    return Scenario(palace=palace, agents={"count": count}, jobs={"kind": "visit", "at": "closet"}, steps=600)


@pytest.mark.parametrize("method", COORDINATED)
def test_every_agent_keeps_finishing_jobs_among_closets(method):
    for seed in range(12):
        simulation = Simulation(closet_palace(seed), method, seed)
        for _ in range(3):
            before = simulation.engine.state.bodies["completed"].copy()
            for _ in range(200):
                simulation.step()
            assert (simulation.engine.state.bodies["completed"] > before).all(), seed


@pytest.mark.parametrize("method", COORDINATED)
@settings(max_examples=60)
@given(scenario=scenarios(), seed=st.integers(0, 999))
def test_coordinated_routers_are_never_held_on_any_floor(method, scenario, seed):
    metrics = palace_gym.run(scenario, method, seed, steps=40).metrics
    assert metrics["shield_interventions"] == 0


@pytest.mark.parametrize("name", ["palace-small", "lab", "corridor"])
def test_whca_plans_pass_the_shield_over_the_whole_horizon(name):
    simulation, longest = Simulation(palace_gym.load_scenario(name, overrides=AS_PUBLISHED), "kernel_whca"), 0
    for _ in range(80):
        decisions, claims = simulation.propose()
        assert violations_ahead(simulation.engine, simulation.plans, claims) == []
        longest = max(longest, simulation.plans.shape[1])
        simulation.engine.step(decisions, claims)
    assert longest == 15


def test_whca_reorders_when_an_agent_finds_no_path():
    scenario = Scenario(palace=floor("a-b b-c b-d"), agents={"start": ["b", "c"], "goals": ["c", "a"]})
    metrics = palace_gym.run(scenario, "kernel_whca", overrides=AS_PUBLISHED).metrics
    assert metrics["solved"] and metrics["reorders"] > 0


def test_whca_goes_round_an_agent_that_has_arrived():
    grid = ["..........", ".@@@@@@@@.", ".........."]
    scenario = Scenario(palace={"grid": grid}, agents={"start": ["0,0", "5,0"], "goals": ["9,0", "5,0"]})
    assert palace_gym.run(scenario, "kernel_whca").metrics["sum_of_costs"] == 13


@pytest.mark.parametrize("method", [*COORDINATED, "kernel_centralized_edf"])
def test_idle_agents_yield(method):
    jobs = {"list": [{"at": "a", "to": "e", "owner": "agent_0"}]}
    scenario = Scenario(palace=floor("a-b b-c c-d d-e b-f b-g"), agents={"start": ["a", "d", "e"]}, jobs=jobs)
    assert palace_gym.run(scenario, method).metrics["jobs_completed"] == 1


def test_pibt_swaps_two_agents_in_a_dead_end():
    palace = floor("x-a y-a a-b b-c c-d")
    for seed in range(6):
        scenario = Scenario(palace=palace, agents={"start": ["c", "d"], "goals": ["d", "c"]})
        assert palace_gym.run(scenario, "kernel_pibt", seed, overrides=AS_PUBLISHED).metrics["makespan"] <= 9


def test_pibt_pushes_a_chain_of_any_length():
    length = 3000
    palace = floor(" ".join(f"n{i}>n{(i + 1) % length}" for i in range(length)))
    jobs = {"list": [{"kind": "visit", "at": "n3", "owner": "agent_0"}]}
    scenario = Scenario(palace=palace, agents={"start": [f"n{i}" for i in range(length)]}, jobs=jobs)
    assert palace_gym.run(scenario, "kernel_pibt").metrics["steps"] == 3


def test_direct_takes_its_shortest_path_and_sidesteps_after_a_hold():
    alone = Scenario(palace={"grid": ["....", "...."]}, agents={"start": ["0,0"], "goals": ["3,1"]})
    assert palace_gym.run(alone, "kernel_centralized_edf").metrics["makespan"] == 4
    head_on = Scenario(
        palace={"grid": ["....", "...."]}, agents={"start": ["0,0", "3,0"], "goals": ["3,0", "0,0"]}
    )
    metrics = palace_gym.run(head_on, "kernel_centralized_edf").metrics
    assert metrics["solved"] and metrics["shield_interventions"] > 0


@pytest.mark.parametrize(("method", "most"), [("kernel_whca", 1.25), ("kernel_pibt", 1.45)])
def test_one_shot_problems_are_solved_near_the_lower_bound(data, method, most):
    floors = ("random-32-32-10", "room-64-64-8", "warehouse-10-20-10-2-1")
    files = [data / "movingai" / f"{name}-random-{number}.scen" for name in floors for number in (1, 2, 3)]
    results = [palace_gym.run(file, method, agents=100).metrics for file in files]
    assert all(metrics["solved"] for metrics in results)
    assert np.mean([metrics["sum_of_costs"] / metrics["lower_bound"] for metrics in results]) <= most


def test_lower_bounds_are_the_published_ones_and_no_plan_beats_an_optimum(data):
    for row in csv.DictReader((data / "movingai" / "optimal.csv").read_text().splitlines()):
        file = data / "movingai" / f"{row['map']}-{row['scen']}.scen"
        metrics = palace_gym.run(file, agents=int(row["agents"])).metrics
        assert metrics["sum_of_costs"] >= int(row["optimal_soc"])
        assert row["sum_of_shortest_paths"] in ("", str(metrics["lower_bound"]))


def test_pibt_keeps_a_crowded_map_moving(data):
    metrics = palace_gym.run(data / "movingai" / "random-32-32-20.map", "kernel_pibt", agents=400).metrics
    assert metrics["throughput"] >= 5


def test_pibt_does_not_back_away_from_an_agent_that_is_not_following():
    scenario = Scenario(palace={"grid": ["....", "...."]}, agents={"count": 2}, steps=30)
    assert (
        min(palace_gym.run(scenario, "kernel_pibt", seed).metrics["jobs_completed"] for seed in range(8)) > 15
    )
