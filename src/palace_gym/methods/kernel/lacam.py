"""LaCAM as a stage of a kernel. The algorithms are in `palace_gym.routing.lacam`."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from palace_gym.compiled import Ints
from palace_gym.methods.contract import Setting
from palace_gym.methods.kernel.routers import Pibt
from palace_gym.record.codes import NONE
from palace_gym.routing.lacam.configurations import find_plan
from palace_gym.routing.lacam.following import WholePlan
from palace_gym.routing.lacam.refinement import refine
from palace_gym.routing.traffic.limits import blocks_of
from palace_gym.routing.trips import Trips
from palace_gym.search.guides import NO_ROW, Guide, Hops
from palace_gym.world.view import View

# The budgets at an effort of 1. A move is one agent's in one successor, and takes 8 bytes.
_SEARCH_MOVES, _MOST_ATTEMPTS = 30_000_000, 1_000_000
_FURTHER_MOVES = 100_000  # after the first plan, which only a small problem gains from
_EXPANSIONS_PER_AGENT, _MOST_EXPANSIONS = 100_000, 20_000_000
_GROUPS_WITHOUT_GAIN, _GROUPS_PER_AGENT = 300, 10
_MOST_SEARCH_EFFORT = 8  # which bounds the search's memory

_STEPS_FOR_FULL_EFFORT = 200  # a plan that comes sooner after the last gets that share of the effort
_PAUSE_STEPS, _LONGEST_PAUSE = 5, 100  # between plans; twice as many after each search that found none
_SHORT_STALL = 8  # steps, for which the others wait before they plan around it


@dataclass
class Lacam(Pibt):
    """A whole plan while every goal is fixed, refined for longer with more `effort`. Otherwise it is PIBT."""

    effort: Annotated[float, Field(ge=0, le=1_000)] = 1.0

    def reset(self, setting: Setting) -> None:
        super().reset(setting)
        self._hops = Hops(setting.rules.floor)
        self._has_blocks = bool(blocks_of(setting.rules).nodes_limiting(setting.agents).any())
        self._plan: WholePlan | None = None
        self._problem = b""  # that the plan is for
        self._unsolvable = b""  # the last problem that was shown to have no plan
        self._stalled_for = np.zeros(setting.agents, np.int64)
        self._planned_at = -_STEPS_FOR_FULL_EFFORT
        self._pause = _PAUSE_STEPS
        self._figures = {"whole_plans": 0, "planned_steps": 0, "expansions": 0, "unsolvable": False}

    def follow_whole_plan(self, view: View, trips: Trips) -> Ints | None:
        self.causes_of_waiting = None
        self._stalled_for = (self._stalled_for + 1) * trips.stalled
        if self._has_blocks or not trips.rests.any() or not (trips.rests | (trips.targets == NONE)).all():
            self._plan = None
            return None
        fixed, guide = self._fixed_goals(view, trips)
        problem = fixed.targets.tobytes() + fixed.stalled.tobytes()
        moves = None
        if self._plan and problem == self._problem:
            moves = self._plan.next_nodes(view.floor, trips, guide, self._crowd)
            if self._plan.has_stopped:  # something holds them that it does not know of, so PIBT has a turn
                self._planned_at = view.step
                self._pause = _LONGEST_PAUSE
        if moves is None:
            self._problem = problem
            self._plan = self._new_plan(view, fixed, guide)
            moves = self._plan.next_nodes(view.floor, trips, guide, self._crowd) if self._plan else None
        if self._plan:
            self.causes_of_waiting = self._plan.causes
            self._figures["planned_steps"] += 1
        return moves

    def metrics(self) -> dict[str, Any]:
        return dict(self._figures)

    def _fixed_goals(self, view: View, trips: Trips) -> tuple[Trips, Guide]:
        """Those who cannot get to their goals have none for now."""
        stalled = self._stalled_for > _SHORT_STALL
        targets = np.where(stalled, np.int32(NONE), trips.targets)
        guide = self._hops.toward(view.distances, view.floor, trips.places, targets, trips.lacks)
        targets[guide.rows == NO_ROW] = NONE
        return trips._replace(targets=targets, stalled=stalled), guide

    def _new_plan(self, view: View, trips: Trips, guide: Guide) -> WholePlan | None:
        since = view.step - self._planned_at
        if since < self._pause or self._problem + trips.lacks.tobytes() == self._unsolvable:
            return None
        self._planned_at = view.step
        share = min(1, since / _STEPS_FOR_FULL_EFFORT)
        effort = share * self.effort
        key = self._key_for(view)
        agents = len(trips.places)
        trips = trips._replace(order=_furthest_first(trips, guide))
        search_effort = share * np.clip(self.effort, 1, _MOST_SEARCH_EFFORT)
        attempts = int(search_effort * min(_SEARCH_MOVES / agents, _MOST_ATTEMPTS))
        further = int(effort * _FURTHER_MOVES / agents)
        found = find_plan(view.floor, trips, guide, self._crowd, key, attempts, further)
        if found.paths is None:
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
            self._note_failure(view, trips, found.is_unsolvable)
            return None
        budget = int(effort * min(_EXPANSIONS_PER_AGENT * agents, _MOST_EXPANSIONS))
        patience = int(self.effort * (_GROUPS_WITHOUT_GAIN + _GROUPS_PER_AGENT * agents))
        paths, expansions = refine(view.floor, trips, guide, found.paths, key, budget, patience)
        self._pause = _PAUSE_STEPS
        self._figures["whole_plans"] += 1
        self._figures["expansions"] += expansions
        if (trips.targets != NONE).all():  # a door has opened since
            self._figures["unsolvable"] = False
        return WholePlan(view.floor, trips, paths)

    def _note_failure(self, view: View, trips: Trips, is_proved: bool) -> None:
        """What a fault has made impossible may become possible again, so only the first search speaks."""
        if is_proved:
            self._unsolvable = self._problem + trips.lacks.tobytes()
        if view.step > 0 or (trips.targets == NONE).any():
            return
        self._figures["unsolvable"] = is_proved
        self.setting.notices.append(
            "this problem is unsolvable as it stands at the start: LaCAM tried all that the agents can do."
            if is_proved
            else "LaCAM found no plan within its budget, so PIBT takes over. Raise `method.effort`."
        )


def _furthest_first(trips: Trips, guide: Guide) -> Ints:
    distances = [
        0 if row == NO_ROW else int(guide.to_go[row, place])
        for row, place in zip(guide.rows, trips.places, strict=True)
    ]
    return np.argsort(np.negative(distances), kind="stable")
