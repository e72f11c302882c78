import numpy as np
import pytest

import palace_gym
from palace_gym import Kernel, Scenario
from palace_gym.record.reader import Record
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor

LINE = floor("a-b b-c c-d d-e e-f")
SMALL = ["palace-small", "lab", "warehouse", "corridor"]


def first_claims(method, start, jobs, **agents):
    scenario = Scenario(palace=LINE, agents={"start": start.split(), **agents}, jobs={"list": jobs})
    return Simulation(scenario, method).propose()[1].tolist()


def test_greedy_gives_each_job_in_turn_to_the_nearest_permitted_agent():
    jobs = [{"kind": "visit", "at": "c", "deadline": 10}, {"kind": "visit", "at": "e", "deadline": 20}]
    assert first_claims("kernel_whca", "a d", jobs) == [1, 0]
    jobs[0]["role"] = "runner"
    assert first_claims("kernel_whca", "a d", jobs, roles={"runner": 1, "analyst": 1}) == [0, 1]


def test_matching_finds_the_cheapest_assignment():
    jobs = [{"kind": "visit", "at": "c", "deadline": 10}, {"kind": "visit", "at": "e", "deadline": 20}]
    assert first_claims("centralized_planner", "a d", jobs) == [0, 1]


def test_edf_goes_by_priority_then_deadline():
    jobs = [
        {"kind": "visit", "at": "b", "priority": p, "deadline": d}
        for p, d in [("ROUTINE", 1), ("STAT", 90), ("STAT", 80)]
    ]
    assert first_claims("kernel_pibt", "a", jobs) == [2]


@pytest.mark.parametrize(("ageing", "is_served"), [(20, True), (10_000, False)])
def test_edf_ages_a_job_so_that_it_does_not_starve(ageing, is_served):
    jobs = [{"list": [{"at": "a", "to": "f"}]}, {"kind": "deliver", "backlog": 2, "priorities": {"STAT": 1}}]
    scenario = Scenario(palace=LINE, agents={"count": 1}, jobs=jobs, steps=150, method={"ageing": ageing})
    age = palace_gym.run(scenario, "kernel_pibt").metrics["service_time_mean_routine"]
    assert (age < 150) == is_served


@pytest.mark.parametrize("method", ["kernel_whca", "kernel_pibt", "centralized_planner"])
@pytest.mark.parametrize("name", [*SMALL, "palace-large"])
def test_coordinated_kernels_work_and_are_never_held(method, name):
    metrics = palace_gym.run(name, method, steps=None if name in SMALL else 80).metrics
    assert metrics["jobs_completed"] > 50 and not metrics["stalled"]
    assert (metrics["violations"], metrics["shield_interventions"]) == (0, 0)


def test_palace_small_is_busy_and_has_every_kind_of_job():
    strict = palace_gym.run(overrides={"method.strict_order": True}).metrics
    assert strict["jobs_completed"] <= 0.8 * strict["jobs_released"]
    metrics = palace_gym.run().metrics
    assert (
        metrics["utilisation"] > 0.95 and metrics["on_time_rate_stat"] >= strict["on_time_rate_stat"] - 0.02
    )
    assert min(metrics[f"jobs_completed_{kind}"] for kind in ("visit", "deliver", "run")) > 0


def test_parts_combine_in_code_in_a_policy_and_by_setting():
    policy = palace_gym.load_scenario("lab").policy.to_dict() | {
        "kernels": {"mine": {"allocator": "matching", "router": "pibt"}}
    }
    runs = [
        palace_gym.run("lab", Kernel(allocator="matching", router="pibt")),
        palace_gym.run("lab", "mine", overrides={"policy": policy}),
        palace_gym.run("lab", "kernel_pibt", overrides={"method.allocator": "matching"}),
        palace_gym.run("lab", "kernel_pibt"),
    ]
    for key in ("decision_hash", "allocator_hash", "router_hash"):
        assert runs[0].metrics[key] == runs[1].metrics[key] == runs[2].metrics[key] != runs[3].metrics[key]


def test_matching_serves_pickups_and_deliveries_quickly(data, tmp_path):
    protocol = {
        "agents.start": "E",
        "jobs": {"kind": "deliver", "at": "S", "to": "S", "rate": 1, "count": 500},
    }
    file = data / "warehouses" / "pickup-delivery.map"
    metrics = palace_gym.run(file, "centralized_planner", agents=50, overrides=protocol, out=tmp_path).metrics
    assert metrics["jobs_completed"] == 500 and metrics["steps"] < 600
    assert metrics["service_time_mean"] <= 30
    assert np.array_equal(Record(tmp_path).jobs["released"], np.arange(500))
