"""The look-ahead router as a stage of a kernel. The algorithm is in `palace_gym.routing.lookahead`."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from palace_gym.compiled import Ints
from palace_gym.methods.contract import Setting
from palace_gym.methods.kernel.guidance import UNIT, Guidance
from palace_gym.methods.kernel.routers import Router
from palace_gym.routing.lookahead.facings import Compass, compass_of
from palace_gym.routing.lookahead.planner import Planner
from palace_gym.routing.lookahead.pose_tables import MOST_COST, Prices, new_pose_tables, update_pose_tables
from palace_gym.routing.lookahead.tuning import Tuning, tuning_for
from palace_gym.routing.trips import Trips
from palace_gym.search.guides import Guide
from palace_gym.search.rows import Rows
from palace_gym.search.trails import INTENT_KEPT, trail_costs
from palace_gym.world.view import View

_REPRICE_EVERY = 5  # steps


@dataclass
class Lookahead(Router):
    """Each agent holds a path a few steps long. Local search improves them, longer with more `effort`."""

    effort: Annotated[float, Field(ge=0, le=1_000)] = 1.0
    has_traffic_control = True
    is_collision_free = True

    def reset(self, setting: Setting) -> None:
        floor, compass = setting.rules.floor, compass_of(setting.rules)
        crowding = setting.agents / int(floor.capacity.sum())
        tuning = tuning_for(crowding, compass.headings > 1, self.effort)
        self._planner = Planner(floor, compass, setting.agents, tuning)
        self._guidance: Guidance | _PoseGuidance
        if compass.headings > 1:
            self._guidance = _PoseGuidance(setting, compass, tuning)
            self.turns = self._planner.turns
        else:
            self._guidance = Guidance(setting, "trails", "semantic", tuning.refresh, tuning.trails, "default")
        self._key = setting.new_key()

    def route(self, view: View, trips: Trips) -> Ints:
        return self._planner.plan(view, trips, self._guidance.toward(view, trips), self._key ^ view.step)


class _PoseGuidance:
    """The `trails` guide over nodes and headings."""

    def __init__(self, setting: Setting, compass: Compass, tuning: Tuning) -> None:
        floor = setting.rules.floor
        self._tuning = tuning
        self._tables = new_pose_tables(floor, setting.agents)
        self._prices = Prices(np.ones(len(floor.head), np.uint16), int(UNIT * tuning.turn), compass.of_edge)
        self._priced_at = -_REPRICE_EVERY

    def toward(self, view: View, trips: Trips) -> Guide:
        tables, tuning = self._tables, self._tuning
        if view.step - self._priced_at >= _REPRICE_EVERY:
            tables.intent[:] *= INTENT_KEPT ** (view.step - self._priced_at)
            self._priced_at = view.step
            steps = trail_costs(view.floor, view.pheromones, view.step, tables.intent, tuning.trails)
            self._prices.edges[:] = np.minimum(steps * UNIT + 0.5, MOST_COST)
        rows = np.empty_like(trips.places)
        update_pose_tables(view.floor, trips, self._prices, view.step, tuning.refresh, tables, rows)
        return Guide(Rows(tables.to_go), rows, self._prices.edges, UNIT)
