"""Guides: each agent's cost-to-go, which a router follows downhill."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Words, inner, steady, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.search.distances import UNREACHABLE, Distances, row_to
from palace_gym.search.rows import Rows

NO_ROW = -1


class Guide(NamedTuple):
    to_go: Rows  # [row, node]
    rows: Ints  # [agent]; NO_ROW for one with nowhere to go, or no way there
    costs: Words  # [edge]
    unit: int  # the cost of a step on an empty floor


class Hops:
    """The plain guide: a move costs its steps."""

    def __init__(self, floor: Floor) -> None:
        self.costs = floor.cost.copy()

    def toward(self, distances: Distances, floor: Floor, places: Ints, targets: Ints, lacks: Ints) -> Guide:
        rows = np.empty(len(places), np.int32)
        _find_rows(distances, floor, places, targets, lacks, rows)
        return Guide(distances.hops, rows, self.costs, 1)


@steady
@tight_kernel
def _find_rows(
    distances: Distances, floor: Floor, places: Ints, targets: Ints, lacks: Ints, rows: Ints
) -> None:
    find_rows(distances, floor, places, targets, lacks, rows)


@inner
def find_rows(
    distances: Distances, floor: Floor, places: Ints, targets: Ints, lacks: Ints, rows: Ints
) -> None:
    for agent in range(len(places)):
        rows[agent] = NO_ROW if targets[agent] < 0 else row_to(distances, floor, targets[agent], lacks[agent])
    for agent in range(len(places)):  # a loop of its own, so that its cache misses overlap
        if rows[agent] != NO_ROW and distances.hops[rows[agent], places[agent]] == UNREACHABLE:
            rows[agent] = NO_ROW
