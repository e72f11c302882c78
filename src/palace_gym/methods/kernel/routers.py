"""Routers as stages of a kernel. The algorithms are in `palace_gym.routing`."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from palace_gym.compiled import Ints
from palace_gym.methods.contract import Part, Setting
from palace_gym.methods.kernel.guidance import Guidance, GuideName
from palace_gym.record import codes
from palace_gym.routing.crowd import new_crowd
from palace_gym.routing.direct import WALKER, walk
from palace_gym.routing.evictions import make_room, new_evictions
from palace_gym.routing.jams import track_headway
from palace_gym.routing.pibt import right_of_way
from palace_gym.routing.precedence import rate_nearness
from palace_gym.routing.spacetime import MAX_HORIZON, MAX_VISITS
from palace_gym.routing.trips import Trips, score_moves, score_rankings
from palace_gym.routing.turns import hold_back, single_lanes
from palace_gym.routing.whca import new_window, plan_window
from palace_gym.search.guides import Guide
from palace_gym.search.trails import TrailWeights
from palace_gym.world.view import View

_TRAIL_WEIGHTS = TrailWeights()


class Router(Part):
    def route(self, view: View, trips: Trips) -> ArrayLike:
        """Each agent's next node, or [agent, step] for more, from `trips.places` and `trips.targets`."""
        raise NotImplementedError(f"{type(self).__name__} has no `route(self, view, trips)`")


@dataclass
class GuidedRouter(Router):
    """A router that follows a guide. Weighted guides are worked out afresh every `refresh` steps."""

    guide: GuideName = "hops"
    inquiry_guide: GuideName = "semantic"
    refresh: Annotated[int, Field(ge=1, le=10**6)] = 50
    trails: TrailWeights = _TRAIL_WEIGHTS
    context: str = "default"

    def reset(self, setting: Setting) -> None:
        self._guidance = Guidance(
            setting, self.guide, self.inquiry_guide, self.refresh, self.trails, self.context
        )
        self._key = setting.new_key()
        self._scores = np.zeros((setting.agents, setting.rules.floor.ports + 1), np.int32)

    def _guide_for(self, view: View, trips: Trips) -> Guide:
        return self._guidance.toward(view, trips)

    def _key_for(self, view: View) -> int:
        return self._key ^ view.step


class Direct(GuidedRouter):
    """One's own shortest path, with a seeded sidestep after a hold."""

    def reset(self, setting: Setting) -> None:
        super().reset(setting)
        self._walkers = np.zeros(setting.agents, WALKER)
        self._jams = np.zeros(len(setting.palace), np.bool_)

    def route(self, view: View, trips: Trips) -> Ints:
        score_moves(view.floor, trips, self._guide_for(view, trips), self._scores)
        held = (view.agents["held"] == codes.CAPACITY) | (view.agents["held"] == codes.SWAP)
        moves = np.empty_like(trips.places)
        walk(view.floor, trips, self._scores, held, self._key_for(view), self._walkers, self._jams, moves)
        return moves


@dataclass
class Pibt(GuidedRouter):
    """Priority inheritance with backtracking, and the swap rule.

    With `nearest_first`, agents of one priority choose in order of the moves that they have left.
    """

    nearest_first: bool = False

    def reset(self, setting: Setting) -> None:
        super().reset(setting)
        self._crowd = new_crowd(setting.rules.floor, setting.agents)
        self._lanes = single_lanes(setting.palace, setting.agents)
        self._evictions = new_evictions(setting.agents)

    def route(self, view: View, trips: Trips) -> Ints:
        return self._settle(view, self._in_turns(view, self._ordered(view, trips)), None)

    def settle(self, view: View, trips: Trips, ranked: Ints | None) -> Ints:
        """Moves that fit together, by the guide or by each agent's own ranking of nodes."""
        return self._settle(view, self._ordered(view, trips), ranked)

    def _settle(self, view: View, trips: Trips, ranked: Ints | None) -> Ints:
        guide = self._guide_for(view, trips)
        self._survey(view, trips, guide)
        if ranked is not None:
            score_rankings(view.floor, trips, ranked, self._scores)
        return self._step(view, trips, guide)

    def _in_turns(self, view: View, trips: Trips) -> Trips:
        if self._lanes is None:
            return trips
        targets, first = trips.targets.copy(), np.zeros(len(trips.order), np.bool_)
        hold_back(view.floor, view.distances, trips, self._lanes, targets)
        make_room(view.floor, trips, self._lanes, self._evictions, targets, first)
        return trips._replace(
            targets=targets, order=trips.order[(~first[trips.order]).argsort(kind="stable")]
        )

    def _ordered(self, view: View, trips: Trips) -> Trips:
        if not self.nearest_first:
            return trips
        keys = np.empty(len(trips.order))
        rate_nearness(view.floor, view.distances, trips, view.agents, view.step, keys)
        return trips._replace(order=trips.order[keys.argsort(kind="stable")])

    def _survey(self, view: View, trips: Trips, guide: Guide) -> int:
        score_moves(view.floor, trips, guide, self._scores)
        return track_headway(trips, guide, self._scores, self._crowd)

    def _step(self, view: View, trips: Trips, guide: Guide) -> Ints:
        right_of_way(view.floor, trips, guide, self._scores, self._key_for(view), self._crowd)
        return self._crowd.moves


@dataclass
class Whca(Pibt):
    """Windowed cooperative A*. All plan `horizon` steps afresh every `replan_every`.

    A window cannot see its way out of every jam. When one has lasted for `jam_patience` steps, PIBT
    moves the team for the length of a window; `jam_steps` counts those steps.
    """

    horizon: Annotated[int, Field(ge=1, le=MAX_HORIZON)] = 15
    replan_every: Annotated[int, Field(ge=1)] = 3
    max_expansions: Annotated[int, Field(ge=1_024, le=MAX_VISITS)] = 8_192
    jam_patience: Annotated[int, Field(ge=1)] = 30

    def reset(self, setting: Setting) -> None:
        super().reset(setting)
        self._window = new_window(setting.rules.floor, setting.agents, self.horizon, self.max_expansions)
        self._planned_at, self._jam_ends, self._jam_steps = -MAX_HORIZON, 0, 0

    def route(self, view: View, trips: Trips) -> Ints:
        trips = self._in_turns(view, self._ordered(view, trips))
        guide = self._guide_for(view, trips)
        if min(self._survey(view, trips, guide), view.step - self._jam_ends) >= self.jam_patience:
            self._jam_ends = view.step + self.horizon
        if view.step < self._jam_ends:
            self._jam_steps += 1
            return self._step(view, trips, guide)
        now = view.step - self._planned_at
        if now >= min(self.replan_every, (self.horizon + 1) // 2):
            now = 0
        now = plan_window(view.floor, trips, guide, self._key_for(view), now, self._window)
        self._planned_at = view.step - now
        return self._window.table.paths[:, now + 1 :]

    def metrics(self) -> dict[str, Any]:
        total, most = self._window.search.expansions.tolist()
        reorders = int(self._window.reorders[0])
        return {
            "expansions": total,
            "expansions_max": most,
            "reorders": reorders,
            "jam_steps": self._jam_steps,
        }
