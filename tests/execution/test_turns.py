"""Turns on the spot, as the executor times them and the referee checks them."""

import pytest

import palace_gym
from palace_gym import TURN_LEFT, TURN_RIGHT, WAIT
from palace_gym.record import codes
from palace_gym.record.reader import Record
from tests.referee.forgery import Forgery

SOUTH = 2  # the node under the start


def play(decisions, folder, **motion):
    class Scripted(palace_gym.Method):
        def propose(self, view):
            return palace_gym.Proposal([decisions[view.step] if view.step < len(decisions) else WAIT])

    keys = {"palace": {"grid": ["..", ".."]}, "agents": {"start": ["0,0"], "goals": ["0,1"]}}
    scenario = palace_gym.Scenario(steps=12, motion={"turning": True} | motion, **keys)
    return palace_gym.run(scenario, Scripted(), out=folder).metrics


@pytest.mark.parametrize(
    ("decisions", "turn", "steps"),
    [
        ([TURN_RIGHT, SOUTH], 1, 2),
        ([TURN_LEFT, SOUTH], 1, 4),
        ([TURN_LEFT, TURN_LEFT, TURN_LEFT, SOUTH], 1, 4),
        ([TURN_RIGHT, SOUTH, SOUTH, SOUTH], 3, 4),
    ],
)
def test_a_move_makes_only_the_turns_that_are_left(tmp_path, decisions, turn, steps):
    metrics = play(decisions, tmp_path, turn=turn)
    assert (metrics["makespan"], metrics["shield_interventions"], metrics["share_blocked"]) == (steps, 0, 0)
    assert palace_gym.verify(tmp_path).findings == []


def test_a_turn_is_held_where_agents_do_not_turn(tmp_path, palace):
    assert play([TURN_RIGHT, SOUTH], tmp_path, turning=False)["holds_by_invariant"]["INV-RBAC"] == 1
    assert "do not turn" in palace("explain", tmp_path, "--agent", "agent_0", "--step", 0).out


@pytest.mark.parametrize(
    ("key", "step", "value", "finding"),
    [
        ("headings", 0, 27_000, "does not face"),
        ("causes", 1, codes.METHOD_WAITS, "breaks off a turn"),
        ("causes", 2, codes.TURNING, "longer on a turn"),
        ("causes", 0, codes.METHOD_WAITS, "turns, but has another cause"),
    ],
)
def test_the_referee_rejects_an_edited_turn(tmp_path, key, step, value, finding):
    play([TURN_RIGHT, WAIT, WAIT, SOUTH], tmp_path / "honest", turn=2)
    assert next(Record(tmp_path / "honest").chunks())["headings"][0, 0] == 9_000
    forgery = Forgery(tmp_path / "honest")
    forgery.chunk[key][step, 0] = value
    assert finding in str(palace_gym.verify(forgery.seal(tmp_path / "edited")).findings)
