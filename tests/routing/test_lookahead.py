from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import palace_gym
from palace_gym import InputError, Scenario
from palace_gym.referee import verify
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor, scenarios

FLOORS = Path(__file__).parents[2] / "benchmarks" / "floors"
PILLARS = ["." * 13, *([".@." * 4 + ".", "." * 13] * 5)]  # 123 cells
SHORT, LONG = 0.1, 1  # efforts: the first never has the long window


def pillars(agents, steps=150, turning=False):
    return Scenario(
        palace={"grid": PILLARS}, agents={"count": agents}, motion={"turning": turning}, steps=steps
    )


def run(scenario, seed=0, out=None, **parameters):
    overrides = {f"method.{key}": value for key, value in parameters.items()}
    return palace_gym.run(scenario, "kernel_lookahead", seed, out=out, overrides=overrides).metrics


@settings(max_examples=60)
@given(scenarios(), st.integers(0, 999), st.sampled_from([SHORT, LONG]), st.booleans())
def test_paths_never_conflict_on_any_floor(scenario, seed, effort, traffic):
    overrides = {"method.effort": effort, "method.traffic": traffic}
    metrics = palace_gym.run(scenario, "kernel_lookahead", seed, steps=40, overrides=overrides).metrics
    assert metrics["shield_interventions"] == 0


@pytest.mark.parametrize(("agents", "steps"), [(10, 12), (100, 3)])
def test_the_window_follows_the_crowding_and_is_free_of_conflicts_throughout(agents, steps):
    simulation = Simulation(pillars(agents), "kernel_lookahead")
    for _ in range(30):
        places = simulation.engine.view().places.copy()
        simulation.step()
        assert simulation.plans.shape == (agents, steps)
        for nodes in simulation.plans.T:
            moves = {move for move in zip(places, nodes, strict=True) if move[0] != move[1]}
            assert len(set(nodes)) == agents and not any(move[::-1] in moves for move in moves)
            places = nodes


def test_the_window_lengthens_as_a_crowd_thins():
    start = [f"{x},{y}" for x in range(4) for y in range(4)]
    scenario = Scenario(palace={"grid": ["." * 14] * 14}, agents={"start": start}, steps=60)
    simulation, lengths = Simulation(scenario, "kernel_lookahead"), []
    for _ in range(40):
        simulation.step()
        lengths.append(simulation.plans.shape[1])
    assert (lengths[0], lengths[-1]) == (3, 12)


@pytest.mark.parametrize("effort", [SHORT, LONG])
def test_it_takes_the_route_with_fewer_turns(effort):
    """The stairs are 8 moves and 7 turns, and the way round is 10 moves and 3 turns."""
    grid = ["..@@@", "...@@", ".@..@", ".@@..", ".@@@.", "....."]
    agents = {"start": ["0,0"], "goals": ["4,4"]}
    scenario = Scenario(palace={"grid": grid}, agents=agents, motion={"turning": True})
    assert run(scenario, effort=effort, traffic=False)["makespan"] == 13


@pytest.mark.parametrize("agents", [20, 90])
def test_with_turning_its_plans_run_exactly_and_beat_a_router_that_ignores_turns(tmp_path, agents):
    scenario = pillars(agents, turning=True)
    metrics = run(scenario, out=tmp_path, traffic=False)
    assert verify(tmp_path).ok
    assert metrics["shield_interventions"] == 0 and "BEHIND" not in metrics["waits_by_cause"]
    assert metrics["throughput"] > 1.2 * palace_gym.run(scenario, "kernel_trails").metrics["throughput"]


def test_more_effort_does_better_and_the_default_beats_trails():
    scenario = pillars(60)
    least, usual = (run(scenario, effort=effort)["throughput"] for effort in (0, 1))
    assert usual > 1.1 * max(least, palace_gym.run(scenario, "kernel_trails").metrics["throughput"])


def test_max_wait_bounds_the_longest_wait():
    scenario = pillars(105, steps=300)
    assert run(scenario, max_wait=45)["longest_agent_wait"] <= 45 < run(scenario)["longest_agent_wait"]


@pytest.mark.parametrize("name", ["dumbbell", "three-spokes", "trails-stall"])
def test_single_lanes_never_gridlock(name):
    metrics = palace_gym.run(FLOORS / f"{name}.yaml", "kernel_lookahead", steps=400).metrics
    assert metrics["jobs_completed"] > 0 and metrics["longest_stall"] < 100


@pytest.mark.parametrize("effort", [SHORT, LONG])
def test_a_node_may_have_hundreds_of_edges(effort):
    palace = floor(" ".join(f"hub-n{i}" for i in range(250)), hub={"capacity": 4})
    metrics = run(Scenario(palace=palace, agents={"count": 4}, steps=40), effort=effort, traffic=False)
    assert metrics["jobs_completed"] > 60


def test_from_a_pool_it_takes_the_short_jobs():
    rng = np.random.default_rng(0)
    sequence = [[f"{x},{y}" for x, y in rng.integers(0, 12, (3, 2))] for _ in range(400)]
    jobs = {"pool": 120, "sequence": sequence}
    scenario = Scenario(palace={"grid": ["." * 12] * 12}, agents={"count": 8}, jobs=jobs, steps=80)
    usual, by_way_alone, greedy = (
        run(scenario, **parameters)["jobs_completed"]
        for parameters in ({}, {"length_weight": 0}, {"allocator": "greedy"})
    )
    assert usual > 1.1 * max(by_way_alone, greedy)


@pytest.mark.parametrize(("key", "value"), [("effort", -1), ("effort", float("nan")), ("max_wait", 3)])
def test_a_setting_out_of_range_is_refused(key, value):
    with pytest.raises(InputError, match=rf"method\.{key}"):
        run(pillars(2), **{key: value})


def test_groups_form_soundly_where_several_cross_an_edge_at_once():
    rooms = {name: {"capacity": 6} for name in "abcdef"}
    scenario = Scenario(palace=floor("a-b b-c c-d d-e e-f f-a", **rooms), agents={"count": 12}, steps=200)
    metrics = run(scenario, effort=4, traffic=False)
    assert metrics["shield_interventions"] == 0 and metrics["longest_agent_wait"] < 20


def test_it_goes_round_a_stalled_agent():
    palace = floor("r-s s-a a-b b-t s-c c-d d-e e-f f-g g-h h-i i-j j-t")
    jobs = {"list": [{"kind": "visit", "at": "t", "owner": "agent_0"}]}
    scenario = Scenario(palace=palace, agents={"start": ["r", "a"]}, jobs=jobs)
    simulation = Simulation(scenario, palace_gym.Kernel(router="lookahead", traffic=False))
    simulation.engine.state.agents["stalled"][1] = True
    simulation.engine.state.bodies["down_until"][1] = 100
    for _ in range(10):
        simulation.step()
    assert simulation.engine.state.bodies["completed"][0] == 1


def test_a_run_with_turning_leaves_nothing_behind_for_one_without():
    def episodes(*scenarios):
        env = palace_gym.parallel_env(list(scenarios), expert=palace_gym.Kernel(router="lookahead"))
        for index in range(len(scenarios)):
            env.reset(seed=0, options={"scenario": index})
            while env.agents:
                env.step(env.expert_actions())
        return env.metrics()["decision_hash"]

    plain = pillars(80, steps=10)
    assert episodes(pillars(9, steps=2, turning=True), plain) == episodes(plain)
