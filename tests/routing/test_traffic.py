"""Traffic control in the real loop."""

import copy
import pickle
from functools import partial

import numpy as np
import pytest

import palace_gym
from benchmarks.traffic import AS_PUBLISHED, FLOORS, sparse_floor
from palace_gym import InputError, Kernel, Router, Scenario
from palace_gym.routing.traffic.topology import narrow_places
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor
from tests.sites import random_site

METHODS = ["kernel_whca", "kernel_pibt", "ripple_effect"]
HALLS = ["......@@@@@@@@......"] * 2 + ["." * 20] + ["......@@@@@@@@......"] * 3


class Downhill(Router):
    def route(self, view, trips):
        return [
            min([place, *view.neighbours(agent)], key=lambda node: view.distance(agent, node, target))
            for agent, (place, target) in enumerate(zip(trips.places, trips.targets, strict=True))
        ]


def run(name, method="kernel_pibt", seed=0, **keys):
    return palace_gym.run(FLOORS / f"{name}.yaml", method, seed, **keys).metrics


@pytest.mark.parametrize(
    ("name", "agents", "wanted"),
    [
        ("one-dock", 5, 70),
        ("dumbbell", 5, 90),
        ("lane-as-steps", None, 110),
        ("ring-one-side-one-way", None, 160),
        ("single-lane-five", None, 160),
        ("shared-pickup", None, 55),
        ("three-spokes", None, 65),
    ],
)
def test_floors_that_jam_a_router_keep_working(name, agents, wanted):
    metrics = run(name, agents=agents)
    assert metrics["jobs_completed"] >= wanted and metrics["shield_interventions"] == 0
    assert metrics["escort_steps"] < metrics["admission_steps"] / 5
    plain = run(name, agents=agents, overrides=AS_PUBLISHED)
    assert plain["jobs_completed"] < metrics["jobs_completed"]
    assert plain["escort_steps"] == plain["admission_steps"] == 0


def test_a_lane_is_the_same_however_it_is_written():
    steps, nodes = (run(f"lane-as-{form}")["jobs_completed"] for form in ("steps", "nodes"))
    assert nodes == pytest.approx(steps, rel=0.05)


@pytest.mark.parametrize("method", [*METHODS, "kernel_auction_edf"])
@pytest.mark.parametrize(("name", "optimum"), [("dead-end-order", 7), ("give-way", 6), ("alcove", 4)])
def test_small_puzzles_take_at_most_twice_the_optimum(name, optimum, method):
    assert all(run(name, method, seed)["makespan"] <= 2 * optimum for seed in range(10))


@pytest.mark.parametrize("method", METHODS)
def test_sparse_floors_never_stall(method):
    for seed in range(300, 303):
        metrics = palace_gym.run(sparse_floor(seed), method, steps=400).metrics
        assert metrics["longest_stall"] <= 100 and metrics["longest_agent_wait"] <= 200


@pytest.mark.parametrize("method", ["kernel_whca", "kernel_pibt", "kernel_centralized_edf"])
def test_between_two_halls_admission_has_the_lane_and_the_router_the_rest(method):
    scenario = Scenario(palace={"grid": HALLS}, agents={"count": 12}, steps=400)
    narrow = narrow_places(scenario.rules.floor)
    assert [scenario.palace.ids[node] for node in np.flatnonzero(narrow)] == [f"{x},2" for x in range(6, 14)]
    with_it, without = (
        palace_gym.run(scenario, method, overrides=each).metrics for each in ({}, AS_PUBLISHED)
    )
    assert with_it["jobs_completed"] > without["jobs_completed"]
    assert 0 < with_it["admission_steps"] < 6 * 400
    assert (with_it["shield_interventions"] > 0) == (method == "kernel_centralized_edf")


@pytest.mark.parametrize("name", ["warehouse", "palace-small"])
def test_where_there_is_room_the_router_decides_alone(name):
    with_it, without = (
        palace_gym.run(name, steps=150, overrides=each).metrics for each in ({}, AS_PUBLISHED)
    )
    assert with_it["decision_hash"] == without["decision_hash"]


def test_a_users_router_is_left_alone_unless_it_is_wrapped():
    kernel = partial(Kernel, router=Downhill)
    assert run("three-spokes", kernel())["jobs_completed"] < 10
    assert run("three-spokes", kernel(traffic=True))["jobs_completed"] >= 65


def test_in_a_hall_an_escort_comes_after_jam_patience():
    scenario = Scenario(
        palace={"grid": ["." * 6] * 6}, agents={"start": ["0,0", "5,0"], "goals": ["5,0", "0,0"]}
    )
    soon, late = (
        palace_gym.run(scenario, Kernel(router=Downhill, traffic=True, jam_patience=patience)).metrics
        for patience in (5, 40)
    )
    assert soon["solved"] and soon["escort_steps"] > 0
    assert late["makespan"] - soon["makespan"] >= 30


class Still(Router):
    is_collision_free = True

    def route(self, view, trips):
        return trips.places


@pytest.mark.parametrize(("router", "agents", "longest"), [("direct", 200, 200), (Still, 60, 350)])
def test_in_a_crowded_hall_the_overdue_get_the_right_of_way(router, agents, longest, monkeypatch):
    layout = {"kind": "rooms", "width": 50, "height": 59, "seed": 693}
    scenario = Scenario(palace={"generate": layout}, agents={"count": agents}, jobs={}, steps=450)

    def longest_wait():
        return palace_gym.run(scenario, Kernel(router=router, traffic=True)).metrics["longest_agent_wait"]

    assert longest_wait() < longest
    monkeypatch.setattr("palace_gym.routing.traffic.control.overdue_limit", lambda *_: 10**6)
    assert longest_wait() > longest


def test_a_local_method_takes_the_parameters_too():
    assert run("shared-pickup", "ripple_effect", overrides=AS_PUBLISHED)["admission_steps"] == 0
    with pytest.raises(InputError, match=r"method\.jam_patience"):
        run("shared-pickup", "ripple_effect", overrides={"method.jam_patience": 0})


def test_recover_escorts_whom_its_single_steps_do_not_free():
    overrides = {"shield.mode": "recover"}
    for seed in range(300, 303):
        metrics = palace_gym.run(
            sparse_floor(seed), Kernel(router=Downhill), steps=600, overrides=overrides
        ).metrics
        assert metrics["longest_stall"] <= 100 and metrics["violations"] == 0


def test_a_job_that_cannot_be_done_is_reported():
    jobs = {"list": [{"kind": "visit", "at": "c", "owner": "agent_0"}]}
    result = palace_gym.run(
        Scenario(palace=floor("a-b b-c"), agents={"start": ["a", "b"]}, jobs=jobs, steps=80)
    )
    assert result.metrics["impossible_trips"] == 1
    assert any("agent_0 could not get to c: the others cannot make way" in each for each in result.warnings)


@pytest.mark.parametrize("fault", ["COMMS-DROP:0.2", "COMMS-DELAY", "AGENT-STALL", "DOOR-CLOSE"])
@pytest.mark.parametrize("method", ["kernel_whca", "kernel_pibt"])
def test_a_passing_fault_only_delays_it(fault, method):
    metrics = palace_gym.run(sparse_floor(301), method, steps=500, faults=[fault]).metrics
    calm = palace_gym.run(sparse_floor(301), method, steps=500).metrics
    assert not metrics["stalled"] and metrics["jobs_completed"] > calm["jobs_completed"] / 4


def test_on_a_site_it_heeds_blocks_lifts_and_batteries():
    for seed in (1, 2, 3):
        scenario = Scenario(**random_site(seed, steps=600))
        with_it, without = (
            palace_gym.run(scenario, "kernel_pibt", overrides=each).metrics for each in ({}, AS_PUBLISHED)
        )
        assert with_it["shield_interventions"] == 0 < without["shield_interventions"]
        assert with_it["longest_stall"] < 150 and with_it["jobs_completed"] > without["jobs_completed"]


def test_a_copy_goes_on_alike_in_the_middle_of_an_escort():
    scenario = palace_gym.load_scenario(
        FLOORS / "dumbbell.yaml", agents=6, overrides={"method.jam_patience": 1}
    )
    simulation = Simulation(scenario, "kernel_pibt")
    while not simulation.method_metrics()["escort_steps"]:
        simulation.step()
    twins = [simulation, copy.deepcopy(simulation), pickle.loads(pickle.dumps(simulation))]
    for twin in twins:
        for _ in range(150):
            twin.step()
    assert len({twin.engine.decision_hash for twin in twins}) == 1


def test_check_gives_the_guaranteed_fleet_and_the_place_that_sets_it(palace):
    report = palace("check", FLOORS / "dumbbell.yaml", "--json").json
    (fleet,) = (finding for finding in report["findings"] if finding["kind"] == "fleet")
    assert report["guaranteed_agents"] == 23 and fleet["places"] == ["west", "east"]
