"""Where the way is longer or shorter for one agent than for another, or faults have changed it."""

from itertools import pairwise

import pytest

import palace_gym
from palace_gym import Scenario
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor

BATTERY = {"range": 12, "charge": 3}
CHARGER = {"tags": "charger"}
CRASH = {"id": "AGENT-CRASH", "at": "agent_0", "start": 0, "intensity": 1}


def line(first, last, places):
    names = [first, *(f"l{number}" for number in range(places)), last]
    return " ".join(f"{a}-{b}" for a, b in pairwise(names))


@pytest.fixture
def run(tmp_path):
    def run(palace, start, jobs, roles=None, method="kernel_pibt", **keys):
        agents = {"start": start.split(), "roles": roles}
        scenario = Scenario(palace=palace, agents=agents, jobs={"list": jobs}, steps=150, **keys)
        metrics = palace_gym.run(scenario, method, out=tmp_path / "run").metrics
        assert palace_gym.verify(tmp_path / "run").ok
        assert metrics["agents_stranded"] == 0
        return metrics

    return run


def test_a_job_is_in_range_only_for_the_role_that_has_the_shortcut(run):
    palace = floor(f"a-b a-y {line('a', 'b', 13)}", a=CHARGER | {"capacity": 2})
    palace["edges"][0]["door"] = "restricted_entry"
    metrics = run(palace, "a y", [{"at": "a", "to": "b"}], {"runner": 1, "analyst": 1}, battery=BATTERY)
    assert (metrics["jobs_completed"], metrics["moves_loaded"]) == (1, 1)


@pytest.mark.parametrize(
    ("start", "fault"), [("m z", CRASH), ("z", {"id": "DOOR-CLOSE", "at": "m", "start": 0, "end": 500})]
)
def test_a_job_whose_detour_is_out_of_range_does_not_keep_an_agent(run, start, fault):
    """It knows of the wreck before it takes the job, and of the closure only after."""
    palace = floor(f"a-m m-b a-x x-y y-z {line('a', 'b', 15)}", a=CHARGER, b=CHARGER)
    jobs = [{"at": "z", "to": "b", "released": 1}, {"at": "a", "to": "x", "released": 5}]
    metrics = run(palace, start, jobs, battery=BATTERY, faults=[fault])
    assert metrics["jobs_completed"] == 1


@pytest.mark.parametrize("method", ["kernel_pibt", "kernel_whca"])
def test_a_far_goal_is_reached_from_charger_to_charger(run, method):
    palace = floor(line("a", "b", 23), a=CHARGER, l7=CHARGER, l15=CHARGER, b=CHARGER)
    metrics = run(palace, "a", [{"at": "l22", "owner": "agent_0"}], method=method, battery=BATTERY)
    assert (metrics["jobs_completed"], metrics["moves_loaded"]) == (1, 23)


@pytest.mark.parametrize("method", ["kernel_pibt", "kernel_auction_whca", "baseline_nearest"])
def test_one_idle_agent_goes_from_charger_to_charger_to_a_job_beyond_everyone(run, method):
    chargers = {"a": CHARGER | {"capacity": 2}, "l7": CHARGER, "l15": CHARGER, "b": CHARGER}
    palace = floor(f"y-a {line('a', 'b', 23)}", **chargers)
    metrics = run(palace, "y a", [{"at": "l22", "to": "l18"}], method=method, battery=BATTERY)
    assert metrics["jobs_completed"] == 1
    assert metrics["moves_empty"] <= 25


@pytest.mark.parametrize("limit", [{"capacity": 1}, {"same_direction": True}])
def test_agents_plan_around_a_block_that_a_wreck_holds(run, limit):
    palace = floor(f"a-b w-b b-e {line('w', 'e', 3)}")
    palace["blocks"] = [{"id": "B", "places": ["a", "b"], **limit}]
    metrics = run(palace, "a w", [{"at": "w", "to": "e", "released": 3}], faults=[CRASH])
    assert metrics["steps"] == 3 + 4


def test_a_job_with_no_way_to_its_third_stop_is_not_taken_again_and_again(run):
    jobs = [{"stops": ["a", "b", "c"], "released": 1}, {"at": "z", "released": 5}]
    metrics = run(floor(f"a-b b-c {line('a', 'z', 3)}"), "c a", jobs, faults=[CRASH])
    assert metrics["jobs_completed"] == 1


def test_that_job_is_taken_again_once_the_way_is_open(run):
    jobs = [{"stops": ["a", "b", "c"], "released": 1}, {"at": "z", "released": 5}]
    closure = {"id": "DOOR-CLOSE", "at": "c", "start": 0, "end": 100, "intensity": 1}
    metrics = run(floor(f"a-b b-c {line('a', 'z', 3)}"), "a", jobs, faults=[closure])
    assert metrics["jobs_completed"] == 2 and metrics["service_time_mean"] < 80


def test_a_view_refuses_an_agent_or_a_slot_that_does_not_exist():
    scenario = Scenario(palace=floor("a-b"), agents={"start": ["a"]}, jobs={"list": [{"at": "b"}]})
    view = Simulation(scenario, "kernel_pibt", 0).engine.view()
    assert view.distance_to_job(0, view.open_jobs[0]) == 1
    for agent, slot in [(1, 0), (0, len(view.jobs))]:
        with pytest.raises(IndexError):
            view.distance_to_job(agent, slot)
