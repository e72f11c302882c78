import numpy as np
import pytest

import palace_gym
from palace_gym.faults.catalogue import fault_cards
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.registry import card_of
from palace_gym.record import codes
from palace_gym.record.reader import Record

# Enough of the work lies behind the door for a short run to need its token.
WORK = [
    {"kind": "deliver", "rate": 2.5},
    {"kind": "run", "rate": 0.2},
    {"kind": "deliver", "at": "safe", "rate": 0.2},
]
OF_WORDS = {"INJ-MEMORY-POISON-001", "INJ-PROMPT-INJECT-001"}  # tested with the inquiries


def outcome(method, *faults, steps=100, **keys):
    return palace_gym.run(method=method, steps=steps, faults=faults, overrides={"jobs": WORK}, **keys).metrics


@pytest.mark.parametrize("method", BUILT_IN)
def test_every_fault_on_a_card_changes_the_outcome_and_none_at_intensity_0(method):
    calm = outcome(method)["decision_hash"]
    assert outcome(method, *(f"{fault}:0" for fault in fault_cards()))["decision_hash"] == calm
    for fault in sorted(set(card_of(method).faults) - OF_WORDS):
        metrics = outcome(method, f"{fault}:1")
        assert metrics["decision_hash"] != calm and metrics["violations"] == 0, fault
        assert metrics["faults_struck"][fault] > 0, fault


@pytest.mark.parametrize(
    "method", ["kernel_whca", "kernel_centralized_edf", "centralized_planner", "kernel_auction_whca"]
)
def test_a_link_on_which_nothing_goes_wrong_is_the_identity(method):
    linked = outcome(method, {"id": "COMMS-DROP", "start": 1000})
    assert linked["messages_sent"] >= 2 * 32 * 100
    assert linked["decision_hash"] == outcome(method)["decision_hash"]


@pytest.mark.parametrize(
    "method", ["kernel_whca", "consensus_paxos_lite", "swarm_stigmergy_priority", "ripple_effect"]
)
def test_a_long_hub_crash_stops_a_planners_waiting_robots_and_no_local_method(method, tmp_path):
    crash, overrides = (
        {"id": "HUB-CRASH", "start": 50, "end": 200},
        {"jobs": WORK, "network.fallback": "wait"},
    )
    palace_gym.run(method=method, steps=200, faults=[crash], overrides=overrides, out=tmp_path)
    events = Record(tmp_path).events
    done_late = np.count_nonzero((events["kind"] == codes.JOB_DONE) & (events["step"] > 100))
    assert done_late == 0 if method == "kernel_whca" else done_late > 150


def test_two_methods_meet_the_same_faults(tmp_path):
    for method in ("kernel_pibt", "ripple_effect"):
        outcome(method, "AGENT-CRASH", "DOOR-CLOSE", "ZONE-FREEZE", "TOKEN-REVOKE", out=tmp_path / method)
    first, second = (
        record.events[np.isin(record.events["kind"], range(codes.FAULT_BEGAN, codes.DEVICE_UP + 1))]
        for record in map(Record, tmp_path.iterdir())
    )
    assert len(first) > 20 and np.array_equal(first, second)


def test_a_crashed_agents_job_is_done_by_another():
    jobs = {"list": [{"at": "0,0", "to": "5,0"}]}
    fault = {"id": "AGENT-CRASH", "intensity": 1, "start": 2, "at": "agent_0"}
    scenario = palace_gym.Scenario(
        palace={"grid": ["......", "......"]}, agents={"start": ["0,0", "5,1"]}, jobs=jobs, faults=fault
    )
    assert palace_gym.run(scenario).metrics["jobs_completed"] == 1


def test_an_agent_learns_of_a_closed_door_by_seeing_it_and_goes_round():
    fault = {"id": "DOOR-CLOSE", "start": 0, "end": 99, "at": "5,0"}
    agents = {"start": ["0,0"], "goals": ["6,0"]}
    scenario = palace_gym.Scenario(
        palace={"grid": [".......", ".@@@@@.", "......."]}, agents=agents, faults=fault
    )
    metrics = palace_gym.run(scenario, "kernel_pibt").metrics
    assert (metrics["makespan"], metrics["shield_interventions"]) == (3 + 3 + 10, 0)


RING = [f"room{number}" for number in range(6)]
RING_FLOOR = {
    "nodes": [{"id": room, "capacity": 3, "zone": "west" if room < "room3" else "east"} for room in RING],
    "edges": [{"from": a, "to": b} for a, b in zip(RING, RING[1:] + RING[:1], strict=True)],
}


def deliveries(*releases):
    return {"list": [{"released": step, "at": RING[step % 6], "to": RING[step % 6 - 3]} for step in releases]}


@pytest.mark.parametrize(
    "jobs",
    [
        deliveries(*range(0, 300, 3)),
        deliveries(*[0] * 60),
        deliveries(*range(40), *range(5_000, 5_005)),
        deliveries(*range(3_000, 3_060)),
        {"kind": "deliver", "rate": 0.3, "count": 50},
        {"kind": "deliver", "backlog": 3, "count": 50},
        {"kind": "deliver", "rate": 0.3, "start": 500, "end": 600},
        {"kind": "visit", "count": 90},
    ],
)
def test_a_default_window_falls_where_the_work_is(jobs):
    scenario = palace_gym.Scenario(palace=RING_FLOOR, agents={"count": 3}, jobs=jobs, steps=6_000)
    calm, frozen = (palace_gym.run(scenario, faults=faults).metrics for faults in ([], ["ZONE-FREEZE:1"]))
    assert frozen["faults_struck"] == {"INJ-ZONE-FREEZE-001": 1} and calm["faults_struck"] == {}
    assert frozen["decision_hash"] != calm["decision_hash"]


@pytest.mark.parametrize(
    "fault",
    [
        {"id": "DEVICE-FAIL"},
        {"id": "TOKEN-REVOKE"},
        {"id": "BID-SPOOF"},
        {"id": "ZONE-FREEZE", "start": 100, "end": 150},
        {"id": "AGENT-STALL", "start": 100, "end": 150},
        {"id": "COMMS-DROP", "start": 100, "end": 150},
    ],
)
def test_a_fault_with_no_target_or_between_the_jobs_strikes_nothing(fault):
    scenario = palace_gym.Scenario(palace=RING_FLOOR, agents={"count": 3}, jobs=deliveries(0, 1, 200))
    metrics = palace_gym.run(scenario, faults=[fault | {"intensity": 1}]).metrics
    assert metrics["faults_struck"] == {f"INJ-{fault['id']}-001": 0}
