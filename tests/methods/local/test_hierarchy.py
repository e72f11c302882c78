import numpy as np
import pytest

import palace_gym
from palace_gym import Scenario
from palace_gym.record import codes
from palace_gym.record.reader import Record
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor

ZONES = {"ab": "west", "cd": "middle", "ef": "east"}
THREE_ZONES = floor(
    "a-b b-c c-d d-e e-f",
    **{node: {"zone": zone, "capacity": 2} for nodes, zone in ZONES.items() for node in nodes},
)


def doers(method, start, places, tmp_path):
    jobs = [{"kind": "visit", "at": at, "released": 10 * turn} for turn, at in enumerate(places)]
    scenario = Scenario(palace=THREE_ZONES, agents={"start": start.split()}, jobs={"list": jobs})
    metrics = palace_gym.run(scenario, method, out=tmp_path).metrics
    events = Record(tmp_path).events
    return events["agent"][events["kind"] == codes.JOB_DONE].tolist(), metrics


def test_rr_assigns_in_rotation(tmp_path):
    assert doers("hierarchical_hub_rr", "a b", "aaaa", tmp_path)[0] == [0, 1, 0, 1]


def test_local_assigns_to_the_nearest(tmp_path):
    assert doers("hierarchical_hub_local", "a b", "aaba", tmp_path)[0] == [0, 0, 1, 0]


def test_a_job_goes_to_its_own_region_or_else_the_nearest(tmp_path):
    agents, metrics = doers("hierarchical_hub_local", "a d", "bf", tmp_path)
    assert (agents, metrics["handoffs"], metrics["cross_region_handoffs"]) == ([0, 1], 2, 1)


def test_a_lost_handoff_goes_elsewhere_after_its_deadline():
    scenario = Scenario(
        palace=THREE_ZONES, agents={"start": ["a", "f"]}, jobs={"list": [{"kind": "visit", "at": "b"}]}
    )

    def lose_the_first_handoff(topic, messages):
        return (messages["step"] == 0) & (topic.name == "handoff")

    simulation = Simulation(scenario, "hierarchical_hub_local", script=lose_the_first_handoff)
    claims = []
    while not simulation.is_over:
        simulation.step()
        claims.append(simulation.engine.buffers.verdict.claims.tolist())
    assert claims[:11] == [[-1, -1]] * 10 + [[-1, 0]]
    assert simulation.method_metrics()["handoff_timeouts"] == 1


@pytest.mark.parametrize(("ablate", "done"), [(None, 2), ("handoffs", 1), ("regions", 0)])
def test_a_region_does_its_own_jobs_while_the_hub_is_down(ablate, done):
    """And one that has no agent hands them to a neighbour."""
    scenario = Scenario(
        palace=THREE_ZONES,
        agents={"start": ["a"]},
        jobs={"list": [{"at": "b"}, {"at": "f"}]},
        faults={"id": "HUB-CRASH", "start": 0, "end": 30},
        network={"fallback": "wait"},
        method={"ablate": ablate},
        steps=30,
    )
    assert palace_gym.run(scenario, "hierarchical_hub_local").metrics["jobs_completed"] == done


def test_the_hub_learns_of_jobs_from_the_board():
    def loses_early_editions(topic, messages):
        return (messages["step"] < 2) & (topic.name == "announcement to the hub")

    scenario = Scenario(palace=THREE_ZONES, agents={"start": ["a"]}, jobs={"list": [{"at": "f"}]})
    simulation, claims = Simulation(scenario, "hierarchical_hub_local", script=loses_early_editions), []
    for _ in range(3):
        simulation.step()
        claims += simulation.engine.buffers.verdict.claims.tolist()
    assert claims == [-1, -1, 0]


@pytest.mark.parametrize("method", ["hierarchical_hub_rr", "hierarchical_hub_local"])
def test_no_job_is_lost_or_done_twice_on_a_bad_network(method, tmp_path):
    faults = ["COMMS-DROP:0.3", "COMMS-REORDER", "COMMS-DELAY"]
    overrides = {"jobs.count": 8, "sensing_radius": 1}  # or agents would find most jobs by themselves
    metrics = palace_gym.run(
        "lab", method, steps=3000, faults=faults, overrides=overrides, out=tmp_path
    ).metrics
    events = Record(tmp_path).events
    assert metrics["handoff_timeouts"] > 0
    assert np.array_equal(np.sort(events["job"][events["kind"] == codes.JOB_DONE]), np.arange(32))
