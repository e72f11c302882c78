import pytest

import palace_gym
from palace_gym import Scenario
from tests.floors import floor

METHODS = ["kernel_whca", "kernel_pibt", "ripple_effect"]
LOOP = {
    "nodes": [{"id": name} for name in ("dock", "fork", "short", "long", "join")],
    "edges": [
        {"from": start, "to": end, "steps": steps, "one_way": True}
        for start, end, steps in [
            ("dock", "fork", 2),
            ("fork", "short", 8),
            ("short", "join", 2),
            ("fork", "long", 8),
            ("long", "join", 8),
            ("join", "dock", 2),
        ]
    ],
}


def fault(id, at, start=0, end=10_000):
    return {"id": id, "intensity": 1, "start": start, "end": end, "at": at}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("starts", "obstruction"),
    [(["dock"], fault("DOOR-CLOSE", "short")), (["dock", "short"], fault("AGENT-CRASH", "agent_1"))],
)
def test_nobody_enters_a_one_way_lane_that_is_blocked_further_on(method, starts, obstruction):
    jobs = {"kind": "deliver", "at": ["dock"], "to": ["join"]}
    scenario = Scenario(palace=LOOP, agents={"start": starts}, jobs=jobs, faults=[obstruction], steps=200)
    assert palace_gym.run(scenario, method).metrics["jobs_completed"] == 200 // 20


@pytest.mark.parametrize("method", METHODS)
def test_a_job_behind_a_wreck_is_given_back_and_reported_and_its_agent_takes_another(method):
    jobs = {"list": [{"at": "a", "to": "end", "priority": "STAT"}, {"at": "b", "to": "side", "released": 3}]}
    palace = floor("a-b b-c c-d d-e e-f f-end b-side")
    crash = fault("AGENT-CRASH", "agent_1", start=1)
    keys = {"agents": {"start": ["a", "end"]}, "jobs": jobs, "faults": [crash], "steps": 100}
    result = palace_gym.run(Scenario(palace=palace, **keys), method)
    assert result.metrics["jobs_completed"] == 1 and result.metrics["waits_by_cause"]["NO_WAY"] >= 29
    assert "1 of the jobs that are left cannot be done, as a wreck" in result.warnings[-1]


def test_a_carrier_with_nothing_else_to_do_keeps_its_job_until_the_way_opens():
    keys = {"agents": {"start": ["a"]}, "jobs": {"list": [{"at": "a", "to": "d"}]}}
    scenario = Scenario(
        palace=floor("a-b b-c c-d"), faults=[fault("DOOR-CLOSE", "d", end=100, start=1)], **keys
    )
    assert palace_gym.run(scenario).metrics["steps"] == 102


def test_a_goal_of_its_own_that_it_gave_back_is_taken_up_again():
    jobs = {"sequence": ["d", "a", "b"], "count": 9}
    keys = {"agents": {"start": ["b"]}, "jobs": jobs, "faults": [fault("DOOR-CLOSE", "d", end=150)]}
    metrics = palace_gym.run(Scenario(palace=floor("a-b b-c c-d"), **keys)).metrics
    assert metrics["jobs_completed"] == 9 and metrics["longest_stall"] < 100


def test_an_agents_wait_counts_only_the_steps_in_which_it_could_move():
    jobs = {"list": [{"at": "a", "to": "c", "pickup_dwell": 50}]}
    keys = {"palace": floor("a-b b-c"), "agents": {"start": ["a"]}, "jobs": jobs}
    assert palace_gym.run(Scenario(**keys)).metrics["longest_agent_wait"] == 0
    closed = Scenario(faults=[fault("DOOR-CLOSE", "c", start=40, end=70)], **keys)
    assert palace_gym.run(closed).metrics["longest_agent_wait"] == 20
