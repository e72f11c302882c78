"""The referee and the shield, which share no checks, on generated floors, policies, faults and proposals."""

from collections import Counter

import numpy as np
import pytest

import palace_gym
from palace_gym.faults.catalogue import fault_cards
from palace_gym.record import codes, writer
from palace_gym.record.reader import Record
from palace_gym.referee import verify
from tests.floors import floor
from tests.sites import FAULTS, Hostile, random_site

SEEDS, STEPS = range(48), 120
ALWAYS_ENFORCED = {"INV-SCHED-DUP", "INV-BATTERY"}
FLOOR_FAULTS = ("AGENT-STALL", "AGENT-CRASH", "DOOR-CLOSE", "ZONE-FREEZE", "DEVICE-FAIL", "TOKEN-REVOKE")


class Erratic(palace_gym.Method):
    """A working kernel, with a share of its decisions and claims replaced by anything at all."""

    def __init__(self, share):
        self.share, self.kernel = share, palace_gym.Kernel(router="direct")

    def reset(self, setting):
        self.kernel.begin(setting)

    def propose(self, view):
        rng, floor = self.setting.rng, view.floor
        plans, claims = self.kernel.propose(view)
        plans = plans[:, 0]
        for agent in np.flatnonzero(rng.random(len(plans)) < self.share):
            beside = floor.head[floor.first[view.places[agent]] : floor.first[view.places[agent] + 1]]
            anything = rng.integers(codes.NOWHERE, len(floor.capacity))
            plans[agent] = rng.choice([*beside, *beside, anything, codes.START_RUN, codes.QUEUE_RUN])
            if rng.random() < 0.3:
                claims[agent] = rng.integers(-1, len(view.jobs))
        return palace_gym.Proposal(plans, claims)


def generated(seed, mode, is_site):
    """A ring with chords, of which some are one-way or doors, and three roles with unlike rights."""
    rng = np.random.default_rng(seed)
    size = int(rng.integers(7, 12))
    nodes = [
        {"id": f"n{i}", "capacity": int(rng.integers(1, 4)), "zone": f"z{3 * i // size}"} for i in range(size)
    ]
    nodes[1]["device"] = nodes[-2]["device"] = {"duration": int(rng.integers(1, 4))}
    nodes.append({"id": "vault", "zone": "z2", "requires": "key"})
    edges = [{"from": f"n{i}", "to": f"n{(i + 1) % size}"} for i in range(size)]
    edges.append({"from": "n3", "to": "vault", "door": "pass"})
    for i in rng.permutation(size - 3)[:4].tolist():
        extra = [{}, {"one_way": True}, {"door": "key"}, {"door": "pass"}, {"steps": 2, "lanes": 2}][
            rng.integers(5)
        ]
        edges.append({"from": f"n{i}", "to": f"n{i + 2}", **extra})
    everything = ["move", "carry", "queue", "start", "read"]
    roles = {
        "chief": {"actions": everything, "tokens": ["key", {"type": "pass", "uses": 3}]},
        "porter": {"actions": everything[:3], "tokens": [{"type": "key", "start": 20, "end": 70}]},
        "guest": {"actions": ["move"], "zones": ["z0", "z1"]},
    }
    starts = rng.integers(0, STEPS - 20, len(FLOOR_FAULTS)).tolist()
    palace, battery = {"nodes": nodes, "edges": edges}, None
    if is_site:
        nodes[1]["dwell"] = nodes[4]["dwell"] = 2
        edges[0]["length"] = 2.5
        palace["blocks"] = [{"id": "B", "places": ["n2", "n3"], "same_direction": True, "capacity": 3}]
        battery = {"range": 30, "charge": 9, "chargers": ["n0", "n3"]}
    return palace_gym.Scenario(
        steps=STEPS,
        palace=palace,
        battery=battery,
        policy={"roles": roles},
        agents={"count": 6, "roles": {"chief": 3, "porter": 2, "guest": 1}},
        jobs=[
            {"kind": "deliver", "rate": 0.3, "priorities": {"STAT": 1, "ROUTINE": 2}},
            {"kind": "run", "rate": 0.3, "priorities": {"URGENT": 1, "ROUTINE": 2}},
            {"kind": "visit", "role": "guest"}
            if seed % 2
            else {"kind": "visit", "rate": 0.1, "role": "porter"},
        ],
        shield={"mode": mode},
        faults=[
            {"id": id, "intensity": rng.random(), "start": start, "end": start + 30}
            for id, start in zip(FLOOR_FAULTS, starts, strict=True)
            if rng.random() < 0.7
        ],
    )


@pytest.fixture(autouse=True)
def short_chunks(monkeypatch):
    """So that jobs, tokens and outages have to be carried from one file of steps to the next."""
    monkeypatch.setattr(writer, "_MOST_STEPS_PER_CHUNK", 37)


@pytest.mark.parametrize("mode", ["hold", "recover"])
def test_the_referee_finds_nothing_that_the_shield_let_through(mode, tmp_path):
    holds, completed = Counter(), 0
    for seed in SEEDS:
        result = palace_gym.run(
            generated(seed, mode, seed % 4 > 1), Erratic(0.3), seed, out=tmp_path / str(seed)
        )
        assert [str(finding) for finding in verify(result.folder).findings] == [], f"seed {seed}"
        holds.update(result.metrics["holds_by_invariant"])
        completed += result.metrics["jobs_completed"]
    assert all(holds[invariant] > 10 for invariant in codes.INVARIANTS)
    assert completed > 300


def test_under_monitor_both_count_the_same_violations_in_every_step(tmp_path, monkeypatch):
    monkeypatch.setattr("palace_gym.referee.ruling.MOST_KEPT", 10**6)
    monkeypatch.setattr("palace_gym.referee.traffic.MOST_KEPT", 10**6)
    total = Counter()
    for seed in SEEDS:
        result = palace_gym.run(
            generated(seed, "monitor", seed % 4 > 1), Erratic(0.3), seed, out=tmp_path / str(seed)
        )
        ruling, events = verify(result.folder), Record(result.folder).events
        told = events[events["kind"] == codes.VIOLATION][["step", "value"]].tolist()
        found = Counter((finding.step, finding.rule) for finding in ruling.findings)
        assert found == Counter((step, codes.REASONS[reason]) for step, reason in told), f"seed {seed}"
        total += ruling.counts
    assert {rule for rule, count in total.items() if count > 10} == {*codes.INVARIANTS} - ALWAYS_ENFORCED


@pytest.mark.parametrize("scenario", ["lab", "palace-small", "warehouse"])
def test_it_derives_the_metrics_of_a_run_under_every_fault(scenario, tmp_path):
    result = palace_gym.run(scenario, "kernel_pibt", 1, steps=200, faults=list(fault_cards()), out=tmp_path)
    ruling = verify(tmp_path)
    assert ruling.ok, ruling.findings
    assert ruling.metrics["jobs_completed"] == result.metrics["jobs_completed"] > 0
    assert ruling.metrics["service_time_p95"] == pytest.approx(result.metrics["service_time_p95"])


@pytest.mark.parametrize("mode", ["hold", "recover", "monitor"])
def test_on_random_sites_it_finds_only_the_violations_that_the_run_counted(mode, tmp_path):
    waits = Counter()
    for seed, method in enumerate(["kernel_pibt", "kernel_whca", "ripple_effect", *[Hostile()] * 4]):
        rng = np.random.default_rng(seed)
        scenario = palace_gym.Scenario(**random_site(seed), shield={"mode": mode})
        faults = [fault for fault in FAULTS if rng.random() < 0.4]
        result = palace_gym.run(scenario, method, seed, faults=faults, out=tmp_path / str(seed))
        ruling = verify(result.folder)
        assert ruling.counts == +Counter(result.metrics["violations_by_invariant"]), ruling.findings
        assert mode == "monitor" or ruling.ok
        assert ruling.metrics["metres_loaded"] == pytest.approx(result.metrics["metres_loaded"])
        waits.update(ruling.metrics["waits_by_cause"])
    assert all(waits[cause] for cause in ("DWELLING", "CHARGING", "AWAITS_LIFT", "BEHIND"))


def test_under_monitor_both_count_alike_when_many_enter_a_block_at_once(tmp_path):
    palace = floor("w-a a-e", **{name: {"capacity": 9} for name in "wae"})
    palace["blocks"] = [{"id": "B", "places": ["a"], "same_direction": True}]
    keys = {"agents": {"start": list("wewewe")}, "shield": {"mode": "monitor"}, "steps": 40}
    result = palace_gym.run(palace_gym.Scenario(palace=palace, **keys), Hostile(), out=tmp_path)
    assert verify(tmp_path).counts["INV-BLOCK"] == result.metrics["violations_by_invariant"]["INV-BLOCK"] > 0
