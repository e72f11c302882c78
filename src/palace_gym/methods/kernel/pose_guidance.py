"""The guide of agents that turn."""

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.methods.contract import Setting
from palace_gym.methods.kernel.guidance import UNIT
from palace_gym.routing.lookahead.facings import Compass
from palace_gym.routing.lookahead.pose_tables import MOST_COST, Prices, new_pose_tables, update_pose_tables
from palace_gym.routing.trips import Trips
from palace_gym.search.guides import Guide
from palace_gym.search.poses import SharedPoseGuide
from palace_gym.search.rows import Rows
from palace_gym.search.shared import steps_between_prices
from palace_gym.search.trails import INTENT_KEPT, TrailWeights, trail_costs
from palace_gym.search.weighted import fits_budget
from palace_gym.world.view import View

_REPRICE_EVERY = 5  # steps


class PoseGuidance:
    """The `trails` guide over nodes and headings: a table for each agent or, past the budget, one for all."""

    def __init__(self, setting: Setting, compass: Compass, refresh: int) -> None:
        floor = setting.rules.floor
        self.trails = TrailWeights()
        self._refresh = refresh
        self._prices = Prices(np.ones(len(floor.head), np.uint16), UNIT, compass.of_edge)
        self._priced_at = -max(_REPRICE_EVERY, refresh)
        self._tables = (
            new_pose_tables(floor, setting.agents)
            if fits_budget(setting.agents, 4 * len(floor.capacity))
            else SharedPoseGuide(floor, setting.agents, compass.of_edge)
        )

    def toward(self, view: View, trips: Trips) -> Guide:
        tables, refresh = self._tables, self._refresh
        if isinstance(tables, SharedPoseGuide):
            if view.step - self._priced_at >= steps_between_prices(refresh):
                self._reprice(view, np.zeros(len(view.floor.capacity), np.float32))
                tables.reprice(self._prices.edges, self._prices.turn, UNIT)
            return tables.toward(view.floor, trips.places, trips.targets, trips.lacks)
        if view.step - self._priced_at >= _REPRICE_EVERY:
            self._reprice(view, tables.intent)
        rows = np.empty_like(trips.places)
        update_pose_tables(view.floor, trips, self._prices, view.step, refresh, tables, rows)
        return Guide(Rows(tables.to_go), rows, self._prices.edges, UNIT)

    def _reprice(self, view: View, intent: Floats) -> None:
        intent[:] *= INTENT_KEPT ** (view.step - self._priced_at)
        self._priced_at = view.step
        steps = trail_costs(view.floor, view.pheromones, view.step, intent, self.trails)
        self._prices.edges[:] = np.minimum(steps * UNIT + 0.5, MOST_COST)
