"""The panel against `palace explain`, at every hold and wait of runs that together have every cause."""

import re
from collections import Counter

import numpy as np
import pytest

import palace_gym
from palace_gym import Scenario
from palace_gym.record import codes
from palace_gym.record.reader import Record
from palace_gym.report.explain import phrases
from palace_gym.report.explain.explanation import explain
from palace_gym.report.explain.moment import Moment
from palace_gym.report.replay.replay_page import write_replay
from tests.floors import floor
from tests.referee.test_agreement import Erratic, generated
from tests.report.replay.watching import DESK, PHONE
from tests.sites import FAULTS, Hostile, random_site

PANELS = """(cells) => cells.map(([step, agent]) => {
    player.seek(step);
    player.chosen = agent;
    player.run.goTo(step);
    player.fillPanels();
    const texts = (selector) => [...byId("inspector").querySelectorAll(selector)].map((p) => p.textContent);
    return {
        codes: texts(".codes").join(),
        lines: texts(".cause p"),
        blockers: texts(".blocker"),
        events: texts(".event"),
        job: texts("p:has(.job)").join(),
    };
})"""


class Telling(palace_gym.Method):
    """The first agent walks to and fro under escort. The others wait, for causes that only a method knows."""

    def propose(self, view):
        self.causes_of_waiting = np.array(
            [codes.ESCORTED, codes.ADMISSION, codes.MAKES_WAY, codes.AWAITS_TURN]
        )
        return palace_gym.Proposal([view.neighbours(0)[0], *[palace_gym.WAIT] * 3], [0] * 4)


class Insisting(palace_gym.Method):
    def propose(self, view):
        return palace_gym.Proposal([1, 1], [0, -1])


def runs():
    faults = ["COMMS-DROP:0.3", "AGENT-CRASH"]
    yield "lab", "kernel_whca", {"steps": 120, "faults": faults}
    yield "lab", "ripple_effect", {"steps": 60}
    for seed, mode in ((1, "hold"), (7, "recover"), (2, "monitor")):
        yield generated(seed, mode, False), Erratic(0.3), {"steps": 80, "seed": seed}
    yield Scenario(**random_site(1)), "kernel_pibt", {"faults": FAULTS, "steps": 200}
    yield Scenario(**random_site(3)), Hostile(), {"steps": 150}
    chain = floor("bay-a a-b b-c c-d", bay={"tags": "charger"}, a={"capacity": 3})
    chain["blocks"] = [{"id": "B", "places": ["bay", "d"]}]
    battery = {"range": 9, "charge": 30, "threshold": 0.9}
    yield Scenario(palace=chain, battery=battery, agents={"start": list("abc")}), Hostile(), {"steps": 60}
    one_shot = Scenario(palace=floor("a-b b-c c-d"), agents={"start": ["a"], "goals": ["d"]})
    yield (
        one_shot,
        "kernel_pibt",
        {"steps": 4, "faults": [{"id": "AGENT-CRASH", "at": "agent_0", "start": 1, "end": 2}]},
    )
    errand = {"list": [{"stops": list("abc")}]}
    yield Scenario(palace=floor("a-b b-c"), agents={"start": ["a"]}, jobs=errand), "kernel_pibt", {}
    wreck = [{"id": "AGENT-CRASH", "at": "agent_1", "start": 0, "end": 1}]
    keys = {"agents": {"start": list("ab")}, "jobs": {"list": [{"at": "c"}]}, "faults": wreck}
    yield Scenario(palace=floor("a-b b-c"), **keys), Insisting(), {"steps": 5}
    keys["jobs"] = {"list": [{"at": "c", "owner": "agent_0"}]}
    yield Scenario(palace=floor("a-b b-c"), **keys), "kernel_pibt", {"steps": 5}
    keys = {"agents": {"start": list("acde")}, "jobs": {"list": [{"at": "f"}]}}
    yield Scenario(palace=floor("a-b b-c c-d d-e e-f"), **keys), Telling(), {"steps": 3}


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    """For each run's folder, what `explain` says wherever there is a reason, a cause or an event."""
    told = {}
    for scenario, method, keys in runs():
        folder = tmp_path_factory.mktemp("run")
        palace_gym.run(scenario, method, out=folder, **keys)
        record = Record(folder)
        write_replay(record)
        moments = (Moment(record, step) for step in range(record.steps))
        everything = (explain(moment, agent) for moment in moments for agent in range(len(moment.after)))
        told[folder] = [each for each in everything if each.reason or each.cause or each.events]
    return told


def test_the_runs_have_every_cause_and_each_has_its_words(explained):
    told = [each for of_run in explained.values() for each in of_run]
    seen = Counter(code for each in told for code in (each.reason, each.cause))
    assert set(codes.REASONS[1:]) - set(seen) == set()
    assert set(phrases.CAUSES) == set(range(1, len(codes.REASONS)))
    events = "\n".join(event for each in told for event in each.events)
    assert [
        words for words in ("broke", "INV-SCHED-DUP", "gave back", "made a stop") if words not in events
    ] == []
    assert any(each.blocker and "crashed at" in each.why[-1] for each in told)


@pytest.mark.parametrize("size", [DESK, PHONE], ids=["desk", "phone"])
def test_the_panel_says_what_explain_says(size, explained, watch):
    for folder, told in explained.items():
        cells = [(each.step, int(each.agent.removeprefix("agent_"))) for each in told]
        for each, panel in zip(told, watch(folder, size=size).evaluate(PANELS, cells), strict=True):
            assert_alike(each, panel)


def assert_alike(told, panel):
    shown = panel["codes"].removeprefix("Held: ").removeprefix("Waiting: ")
    recorded = [code for code in dict.fromkeys((told.reason, told.cause)) if code not in (None, "BUSY")]
    assert shown == ", ".join(recorded), told
    assert panel["codes"].startswith("Held") == (told.held_for > 0), told
    if told.held_for and told.proposed != "WAIT":
        assert f"It proposed to {told.proposed}." in panel["lines"], told
    blockers = [line.split()[0] for line in panel["blockers"]]
    assert blockers[:1] == ([told.blocker] if told.blocker else []), told
    if told.reason != "INV-ROUTE-SWAP":
        for blocker, line in zip(blockers, panel["blockers"], strict=True):
            assert ("has crashed" in line) == any(f"{blocker} crashed" in why for why in told.why), told
    if told.job:
        assert panel["job"] == f"It {told.job.split(': ')[0]}", told
    else:
        assert not re.match("It (carries|claims)", panel["job"]), told
    lines = [line.removeprefix("It ").removesuffix(".") for line in panel["events"]]
    assert len(lines) == len(told.events), told
    for event, line in zip(sorted(told.events), sorted(lines), strict=True):
        assert event.startswith(line), told
