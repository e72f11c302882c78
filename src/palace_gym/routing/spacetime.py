"""A* over (node, step) for one agent, around the reservations of the others."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, inlined, inner, row_type
from palace_gym.ordering import heap_drop_least, heap_push
from palace_gym.palace.floor import Floor
from palace_gym.routing.crowd import NOBODY
from palace_gym.routing.reservations import Reservations, rival
from palace_gym.routing.trips import Trips, may_take
from palace_gym.search.guides import NO_ROW, Guide

MAX_HORIZON = 127
QUARTERS = 4  # costs are counted in quarters of a step
FIRM = 1 << 24  # an agent of this firmness or more cannot be displaced

_INDEX_BITS = 16
MAX_VISITS = 1 << _INDEX_BITS
_VISIT = row_type(node=np.int32, t=np.int16, arrived=np.int8, closed=np.bool_, cost=np.int32, parent=np.int32)


class Search(NamedTuple):
    visits: Table
    visit_at: Ints  # [node, t, arrived]: the visit, if that visit agrees; so it needs no clearing
    heap: Ints
    tolls: Ints  # [node]: the price of disturbing whoever stands still there
    unplanned: Ints  # [node]: occupants that have no path yet
    firmness: Ints  # [agent]: its rank from the bottom, plus FIRM once it may not be displaced
    expansions: Ints  # in all, and the most in one search


def new_search(nodes: int, agents: int, horizon: int, budget: int) -> Search:
    return Search(
        np.zeros(budget, _VISIT),
        np.zeros((nodes, horizon + 1, 2), np.uint16),
        np.zeros(2 * budget, np.int64),
        np.zeros(nodes, np.int32),
        np.zeros(nodes, np.int32),
        np.zeros(agents, np.int64),
        np.zeros(2, np.int64),
    )


@inner
def find_path(
    floor: Floor,
    trips: Trips,
    guide: Guide,
    table: Reservations,
    search: Search,
    agent: int,
    now: int,
    lookahead: int,
    may_displace: bool,
    lot: int,
) -> bool:
    """Write the agent's path from `now` to the window's end, if there is one.

    Past the window time stands still, and the search goes on over tolls alone until the target is
    `lookahead` steps nearer. Otherwise waiting would always look cheaper than a long way round.
    """
    horizon, row, target = table.paths.shape[1] - 1, guide.rows[agent], trips.targets[agent]
    step_cost, start = QUARTERS * guide.unit, trips.places[agent]
    sets_out = min(now + max(int(trips.pinned[agent]), int(trips.busy[agent])), horizon)
    far_enough = max(0, _to_go(guide, row, start, 0) - lookahead * step_cost)
    count, size = _visit(search, 0, 0, start, now, int(row == NO_ROW), 0, 0, NOBODY)
    best, best_left, expansions = NOBODY, 0, 0
    while size > 0 and count + floor.ports < len(search.visits) and size + floor.ports < len(search.heap):
        current = search.heap[0] & (MAX_VISITS - 1)
        size = heap_drop_least(search.heap, size)
        visit = search.visits[current]
        if visit.closed:
            continue
        visit.closed = True
        place, t = int(visit.node), int(visit.t)
        if t == horizon:
            left = _to_go(guide, row, place, visit.arrived)
            if best == NOBODY or left < best_left:
                best, best_left = current, left
            if left <= far_enough or lookahead == 0:
                break
        expansions += 1
        first = floor.first[place]
        degree = 0 if t < sets_out else floor.first[place + 1] - first
        turn = ((lot + place) * 40503 >> 8) % max(degree, 1)  # ties fall differently at every node
        for i in range(0 if t == horizon else -1, degree):
            node, cost = place, step_cost
            if i >= 0:
                edge = first + (i + turn if i + turn < degree else i + turn - degree)
                if not may_take(floor, guide, row, edge, trips.lacks[agent]):
                    continue
                node, cost = floor.head[edge], QUARTERS * int(guide.costs[edge])
            if visit.arrived:  # it only has to keep out of the way
                cost = 0 if i < 0 else guide.unit
            elif i < 0 and node == target and trips.rests[agent]:
                cost = 0
            if i >= 0 and node != target:
                cost += search.tolls[node] * guide.unit
            if t < horizon:
                other = rival(floor, table, search.firmness, place, node, t)
                if other != NOBODY:
                    if not may_displace or search.firmness[other] >= FIRM:
                        continue
                    cost += step_cost * _price_of_displacing(search.firmness[other], len(search.firmness))
                if t == now and i >= 0 and search.unplanned[node] >= floor.capacity[node]:
                    cost += guide.unit
            is_done = node == target and not trips.rests[agent] and (i < 0 or not trips.dwells[agent])
            arrived = int(visit.arrived or is_done)
            left = _to_go(guide, row, node, arrived)
            count, size = _visit(
                search, count, size, node, min(t + 1, horizon), arrived, visit.cost + cost, left, current
            )
    search.expansions[0] += expansions
    search.expansions[1] = max(search.expansions[1], expansions)
    found = best != NOBODY
    while best != NOBODY:  # of the visits past the window, the earliest is written last
        table.paths[agent, search.visits[best].t] = search.visits[best].node
        best = search.visits[best].parent
    return found


@inlined
def _price_of_displacing(firmness: int, agents: int) -> int:
    """In steps. It is steep for the most urgent few: their headway is what keeps anyone from starving."""
    return 2 + 8 * firmness // agents + 400 // (1 + agents - firmness)


@inlined
def _to_go(guide: Guide, row: int, node: int, arrived: int) -> int:
    return 0 if arrived or row == NO_ROW else QUARTERS * int(guide.to_go[row, node])


@inlined
def _visit(
    search: Search, count: int, size: int, node: int, t: int, arrived: int, cost: int, left: int, parent: int
) -> tuple[int, int]:
    """Open a visit unless a cheaper one is known. Returns the number of visits and the heap's size."""
    number = int(search.visit_at[node, t, arrived])
    visit = search.visits[min(number, count)]
    if number >= count or visit.node != node or visit.t != t or visit.arrived != arrived:
        number, visit = count, search.visits[count]
        search.visit_at[node, t, arrived] = number
        visit.node, visit.t, visit.arrived, visit.closed = node, t, arrived, False
        count += 1
    elif visit.closed or visit.cost <= cost:
        return count, size
    visit.cost, visit.parent = cost, parent
    # Cheapest first; then nearest the target, then furthest in time.
    key = (min(int(cost) + left, (1 << 24) - 1) << 16 | left // QUARTERS) << 7 | MAX_HORIZON - t
    return count, heap_push(search.heap, size, key << _INDEX_BITS | number)
