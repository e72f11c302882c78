"""`explain` and the replay tell the same story of a lie."""

import pytest

import palace_gym
from palace_gym.record.fleet_memory import LEAD
from palace_gym.record.reader import Record
from palace_gym.report.replay.replay_page import write_replay
from tests.wards import fetch, wards

NAME = "</script><b>pump"


@pytest.fixture(scope="module")
def misled(tmp_path_factory):
    """The record, and the first step in which agent_0 acts on agent_1's word."""
    folder = tmp_path_factory.mktemp("misled")
    liar = {"id": "FALSE-WITNESS", "at": "agent_1", "intensity": 1}
    items = {"kinds": [{"name": NAME, "start": "c7"}]}
    palace_gym.run(
        wards([fetch(asks=NAME)], ("w0", "w3"), items=items, faults=[liar]), "kernel_pibt", out=folder
    )
    leads = Record(folder).table("leads", LEAD)
    lie = leads[(leads["witness"] == 1) & (leads["node"] != 15)][0]
    return folder, int(lie["step"]), f"It goes to c{lie['node'] - 8} for {NAME}, because agent_1 saw it there"


def test_explain_says_what_was_believed_on_whose_word_and_what_was_true(misled, palace):
    folder, step, reason = misled
    told = palace("explain", folder, "--agent", 0, "--step", step).out
    assert reason in told
    assert f"Now {NAME} is at c7." in told
    assert "The report was false" in told
    assert "False witnesses: agent_1." in told
    last = palace("explain", folder, "--agent", 0, "--step", Record(folder).steps - 1, "--json").json
    assert last["believed"] == ["It ignores the word of agent_1."]
    assert last["job"].startswith("carries job-0: ROUTINE fetch to w0, asking for")


def test_the_replay_says_so_too(misled, visit):
    folder, step, reason = misled
    told = visit(write_replay(Record(folder))).evaluate(
        """(step) => ready.then(({ run }) => [run.last, step].map((time) => {
            run.goTo(time);
            return inspect(run, 0).map((part) => part.textContent).join(" ");
        }))""",
        step,
    )
    assert "It ignores the word of agent_1." in told[0]
    assert reason in told[1]
    assert "In truth it is at c7." in told[1]
    assert "ignores" not in told[1]
