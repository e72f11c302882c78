"""The reservation table: who will be on each node at each step of the window.

Edges need no table of their own: an agent takes the edge from u to v at t if it has u at t and v
at t + 1. The few on a small node are chained and read one by one. A large room keeps its occupants,
and those who take each of its exits, in heaps by firmness, so that no question reads them all.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, Table, inlined, inner, row_type
from palace_gym.ordering import HEAP_LINK, linked_push, linked_remove
from palace_gym.palace.floor import NO_EDGE, Floor, edge_between
from palace_gym.routing.crowd import NOBODY

LONGEST_CHAIN = 8  # a node that holds more is a large room
_STAYING, _LEAVING = range(2)
_HEAP = row_type(top=np.int32, members=np.int32)


class Reservations(NamedTuple):
    paths: Ints  # [agent, t]
    booked: Flags  # [agent]: its path is in the table
    first: Ints  # [node, t]: an agent on a small node; the others are chained from it
    others: Ints  # [agent, t]
    rows: Ints  # [node]: a large room's row of `heaps`; the rows of its exits follow
    heaps: Table  # [row, t]: on top is a room's least firm occupant, or the firmest who takes an exit
    links: Table  # [_STAYING or _LEAVING, t, agent]


def new_reservations(floor: Floor, agents: int, horizon: int) -> Reservations:
    widths = (1 + np.diff(floor.first)) * (floor.capacity > LONGEST_CHAIN)
    heaps = np.zeros((widths.sum(), horizon + 1), _HEAP)
    heaps["top"] = NOBODY
    return Reservations(
        np.zeros((agents, horizon + 1), np.int32),
        np.zeros(agents, np.bool_),
        np.full((len(widths), horizon + 1), NOBODY, np.int32),
        np.zeros((agents, horizon + 1), np.int32),
        (np.cumsum(widths) - widths).astype(np.int32),
        heaps,
        np.zeros((2, horizon + 1, agents if len(heaps) else 0), HEAP_LINK),
    )


@inlined
def book(floor: Floor, table: Reservations, firmness: Ints, agent: int) -> None:
    for t in range(table.paths.shape[1]):
        node = table.paths[agent, t]
        if floor.capacity[node] <= LONGEST_CHAIN:
            table.others[agent, t], table.first[node, t] = table.first[node, t], agent
            continue
        _join(table.heaps[table.rows[node], t], table.links[_STAYING, t], agent, firmness[agent])
        row = _exit_taken(floor, table, agent, t)
        if row != NO_EDGE:
            _join(table.heaps[row, t], table.links[_LEAVING, t], agent, -firmness[agent])
    table.booked[agent] = True


@inlined
def cancel(floor: Floor, table: Reservations, agent: int) -> None:
    if not table.booked[agent]:
        return
    for t in range(table.paths.shape[1]):
        node = table.paths[agent, t]
        if floor.capacity[node] <= LONGEST_CHAIN:
            _unchain(table, agent, node, t)
            continue
        _leave(table.heaps[table.rows[node], t], table.links[_STAYING, t], agent)
        row = _exit_taken(floor, table, agent, t)
        if row != NO_EDGE:
            _leave(table.heaps[row, t], table.links[_LEAVING, t], agent)
    table.booked[agent] = False


@inner
def cancel_all(floor: Floor, table: Reservations) -> None:
    for agent in range(len(table.paths)):
        for t in range(table.paths.shape[1]):
            node = table.paths[agent, t]
            if floor.capacity[node] <= LONGEST_CHAIN:
                table.first[node, t] = NOBODY
                continue
            occupants = table.heaps[table.rows[node], t]
            occupants.top, occupants.members = NOBODY, 0
            row = _exit_taken(floor, table, agent, t)
            if row != NO_EDGE:
                table.heaps[row, t].top, table.heaps[row, t].members = NOBODY, 0
        table.booked[agent] = False


@inlined
def rival(floor: Floor, table: Reservations, firmness: Ints, place: int, node: int, t: int) -> int:
    """Who is in the way of going from `place` at t to `node` at t + 1, or NOBODY.

    That is the firmest of those who come the other way and, in a full node, its least firm occupant.
    """
    capacity = floor.capacity[node]
    if capacity > LONGEST_CHAIN:
        occupants = table.heaps[table.rows[node], t + 1]
        found = int(occupants.top) if occupants.members >= capacity else NOBODY
        row = _exit_row(floor, table, node, place)
        return found if row == NO_EDGE else _firmer(firmness, found, table.heaps[row, t].top)
    count, found = 0, NOBODY
    agent = table.first[node, t + 1]
    while agent != NOBODY:
        count += 1
        if found == NOBODY or firmness[agent] < firmness[found]:
            found = agent
        agent = table.others[agent, t + 1]
    if count < capacity:
        found = NOBODY
    agent = table.first[node, t] if node != place else NOBODY
    while agent != NOBODY:
        if table.paths[agent, t + 1] == place:
            found = _firmer(firmness, found, agent)
        agent = table.others[agent, t]
    return found


@inlined
def _firmer(firmness: Ints, one: int, other: int) -> int:
    return int(other if other != NOBODY and (one == NOBODY or firmness[other] > firmness[one]) else one)


@inlined
def _unchain(table: Reservations, agent: int, node: int, t: int) -> None:
    before = table.first[node, t]
    if before == agent:
        table.first[node, t] = table.others[agent, t]
    else:
        while table.others[before, t] != agent:
            before = table.others[before, t]
        table.others[before, t] = table.others[agent, t]


@inlined
def _exit_row(floor: Floor, table: Reservations, room: int, node: int) -> int:
    """The row of `heaps` for going from a large room to a node, or NO_EDGE."""
    edge = NO_EDGE if node == room else edge_between(floor, room, node)
    return NO_EDGE if edge == NO_EDGE else int(table.rows[room] + 1 + edge - floor.first[room])


@inlined
def _exit_taken(floor: Floor, table: Reservations, agent: int, t: int) -> int:
    after = min(t + 1, table.paths.shape[1] - 1)
    return _exit_row(floor, table, table.paths[agent, t], table.paths[agent, after])


@inner
def _join(heap: Table, links: Table, agent: int, key: int) -> None:
    heap["top"] = linked_push(links, int(heap["top"]), agent, key)
    heap["members"] += 1


@inner
def _leave(heap: Table, links: Table, agent: int) -> None:
    heap["top"] = linked_remove(links, int(heap["top"]), agent)
    heap["members"] -= 1
