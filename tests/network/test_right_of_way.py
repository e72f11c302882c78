"""The same robot under every method: signalling on the bus, driving by sight, and the last resort."""

from pathlib import Path

import pytest

import palace_gym
from palace_gym import Scenario
from palace_gym.simulation.simulation import Simulation

HALL = {"grid": ["." * 10] * 8}
METHODS = ["kernel_pibt", "baseline_nearest"]


def metrics(method, drop=None, **network):
    faults = [] if drop is None else {"id": "COMMS-DROP", "intensity": drop}
    scenario = Scenario(palace=HALL, agents={"count": 25}, steps=120, network=network, faults=faults)
    return palace_gym.run(scenario, method).metrics


def test_with_every_message_lost_central_and_local_agents_do_alike_and_less():
    central, local = (metrics(method, 1)["jobs_completed"] for method in METHODS)
    assert central == pytest.approx(local, rel=0.15)
    assert 0 < local < 0.9 * metrics("baseline_nearest")["jobs_completed"]


def test_on_a_perfect_network_signalling_is_counted_and_changes_nothing():
    bus, free = (metrics("baseline_nearest", right_of_way=way) for way in ("bus", "free"))
    assert bus["decision_hash"] == free["decision_hash"]
    assert bus["signal_messages_sent"] > free["signal_messages_sent"] == bus["messages_sent"] == 0


@pytest.mark.parametrize("method", METHODS)
def test_a_channel_of_their_own_keeps_agents_at_work_and_waiting_stops_them(method):
    free, driving, waiting = (
        metrics(method, 1, **network)["jobs_completed"]
        for network in ({"right_of_way": "free"}, {}, {"fallback": "wait"})
    )
    assert free > 1.1 * driving and waiting < 0.1 * driving


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("deaf", "is_pushed"), [(False, True), (True, False)])
def test_a_push_binds_only_an_agent_that_hears_it(method, deaf, is_pushed):
    scenario = Scenario(
        palace={"grid": ["....."]},
        agents={"start": ["0,0", "1,0"]},
        jobs={"list": [{"at": "2,0", "owner": "agent_0"}]},
        faults={"id": "COMMS-DROP", "intensity": 1, "at": "agent_1"} if deaf else [],
    )
    simulation = Simulation(scenario, method)
    for _ in range(5):
        simulation.step()
    assert (simulation.engine.view().places[1] != 1) == is_pushed


@pytest.mark.parametrize("method", ["kernel_pibt", "consensus_paxos_lite"])
def test_an_agent_that_is_alone_takes_work_in_sight_and_goes_back(method):
    jobs = {"list": [{"at": "2,0", "to": "8,0"}, {"at": "1,0", "released": 20}, {"at": "19,0"}]}
    scenario = Scenario(palace={"grid": ["." * 20]}, agents={"start": ["0,0"]}, jobs=jobs, steps=60)
    assert palace_gym.run(scenario, method, faults=["COMMS-DROP:1"]).metrics["jobs_completed"] == 2


def test_a_planner_learns_of_jobs_from_the_board():
    def loses_early_editions(topic, messages):
        return (messages["step"] < 4) & (topic.name == "announcement")

    scenario = Scenario(palace=HALL, agents={"start": ["0,0"]}, jobs={"list": [{"at": "9,7"}]})
    simulation, claims = Simulation(scenario, "kernel_pibt", script=loses_early_editions), []
    for _ in range(5):
        decisions, claimed = simulation.propose()
        claims += claimed.tolist()
        simulation.execute(decisions, claimed)
    assert claims == [-1, -1, -1, -1, 0]


@pytest.mark.parametrize("method", ["kernel_pibt", "consensus_paxos_lite", "hierarchical_hub_local"])
def test_a_poor_link_costs_no_more_work_than_none(method):
    sound, poor, cut = (
        palace_gym.run("palace-small", method, steps=120, faults=[f"COMMS-DROP:{loss}"]).metrics["throughput"]
        for loss in (0, 0.4, 1)
    )
    assert cut < 1.07 * poor and poor < 1.07 * sound and cut < 1.07 * sound


@pytest.mark.parametrize("method", ["kernel_pibt", "consensus_paxos_lite", "hierarchical_hub_local"])
def test_an_agent_that_was_told_to_wait_leaves_a_job_in_sight_to_its_owner(method):
    scenario = Scenario(palace=HALL, agents={"start": ["0,0", "5,0"]}, jobs={"list": [{"at": "3,0"}]})
    simulation = Simulation(scenario, method, script=lambda topic, messages: messages["step"] < 0)
    assert simulation.propose()[1].tolist() == [-1, 0]


def test_without_their_planner_agents_still_pass_each_other_in_dead_ends():
    spurs = Path(__file__).parents[2] / "scenarios" / "conformance" / "sparse" / "spurs.yaml"
    planned, unplanned = (
        palace_gym.run(spurs, "kernel_pibt", steps=150, faults=faults).metrics["jobs_completed"]
        for faults in ([], [{"id": "HUB-CRASH", "start": 0, "end": 150}])
    )
    assert unplanned > 0.8 * planned
