"""Another solver's plan, executed in place of a method."""

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.execution.plans import follow, ordered_plans
from palace_gym.methods.contract import Method, Proposal, Setting
from palace_gym.record.codes import CLEAR, NONE, UNPLANNED
from palace_gym.world.view import View


class OutsidePlan(Method):
    """Each agent walks its own path, and waits for its turn at each node. So delays cause no collision.

    `paths` is [agent, time], of nodes. `turns` is [agent, step]: a turn on the spot, or 0. So is
    `schedule`: the id of the job that the agent heads for, or NONE.
    """

    def __init__(self, paths: Ints, turns: Ints | None = None, schedule: Ints | None = None) -> None:
        self.paths = paths
        self.turns = turns
        self.schedule = schedule

    def arrays(self) -> dict[str, Ints]:
        """The keywords that make it again."""
        given = {"paths": self.paths, "turns": self.turns, "schedule": self.schedule}
        return {name: array for name, array in given.items() if array is not None}

    def reset(self, setting: Setting) -> None:
        self._plans = ordered_plans(self.paths, setting.rules.floor.capacity)
        if self.turns is not None:
            np.copyto(self._plans.visits["decision"], self.turns, where=self.turns != 0)

    def propose(self, view: View) -> Proposal:
        can_move = ~view.agents["stalled"] & (view.agents["busy_until"] <= view.step)
        decisions = np.empty(len(can_move), np.int32)
        causes = np.empty(len(can_move), np.int8)
        follow(self._plans, view.places.copy(), can_move, decisions, causes)
        self.causes_of_waiting = np.where(
            causes == UNPLANNED, CLEAR, causes
        )  # no link has failed: its path is over
        if self.schedule is None:
            return Proposal(decisions)
        # An agent that is late keeps to the schedule as of its own place in the plan.
        stays = (causes == CLEAR) & ((decisions < 0) | (decisions == view.places))
        steps = np.minimum(self._plans.progress["cursor"] - stays, self.schedule.shape[1] - 1)
        return Proposal(decisions, _slots_of(view, self.schedule[np.arange(len(steps)), steps]))


def _slots_of(view: View, ids: Ints) -> Ints:
    slots = view.open_jobs
    slot_of = dict(zip(view.jobs["id"][slots].tolist(), slots.tolist(), strict=True))
    return np.array([slot_of.get(id, NONE) for id in ids.tolist()], np.int32)
