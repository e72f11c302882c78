"""`palace explain`. The golden transcripts in conformance/ show its words for each invariant."""

import numpy as np
import pytest

import palace_gym
from palace_gym.record import codes
from palace_gym.record.reader import Record
from palace_gym.report.explain.explanation import explain
from palace_gym.report.explain.moment import Moment

FAULTS = [
    "AGENT-STALL:1",
    {"id": "AGENT-CRASH", "intensity": 1, "at": "agent_1"},
    "DOOR-CLOSE:1",
    "ZONE-FREEZE:1",
    "DEVICE-FAIL:1",
    "TOKEN-REVOKE:1",
]


class Restless(palace_gym.Kernel):
    """Half of its agents try any edge or action."""

    def propose(self, view):
        plans, claims = super().propose(view)
        for agent in range(1, len(plans), 2):
            beside = view.floor.head[view.floor.tail == view.places[agent]]
            plans[agent] = self.setting.rng.choice([*beside, *beside, *range(codes.NOWHERE, 1)])
        return palace_gym.Proposal(plans, claims)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    folders = {mode: tmp_path_factory.mktemp(mode) for mode in ("hold", "recover", "monitor")}
    for mode, folder in folders.items():
        overrides = {"shield.mode": mode}
        palace_gym.run(
            "lab",
            Restless(router="direct"),
            agents=8,
            steps=150,
            faults=FAULTS,
            overrides=overrides,
            out=folder,
        )
    return folders


def everything_told(folder):
    record = Record(folder)
    moments = (Moment(record, step) for step in range(record.steps))
    return [explain(moment, agent) for moment in moments for agent in range(8)]


@pytest.mark.parametrize("mode", ["hold", "recover", "monitor"])
def test_every_change_has_a_why_and_every_event_is_told_once(mode, records):
    told, events = everything_told(records[mode]), Record(records[mode]).events
    assert all(bool(each.why) == bool(each.reason or each.cause not in (None, "WORKING")) for each in told)
    assert all(each.reason or each.proposed == each.executed for each in told)
    assert not any(": ." in line for each in told for line in each.why)
    assert mode == "recover" or not any("baseline" in line for each in told for line in each.why)
    lines = [line for each in told for line in each.events]
    for verb, kind in (("took", codes.JOB_TAKEN), ("completed", codes.JOB_DONE), ("broke", codes.VIOLATION)):
        assert sum(line.startswith(verb) for line in lines) == np.sum(events["kind"] == kind)


def test_it_names_the_fault_behind_a_refusal(records):
    whys = "\n".join(
        line for folder in records.values() for each in everything_told(folder) for line in each.why
    )
    for words in ("is stalled by a fault", "crashed at step", "closed since step 45", "baseline controller"):
        assert words in whys


def test_the_command_tells_of_a_hold(records, palace):
    step, agent = np.argwhere(next(Record(records["hold"]).chunks())["reasons"] == codes.SWAP)[0]
    text = palace("explain", records["hold"], "--agent", f"agent_{agent}", "--step", step).out
    told = palace("explain", records["hold"], "--agent", agent, "--step", step, "--json").json
    assert (told["executed"], told["reason"]) == ("WAIT", "INV-ROUTE-SWAP")
    assert "the other way" in told["why"][0]
    assert told["proposed"] in text and told["why"][0] in text


@pytest.mark.parametrize(
    ("agent", "step", "message"),
    [
        ("agent_8", 0, "agent_0 to agent_7"),
        ("bob", 0, "unknown agent 'bob'"),
        (0, 150, "steps 0 to 149"),
        (0, -1, "steps 0 to 149"),
    ],
)
def test_an_unknown_agent_or_step_is_refused(agent, step, message, records, palace):
    outcome = palace("explain", records["hold"], "--agent", agent, "--step", step)
    assert outcome.code == 2 and message in outcome.err
