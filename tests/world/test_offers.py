import numpy as np
import pytest

import palace_gym
from palace_gym.record import codes
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor

ROOMS = floor("a-b b-c c-d d-a", **{name: {"capacity": 4, "zone": name} for name in "abcd"})
FLOOD = {"kind": "deliver", "rate": 40, "priorities": {"STAT": 1, "URGENT": 2, "ROUTINE": 7}}


def test_the_shortlist_is_every_open_job_until_they_are_too_many_and_then_has_the_oldest():
    faults = [{"id": "ZONE-FREEZE", "at": "a", "intensity": 1, "start": 5, "end": 60}, "AGENT-CRASH:1"]
    scenario = palace_gym.Scenario(palace=ROOMS, agents={"count": 4}, jobs=FLOOD, steps=150)
    simulation = Simulation(palace_gym.load_scenario(scenario, faults=faults), "kernel_pibt")
    most = len(simulation.engine.state.shortlist)
    while not simulation.is_over:
        view = simulation.engine.view()
        jobs, offered, listed = view.jobs, view.open_jobs, view.shortlist.tolist()
        is_frozen = (jobs["at"] == 0) & (5 <= view.step < 60)
        assert (jobs["open"] == (jobs["status"] == codes.WAITING) & ~is_frozen).all()
        assert len(set(listed)) == len(listed) and set(listed) <= set(offered.tolist())
        assert len(listed) == len(offered) or len(offered) > most
        for priority in range(3):
            rivals = offered[jobs["priority"][offered] == priority]
            assert not len(rivals) or rivals[jobs["id"][rivals].argmin()] in listed
        simulation.step()
    assert len(offered) > 5 * most


@pytest.mark.parametrize("method", ["kernel_pibt", "ripple_effect"])
def test_old_jobs_that_nobody_can_reach_do_not_hide_the_others(method):
    jobs = [{"at": "a", "to": "b"}] * 3_000 + [{"at": "c", "to": "d"}] * 40
    faults = [{"id": "DOOR-CLOSE", "at": "a", "intensity": 1, "start": 0, "end": 10_000}]
    keys = {"palace": ROOMS, "agents": {"start": ["c"]}, "jobs": {"list": jobs}, "faults": faults}
    assert palace_gym.run(palace_gym.Scenario(**keys), method, steps=600).metrics["jobs_completed"] == 40


def test_a_batch_hands_out_a_large_backlog_as_one_environment_does():
    scenario = palace_gym.Scenario(palace=ROOMS, agents={"count": 4}, jobs=FLOOD, steps=80)
    single, batch = palace_gym.parallel_env(scenario), palace_gym.BatchEnv(scenario)
    single.reset(seed=3)
    batch.reset(seed=3)
    for actions in np.random.default_rng(0).integers(3, size=(70, 4)):
        single.step(dict(zip(single.agents, actions, strict=True)))
        batch.step(actions[None])
    assert (single.state() == batch.state()[0]).all() and single.metrics()["jobs_completed"] > 10


def test_leaving_a_job_undone_does_not_shorten_the_service_time():
    jobs = {"list": [{"at": "a", "to": "b"}, {"at": "c", "to": "d"}]}
    faults = [{"id": "ZONE-FREEZE", "at": "c", "intensity": 1, "start": 0, "end": 500}]
    scenario = palace_gym.Scenario(palace=ROOMS, agents={"start": ["a"]}, jobs=jobs, faults=faults, steps=99)
    metrics = palace_gym.run(scenario).metrics
    assert (metrics["service_time_mean"], metrics["jobs_on_time"], metrics["jobs_judged"]) == (50, 1, 2)


def test_the_backlog_grows_by_what_the_fleet_cannot_do():
    def run(rate):
        jobs = {"kind": "deliver", "rate": rate}
        return palace_gym.run(palace_gym.Scenario(palace=ROOMS, agents={"count": 2}, jobs=jobs)).metrics

    light, heavy = run(0.2), run(2)
    assert abs(light["backlog_growth"]) < 0.005
    assert heavy["backlog_growth"] == pytest.approx(2 - heavy["throughput"], abs=0.1)
