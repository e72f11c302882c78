"""Which jobs go first when more wait than agents are free."""

import pytest

import palace_gym
from palace_gym import Scenario
from palace_gym.simulation.simulation import Simulation

ROW = {"grid": ["." * 30] * 2}


def claims_at(step, start, jobs, strict_order=False, **keys):
    method = {"strict_order": strict_order}
    scenario = Scenario(palace=ROW, agents={"start": start}, jobs={"list": jobs}, method=method, **keys)
    simulation = Simulation(scenario, "kernel_pibt")
    for _ in range(step):
        simulation.step()
    ids = simulation.engine.view().jobs["id"]
    return [int(ids[slot]) if slot >= 0 else None for slot in simulation.propose()[1]]


def far_then_near(far, priority="ROUTINE"):
    return [{"at": "29,0", "deadline": 500, "priority": priority}] * far + [{"at": "2,0", "deadline": 600}]


def test_a_long_queue_is_served_by_distance_and_a_short_one_by_deadline():
    assert claims_at(0, ["0,0"], far_then_near(10)) == [10]
    assert claims_at(0, ["0,0"], far_then_near(3)) == [0]
    assert claims_at(0, ["0,0"], far_then_near(10), strict_order=True) == [0]


def test_a_higher_class_goes_first_however_far():
    assert claims_at(0, ["0,0"], far_then_near(10, "URGENT")) == [0]


def stat_beside_a_delivery(released):
    return [
        {"at": "20,0", "to": "25,0", "owner": "agent_1"},
        {"at": "26,0", "priority": "STAT", "released": released},
        {"at": "2,0", "released": released},
    ]


def test_a_job_is_left_for_an_agent_that_is_about_to_deliver_beside_it():
    assert claims_at(3, ["0,0", "20,0"], stat_beside_a_delivery(3))[0] == 2
    assert claims_at(3, ["0,0", "20,0"], stat_beside_a_delivery(3), strict_order=True)[0] == 1


def test_it_is_not_left_for_one_that_is_stuck():
    jobs = stat_beside_a_delivery(40)
    scenario = Scenario(palace=ROW, agents={"start": ["0,0", "20,0"]}, jobs={"list": jobs})
    simulation = Simulation(scenario, "kernel_pibt")
    for step in range(40):
        decisions, claims = simulation.propose()
        decisions[1] = decisions[1] if step < 2 else palace_gym.WAIT
        simulation.execute(decisions, claims)
    view = simulation.engine.view()
    assert view.agents["carrying"][1] and view.jobs["id"][simulation.propose()[1][0]] == 1


@pytest.mark.parametrize(("ageing", "is_served"), [(50, True), (10**6, False)])
def test_a_far_job_does_not_starve_behind_near_ones(ageing, is_served):
    near = {"kind": "deliver", "at": ["0,0", "1,0"], "to": ["2,0", "3,0"], "backlog": 12}
    jobs = [{"list": [{"at": "29,0", "deadline": 1000}]}, near]
    scenario = Scenario(
        palace=ROW, agents={"start": ["0,0"]}, jobs=jobs, steps=200, method={"ageing": ageing}
    )
    assert palace_gym.run(scenario, "kernel_pibt").metrics["jobs_completed_visit"] == is_served


def test_without_a_backlog_the_order_changes_nothing():
    scenario = Scenario(palace=ROW, agents={"count": 12}, jobs={"kind": "deliver", "rate": 0.1}, steps=150)
    runs = [
        palace_gym.run(scenario, palace_gym.Kernel(router="pibt", strict_order=on)) for on in (False, True)
    ]
    assert runs[0].metrics["decision_hash"] == runs[1].metrics["decision_hash"]
