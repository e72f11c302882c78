import numpy as np

import palace_gym
from palace_gym import QUEUE_RUN, START_RUN, WAIT, Scenario
from palace_gym.record.reader import Record
from palace_gym.simulation.metrics.standard import measure
from tests.floors import Stage, floor

LAB = floor("a-b b-c c-d", c={"capacity": 3, "device": {"duration": 3}})


def test_a_delivery_is_taken_and_handed_over_at_no_extra_step():
    stage = Stage(LAB, "a", [{"at": "a", "to": "c"}])
    stage.step("b", claims=[0])
    assert stage.events == ["job_taken"]
    stage.step("c")
    assert stage.events == ["job_done"]
    assert measure(stage.engine)["service_time_mean"] == 2


def test_a_job_can_be_reassigned_until_it_is_picked_up():
    stage = Stage(LAB, "a d", [{"at": "c", "to": "a"}])
    stage.step("b", WAIT, claims=[0, None])
    stage.step(WAIT, "c", claims=[None, 0])
    assert stage.engine.state.agents["carrying"].tolist() == [False, True]
    stage.step("c", WAIT, claims=[0, None])
    assert stage.events == ["claim_refused"]
    assert stage.engine.state.agents["carrying"].tolist() == [False, True]


def test_a_runner_queues_and_an_analyst_starts():
    stage = Stage(LAB, "b d", [{"kind": "run", "at": "b", "to": "c"}], roles={"runner": 1, "analyst": 1})
    stage.step("c", "c", claims=[0, None])
    stage.step(QUEUE_RUN, WAIT)
    assert stage.step(START_RUN, WAIT) == ["INV-RBAC", ""]
    stage.step(WAIT, START_RUN)
    history = [stage.events] + [stage.step(WAIT, WAIT) and stage.events for _ in range(3)]
    assert history == [["job_started"], [], [], ["job_done"]]


def test_a_queue_goes_by_priority_then_arrival():
    jobs = [
        {"kind": "run", "at": "c", "to": "c", "priority": p, "duration": 1}
        for p in ("ROUTINE", "STAT", "ROUTINE", "STAT")
    ]
    stage = Stage(LAB, "c", jobs, roles={"analyst": 1})
    for job in (2, 3, 0, 1):
        stage.step(WAIT, claims=[job])
        stage.step(QUEUE_RUN)
    started = []
    for _ in jobs:
        stage.step(START_RUN)
        started.append(int(stage.engine.state.jobs["id"][stage.engine.events["job"][0]]))
        stage.step(WAIT)
    assert started == [3, 1, 2, 0]


def test_a_deadline_is_a_slack_over_the_shortest_duration():
    jobs = [
        {"at": "a", "to": "d", "priority": "STAT"},
        {"kind": "run", "at": "a", "to": "c", "priority": "URGENT"},
    ]
    assert Stage(LAB, "a", jobs, roles={"analyst": 1}).engine.state.jobs["deadline"][:2].tolist() == [
        3 + 20,
        2 + 2 + 3 + 40,
    ]


def test_an_unfinished_overdue_job_counts_as_late_and_undefined_figures_are_none():
    stage = Stage(LAB, "a", [{"at": "b", "to": "d", "deadline": 2}])
    assert measure(stage.engine)["on_time_rate"] is None
    stage.step(WAIT), stage.step(WAIT)
    metrics = measure(stage.engine)
    assert (metrics["on_time_rate"], metrics["service_time_mean"], metrics["fairness_gini"]) == (
        0,
        2,
        None,
    )


def test_a_token_runs_out_and_traps_nobody():
    policy = {"roles": {"guest": {"actions": ["move"], "tokens": [{"type": "pass", "start": 1, "uses": 1}]}}}
    stage = Stage(floor("a-b", b={"requires": "pass"}), "a", policy=policy)
    assert [stage.step(node)[0] for node in "bbab"] == ["INV-ROUTE-002", "", "", "INV-ROUTE-002"]


def test_lifelong_goals_are_uniform_over_the_other_cells_of_an_island(tmp_path):
    scenario = Scenario(palace={"grid": ["...@.."]}, agents={"start": ["0,0", "4,0"]}, steps=900)
    palace_gym.run(scenario, "kernel_pibt", out=tmp_path)
    jobs = Record(tmp_path).jobs
    west, east = (jobs["at"][jobs["owner"] == agent] for agent in range(2))
    assert np.diff(west).all() and np.diff(east).all()
    assert set(east) == {3, 4}
    assert np.allclose(np.bincount(west) / len(west), [1 / 3] * 3, atol=0.05)


def test_a_backlog_far_beyond_the_first_job_slots_is_kept():
    metrics = palace_gym.run("corridor", "kernel_pibt", steps=300, overrides={"jobs.rate": 5}).metrics
    assert metrics["jobs_released"] == 3000 == metrics["jobs_completed"] + metrics["jobs_unfinished"]
