"""Which guide each agent follows, and keeping those guides up to date."""

from typing import Literal

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.methods.contract import Setting
from palace_gym.routing.trips import Trips
from palace_gym.search.costs import weights_of
from palace_gym.search.guides import Guide, Hops
from palace_gym.search.rows import Rows
from palace_gym.search.shared import SharedGuide, steps_between_prices
from palace_gym.search.trails import INTENT_KEPT, TrailWeights, semantic_costs, trail_costs
from palace_gym.search.weighted import (
    BY_HOPS,
    MOST_EDGE_COST,
    Presets,
    Tables,
    fits_budget,
    new_tables,
    update_tables,
)
from palace_gym.world.view import View

GuideName = Literal["hops", "trails", "semantic"]

UNIT = 16  # the cost of a step on an empty floor
_PRESETS = {"hops": BY_HOPS, "trails": 0, "semantic": 1}
_REPRICE_EVERY = 5  # steps


class Guidance:
    def __init__(
        self,
        setting: Setting,
        usual: GuideName,
        for_inquiries: GuideName,
        refresh: int,
        trails: TrailWeights,
        context: str,
    ):
        floor = setting.rules.floor
        self._usual, self._refresh = _PRESETS[usual], refresh
        self._for_inquiries = self._usual if setting.meanings is None else _PRESETS[for_inquiries]
        self.trails = trails  # a router may change them as it goes
        self._context = weights_of(context)
        self._hops = Hops(floor)
        self._step_costs = np.minimum(floor.cost.astype(np.int64) * UNIT, MOST_EDGE_COST).astype(np.uint16)
        meanings = np.zeros((len(floor.capacity), 0)) if setting.meanings is None else setting.meanings
        costs = np.ones((2, 2, len(floor.head)), np.uint16)
        self._presets = Presets(costs[0], costs[1], np.zeros(2), np.array(meanings, np.float32), UNIT)
        self._tables: Tables | None = None
        self._priced_at = -max(_REPRICE_EVERY, refresh)
        self._shared: SharedGuide | None = None
        if not fits_budget(setting.agents, len(floor.capacity)):
            self._share(setting)

    def toward(self, view: View, trips: Trips) -> Guide:
        """Routers rank moves by the cost-to-go alone: it was worked out on older prices than today's."""
        if self._usual == BY_HOPS and (self._for_inquiries == BY_HOPS or not trips.is_inquiry.any()):
            return self._hops.toward(view.distances, view.floor, trips.places, trips.targets, trips.lacks)
        if self._shared:
            if view.step - self._priced_at >= steps_between_prices(self._refresh):
                self._reprice(view, np.zeros(len(view.floor.capacity), np.float32))
                self._shared.reprice(view.floor, self._presets.costs[self._usual], UNIT)
            return self._shared.toward(view.floor, trips.places, trips.targets, trips.lacks)
        tables = self._tables = self._tables or new_tables(view.floor, len(trips.places))
        if view.step - self._priced_at >= _REPRICE_EVERY:
            self._reprice(view, tables.intent)
        followed = np.where(trips.is_inquiry, self._for_inquiries, self._usual)
        rows = np.empty_like(trips.places)
        update_tables(
            view.floor,
            view.distances,
            trips.places,
            trips.targets,
            trips.lacks,
            followed,
            self._presets,
            view.step,
            self._refresh,
            tables,
            rows,
        )
        return Guide(Rows(tables.to_go), rows, self._step_costs, UNIT)

    def _share(self, setting: Setting) -> None:
        """One guide for all, so it cannot price an edge by what an agent is looking for."""
        if setting.meanings is not None and _PRESETS["semantic"] in (self._usual, self._for_inquiries):
            setting.notices.append(
                "the fleet is too large for a guide each on this floor, so routes take no account of meaning."
            )
        self._for_inquiries = self._usual
        if self._usual != BY_HOPS:
            self._shared = SharedGuide(setting.rules.floor, setting.agents)

    def _reprice(self, view: View, intent: Floats) -> None:
        intent[:] *= INTENT_KEPT ** (view.step - self._priced_at)
        self._priced_at = view.step
        if _PRESETS["trails"] in (self._usual, self._for_inquiries):
            self._set_costs(
                view,
                "trails",
                trail_costs(view.floor, view.pheromones, view.step, intent, self.trails),
            )
        if _PRESETS["semantic"] in (self._usual, self._for_inquiries):
            costs, toll = semantic_costs(view.floor, view.pheromones, view.step, self._context)
            self._set_costs(view, "semantic", costs)
            self._presets.tolls[_PRESETS["semantic"]] = toll * UNIT

    def _set_costs(self, view: View, name: GuideName, steps: Floats) -> None:
        costs = self._presets.costs[_PRESETS[name]]
        costs[:] = np.clip((steps + (view.floor.cost - 1)) * UNIT + 0.5, 1, MOST_EDGE_COST)
        self._presets.costs_in[_PRESETS[name]] = costs[view.floor.edge_in]
