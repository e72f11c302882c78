"""One weighted cost-to-go for all agents, for fleets too large to have a table each.

It is the cache of distances on a floor whose edges cost what the guide says, so hub labels answer for it.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from palace_gym.compiled import Ints, Words
from palace_gym.errors import InputError
from palace_gym.palace.floor import Floor
from palace_gym.search.distances import new_distances
from palace_gym.search.guides import Guide, Hops

_ROWS_BEFORE_LABELS = 8  # few, since prices change before most rows would be used twice
_MOST_COST = 24_000  # of the way across the floor, since labels must stay under 2**15


def steps_between_prices(refresh: int) -> int:
    """All agents get new prices at once, and would swing from way to way if those came as seldom."""
    return max(1, refresh // 5)


class SharedGuide:
    def __init__(self, floor: Floor, agents: int) -> None:
        self._distances = new_distances(len(floor.capacity), agents, floor=floor)
        self._hops = Hops(floor)
        self.costs: Words = floor.cost  # [edge]: what the guide was worked out on, in its own unit
        self._unit = 1

    def reprice(self, floor: Floor, costs: Words, unit: int) -> None:
        """A step on an empty floor costs `unit`. Where ways are long, the guide's own unit is smaller."""
        self.costs = costs
        self._unit = unit
        self._coarsen(int(np.clip(unit * _MOST_COST / _cost_across(floor, costs), 1, unit)))

    def toward(self, floor: Floor, places: Ints, targets: Ints, lacks: Ints) -> Guide:
        while True:
            priced = floor.timed(self.costs.astype(np.int32))
            try:
                guide = self._hops.toward(self._distances, priced, places, targets, lacks)
            except InputError:  # doors or closures have made some way too long to count in this unit
                if (self.costs <= floor.cost).all():
                    raise
                self._coarsen(self._unit // 2)
            else:
                step_costs = np.minimum(floor.cost.astype(np.int64) * self._unit, _MOST_COST)
                return guide._replace(costs=step_costs.astype(np.uint16), unit=self._unit)

    def _coarsen(self, unit: int) -> None:
        share = unit / self._unit if unit else 0.5
        self.costs = np.maximum(np.rint(self.costs * share), 1).astype(np.uint16)
        self._unit = max(unit, 1)
        self._distances.clear(_ROWS_BEFORE_LABELS)


def _cost_across(floor: Floor, costs: Words) -> float:
    """Of the largest region: from a node to the furthest, and from there to the furthest again."""
    graph = csr_array((costs.astype(float), floor.head, floor.first), shape=(len(floor.capacity),) * 2)
    is_inside = floor.region == np.bincount(floor.region).argmax()
    furthest = is_inside.argmax()
    for _ in range(2):
        ways = np.where(is_inside, dijkstra(graph, indices=furthest), 0)
        furthest = ways.argmax()
    return max(float(ways[furthest]), 1.0)
