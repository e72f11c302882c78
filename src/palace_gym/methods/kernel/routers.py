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
from palace_gym.routing.pibt import right_of_way
from palace_gym.routing.precedence import rate_nearness
from palace_gym.routing.spacetime import MAX_HORIZON, MAX_VISITS
from palace_gym.routing.traffic.escort.escorts import PATIENCE_STEPS
from palace_gym.routing.trips import Trips, score_moves, score_rankings
from palace_gym.routing.whca import new_window, plan_window
from palace_gym.search.guides import Guide
from palace_gym.search.trails import TrailWeights
from palace_gym.world.view import View

_TRAIL_WEIGHTS = TrailWeights()


class Router(Part):
    # These names are long so that they leave the plain ones to a user's own attributes.
    has_traffic_control = False  # unless `traffic` says otherwise
    is_collision_free = False  # its moves fit together, so traffic control keeps them so
    turns_on_the_spot: Ints | None = None  # [agent]: the one to make if it stays in this step, or WAIT

    @property
    def planned_steps_ahead(self) -> int:
        """How far ahead it plans. Traffic control's plans reach as far."""
        return 1

    @property
    def default_jam_patience(self) -> int:
        """The steps without headway before an agent is escorted, unless `jam_patience` says otherwise."""
        return PATIENCE_STEPS

    def route(self, view: View, trips: Trips) -> ArrayLike:
        """Each agent's next node, or [agent, step] for more, from `trips.places` and `trips.targets`."""
        raise NotImplementedError(f"{type(self).__name__} has no `route(self, view, trips)`")

    def follow_whole_plan(self, view: View, trips: Trips) -> Ints | None:
        """The next nodes, if it has a plan that takes everyone home. Traffic control then leaves them be."""
        return None


@dataclass
class GuidedRouter(Router):
    """A router that follows a guide. Weighted guides are worked out afresh every `refresh` steps."""

    guide: GuideName = "hops"
    inquiry_guide: GuideName = "semantic"
    refresh: Annotated[int, Field(ge=1, le=10**6)] = 50
    trails: TrailWeights = _TRAIL_WEIGHTS
    context: str = "default"
    has_traffic_control = True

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
class PriorityRouter(GuidedRouter):
    """A router whose agents choose one after another, so that their moves fit together.

    With `nearest_first`, agents of one priority choose in order of the moves that they have left.
    """

    nearest_first: bool = False
    is_collision_free = True

    def _ordered(self, view: View, trips: Trips) -> Trips:
        if not self.nearest_first:
            return trips
        keys = np.empty(len(trips.order))
        rate_nearness(view.floor, view.distances, trips, view.agents, view.step, keys)
        return trips._replace(order=trips.order[keys.argsort(kind="stable")])


class Pibt(PriorityRouter):
    """Priority inheritance with backtracking, and the swap rule."""

    rankings: Ints | None = None  # [agent, i]: nodes from the best down, which take the place of the guide

    def reset(self, setting: Setting) -> None:
        super().reset(setting)
        self._crowd = new_crowd(setting.rules.floor, setting.agents)

    def route(self, view: View, trips: Trips) -> Ints:
        trips = self._ordered(view, trips)
        guide = self._guide_for(view, trips)
        score_moves(view.floor, trips, guide, self._scores)
        if self.rankings is not None:
            score_rankings(view.floor, trips, self.rankings, self._scores)
        right_of_way(view.floor, trips, guide, self._scores, self._key_for(view), self._crowd)
        return self._crowd.moves


@dataclass
class Whca(PriorityRouter):
    """Windowed cooperative A*. All plan `horizon` steps afresh every `replan_every`."""

    horizon: Annotated[int, Field(ge=1, le=MAX_HORIZON)] = 15
    replan_every: Annotated[int, Field(ge=1)] = 3
    max_expansions: Annotated[int, Field(ge=1_024, le=MAX_VISITS)] = 8_192

    @property
    def planned_steps_ahead(self) -> int:
        return self.horizon

    def reset(self, setting: Setting) -> None:
        super().reset(setting)
        self._window = new_window(setting.rules.floor, setting.agents, self.horizon, self.max_expansions)
        self._planned_at = -MAX_HORIZON

    def route(self, view: View, trips: Trips) -> Ints:
        trips = self._ordered(view, trips)
        guide = self._guide_for(view, trips)
        now = view.step - self._planned_at
        if now >= min(self.replan_every, (self.horizon + 1) // 2):
            now = 0
        now = plan_window(view.floor, trips, guide, self._key_for(view), now, self._window)
        self._planned_at = view.step - now
        return self._window.table.paths[:, now + 1 :]

    def metrics(self) -> dict[str, Any]:
        total, most = self._window.search.expansions.tolist()
        return {"expansions": total, "expansions_max": most, "reorders": int(self._window.reorders[0])}
