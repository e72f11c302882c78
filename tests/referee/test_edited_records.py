"""Records that were edited and sealed again, so that only the rules can give them away."""

import shutil

import pytest

import palace_gym
from palace_gym import QUEUE_RUN, START_RUN, WAIT
from palace_gym.record import codes
from palace_gym.referee import verify
from tests.referee.forgery import Forgery

DESK, HALL, BENCH, VAULT = range(4)
RUNNER, ANALYST = range(2)
SCENARIO = {
    "steps": 9,
    "palace": {
        "nodes": [
            {"id": "desk", "zone": "front"},
            {"id": "hall", "zone": "front"},
            {"id": "bench", "zone": "back", "capacity": 2, "device": {"duration": 2}},
            {"id": "vault", "zone": "back", "requires": "restricted_entry"},
        ],
        "edges": [
            {"from": "desk", "to": "hall"},
            {"from": "hall", "to": "bench"},
            {"from": "bench", "to": "vault"},
        ],
    },
    "agents": {"start": ["desk", "bench"], "roles": {"runner": 1, "analyst": 1}},
    "jobs": {
        "list": [{"kind": "run", "at": "desk", "to": "bench"}, {"at": "vault", "to": "desk", "released": 8}]
    },
}
SCRIPT = [
    (HALL, WAIT),
    (BENCH, WAIT),
    (QUEUE_RUN, WAIT),
    (WAIT, START_RUN),
    *[(WAIT, WAIT)] * 3,
    (HALL, WAIT),
    (WAIT, WAIT),
]


class Scripted(palace_gym.Method):
    def __init__(self, script):
        self.script = script

    def propose(self, view):
        return palace_gym.Proposal(self.script[view.step], [0 if view.step == 0 else -1, -1])


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("honest")
    palace_gym.run(palace_gym.Scenario(**SCENARIO), Scripted(SCRIPT), out=folder)
    return folder


def role(forgery, name):
    return forgery.scenario["policy"]["roles"][name]


EDITS = {
    "two in one room": (
        lambda f: f.decide(8, ANALYST, HALL),
        "INV-ROUTE-001 at step 8: agent_0, agent_1 are in hall",
    ),
    "a door without its token": (
        lambda f: f.decide(7, RUNNER, VAULT),
        "INV-ROUTE-002 at step 7: agent_0 goes from bench to vault",
    ),
    "a revoked token": (
        lambda f: (f.decide(7, ANALYST, VAULT), f.add(7, codes.TOKENS_REVOKED, ANALYST, value=ANALYST)),
        "INV-ROUTE-002 at step 7: agent_1",
    ),
    "a swap": (
        lambda f: (f.decide(8, RUNNER, BENCH), f.decide(8, ANALYST, HALL)),
        "INV-ROUTE-SWAP at step 8: agent_0, agent_1",
    ),
    "a jump": (
        lambda f: f.decide(8, ANALYST, DESK),
        "INV-ROUTE-EDGE at step 8: agent_1 goes from bench to desk",
    ),
    "a closed edge": (
        lambda f: (f.record.manifest.update(edge_groups=[[[BENCH, HALL]]]), f.add(6, codes.EDGES_CLOSED)),
        "INV-ROUTE-EDGE at step 7: agent_0 goes from bench to hall, while the edge is closed",
    ),
    "a forbidden start": (
        lambda f: role(f, "analyst")["actions"].remove("start"),
        "INV-RBAC at step 3: agent_1 does START_RUN",
    ),
    "a forbidden zone": (
        lambda f: role(f, "runner").update(zones=["front"]),
        "INV-RBAC at step 1: agent_0 goes from hall to bench",
    ),
    "a forbidden job": (
        lambda f: role(f, "runner")["actions"].remove("carry"),
        "INV-RBAC at step 0: agent_0 takes job 0",
    ),
    "taken twice": (
        lambda f: f.add(1, codes.JOB_TAKEN, ANALYST, 0),
        "INV-SCHED-DUP at step 1: agent_1 takes job 0",
    ),
    "queued twice": (
        lambda f: f.add(3, codes.JOB_QUEUED, RUNNER, 0),
        "INV-SCHED-DUP at step 3: agent_0 queues job 0",
    ),
    "started twice": (
        lambda f: f.add(5, codes.JOB_STARTED, ANALYST, 0),
        "INV-SCHED-DUP at step 5: agent_1 starts job 0",
    ),
    "done twice": (lambda f: f.add(7, codes.JOB_DONE, RUNNER, 0), "INV-SCHED-DUP at step 7"),
    "done early": (
        lambda f: f.move(codes.JOB_DONE, 5),
        "JOBS at step 5: job 0 (run) is done without having run",
    ),
    "never done": (lambda f: f.events.remove(f.event(codes.JOB_DONE)), "JOBS at step 6: job 0 (run) has run"),
    "taken from afar": (
        lambda f: f.add(9, codes.JOB_TAKEN, RUNNER, 1),
        "JOBS at step 9: agent_0 takes job 1 (deliver) at hall",
    ),
    "done by nobody": (
        lambda f: f.add(9, codes.JOB_DONE, RUNNER, 1),
        "JOBS at step 9: agent_0 hands over job 1",
    ),
    "a delivery left out": (
        lambda f: (
            f.chunk["jobs"]["at"].fill(HALL),
            f.add(8, codes.JOB_TAKEN, RUNNER, 1),
            f.decide(8, RUNNER, DESK),
        ),
        "JOBS at step 9: agent_0 brings its job to desk",
    ),
    "started by nobody": (lambda f: f.decide(3, ANALYST, WAIT), "JOBS at step 3: agent_1 skips START_RUN"),
    "a broken device": (lambda f: f.add(2, codes.DEVICE_DOWN), "on a device that is down"),
    "a frozen zone": (
        lambda f: f.add(2, codes.ZONE_FROZEN, value=1),
        "queues job 0 (run) at bench, in a frozen zone",
    ),
    "a crashed agent": (
        lambda f: f.add(5, codes.AGENT_CRASHED, RUNNER, value=RUNNER),
        "DECISIONS at step 7: agent_0 acts",
    ),
    "a change with no reason": (lambda f: f.chunk["proposed"][5].fill(HALL), "DECISIONS at step 5"),
    "a better throughput": (
        lambda f: f.metrics.update(throughput=1.0),
        "METRICS: throughput is reported as 1.0",
    ),
    "a shorter service": (lambda f: f.metrics.update(service_time_p95=2), "METRICS: service_time_p95"),
    "a node that is none": (lambda f: f.decide(4, RUNNER, 99), "steps.npz was altered"),
    "an agent that is none": (lambda f: f.add(4, codes.JOB_TAKEN, 7, 0), "steps.npz was altered"),
    "an edge that was not there": (
        lambda f: f.floor["offsets"].put(0, 2),
        "INV-ROUTE-EDGE at step 0: agent_0 goes from desk to hall, where no edge leads",
    ),
    "a lost floor": (lambda f: f.floor.pop("degrees"), "was altered"),
    "a lost policy": (lambda f: f.scenario.pop("policy"), "was altered"),
}


def test_sealing_alone_changes_nothing(honest, tmp_path):
    ruling = verify(Forgery(honest).seal(tmp_path))
    assert ruling.ok
    assert (ruling.metrics["jobs_completed"], ruling.metrics["service_time_mean"]) == (
        1,
        3.5,
    )  # one is unfinished


@pytest.mark.parametrize("name", EDITS)
def test_the_referee_catches(name, honest, tmp_path, palace):
    edit, finding = EDITS[name]
    forgery = Forgery(honest)
    edit(forgery)
    outcome = palace("verify", forgery.seal(tmp_path))
    assert outcome.code == 1
    assert finding in outcome.out


@pytest.mark.parametrize(
    ("decisions", "invariant"),
    [
        ([(HALL, HALL)], "INV-ROUTE-001"),
        ([(HALL, WAIT), (BENCH, WAIT), (VAULT, WAIT)], "INV-ROUTE-002"),
        ([(HALL, WAIT), (BENCH, HALL)], "INV-ROUTE-SWAP"),
        ([(BENCH, WAIT)], "INV-ROUTE-EDGE"),
        ([*SCRIPT[:3], (START_RUN, WAIT)], "INV-RBAC"),
    ],
)
def test_it_catches_under_monitor_what_hold_prevents(decisions, invariant, tmp_path, palace):
    for mode, counts in (("monitor", {invariant: 1}), ("hold", {})):
        scenario = palace_gym.Scenario(**SCENARIO | {"steps": len(decisions), "shield": {"mode": mode}})
        palace_gym.run(scenario, Scripted(decisions), out=tmp_path / mode)
        outcome = palace("verify", tmp_path / mode, "--json")
        assert (outcome.code, outcome.json["counts"]) == (len(counts), counts)


def test_a_record_can_be_moved(honest, tmp_path, palace):
    outcome = palace("verify", shutil.copytree(honest, tmp_path / "elsewhere"))
    assert outcome.code == 0
    assert "9 steps of 2 agents" in outcome.out
