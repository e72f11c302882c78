"""Windowed hierarchical cooperative A* (Silver, 2005), made to always return a conflict-free plan.

Agents plan in order of urgency, each around the reservations of those before it. One that finds no
path is moved to the front: it takes the path that displaces the fewest, and they plan again. One
that keeps failing stands still, and at worst everyone does; so planning ends, with no conflict.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw
from palace_gym.compiled import Ints, Table, inner, row_type, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.routing.crowd import NOBODY
from palace_gym.routing.reservations import Reservations, book, cancel, cancel_all, new_reservations, rival
from palace_gym.routing.spacetime import FIRM, QUARTERS, Search, find_path, new_search
from palace_gym.routing.trips import Trips
from palace_gym.search.guides import NO_ROW, Guide

_PROMOTIONS = 3  # how often in a step an agent may be moved to the front
_STANDING = 2 * FIRM
_IDLE_TOLL = QUARTERS // 2
_RESTING_TOLL = 12 * QUARTERS  # pushing a finished agent off its goal starts its clock again
_STALLED_TOLL = 40 * QUARTERS
_LOOKAHEAD_WINDOWS = 2

_PLANNED_FOR = row_type(
    target=np.int32,
    lacks=np.int64,
    stalled=np.bool_,
    promotions=np.int8,
    was_resting=np.bool_,
    disturbed=np.int32,
)


class WhcaState(NamedTuple):
    table: Reservations
    search: Search
    planned: Table  # [agent]: what its path was planned for
    pending: Ints
    reorders: Ints  # one number


def new_window(floor: Floor, agents: int, horizon: int, budget: int) -> WhcaState:
    nodes = len(floor.capacity)
    return WhcaState(
        new_reservations(floor, agents, horizon),
        new_search(nodes, agents, horizon, budget),
        np.zeros(agents, _PLANNED_FOR),
        np.zeros(agents + 1, np.int32),
        np.zeros(1, np.int64),
    )


@tight_kernel
def plan_window(floor: Floor, trips: Trips, guide: Guide, key: int, now: int, window: WhcaState) -> int:
    """Bring the paths up to date, `now` steps into their window, and return the new `now`.

    At 0, or if anyone is off their path, all plan afresh; otherwise only those whose trip has changed.
    """
    table, search, order = window.table, window.search, trips.order
    for rank, agent in enumerate(order):
        search.firmness[agent] = len(order) - rank
        window.planned[agent].promotions = 0
        if (
            table.paths[agent, now] != trips.places[agent]
            or trips.stalled[agent] != window.planned[agent].stalled
        ):
            now = 0
    if now == 0:
        cancel_all(floor, table)
        for agent in order:
            search.unplanned[trips.places[agent]] += 1
    lookahead = (
        _set_tolls(floor, trips, guide, search, window.planned) * _LOOKAHEAD_WINDOWS * table.paths.shape[1]
    )
    for agent in order:
        if trips.stalled[agent]:
            search.firmness[agent] = _STANDING
            if now == 0:
                table.paths[agent, :] = trips.places[agent]
                book(floor, table, search.firmness, agent)
    if now > 0 and len(table.heaps) > 0:  # they are in order of last step's firmness
        cancel_all(floor, table)
        for agent in order:
            book(floor, table, search.firmness, agent)
    for agent in order:
        planned, place = window.planned[agent], trips.places[agent]
        is_changed = planned.target != trips.targets[agent] or planned.lacks != trips.lacks[agent]
        is_changed |= trips.pinned[agent] and table.paths[agent, now + 1] != place
        planned.target, planned.lacks, planned.stalled = (
            trips.targets[agent],
            trips.lacks[agent],
            trips.stalled[agent],
        )
        if now == 0:
            search.unplanned[place] -= 1
        if (now == 0 or is_changed) and search.firmness[agent] != _STANDING:
            cancel(floor, table, agent)
            _plan(floor, trips, guide, window, agent, now, lookahead, key)
    for agent in order:
        search.tolls[trips.places[agent]] = 0
    return now


@inner
def _set_tolls(floor: Floor, trips: Trips, guide: Guide, search: Search, planned: Table) -> int:
    """Price the nodes of those who stand still. Returns 1 if some are worth a long way round, else 0."""
    any_dear = 0
    for agent in range(len(trips.places)):
        place, toll = trips.places[agent], 0
        is_resting = trips.rests[agent] and place == trips.targets[agent]
        planned[agent].disturbed += int(planned[agent].was_resting and not is_resting)
        planned[agent].was_resting = is_resting
        if trips.stalled[agent]:
            toll = _STALLED_TOLL
        elif is_resting:  # dearer each time, or two agents would push each other off their goals for ever
            toll = _RESTING_TOLL * (1 + min(planned[agent].disturbed, 20))
        elif guide.rows[agent] == NO_ROW:
            toll = _IDLE_TOLL
        if floor.capacity[place] == 1:
            search.tolls[place] = toll
            any_dear |= int(toll > _IDLE_TOLL)
    return any_dear


@inner
def _plan(
    floor: Floor,
    trips: Trips,
    guide: Guide,
    window: WhcaState,
    agent: int,
    now: int,
    lookahead: int,
    key: int,
) -> None:
    """Book a path for an agent, and then for all whom it displaces."""
    table, search = window.table, window.search
    window.pending[0], waiting = agent, 1
    while waiting > 0:
        waiting -= 1
        agent = window.pending[waiting]
        planned, path = window.planned[agent], table.paths[agent]
        search.firmness[agent] %= FIRM
        lot = draw(key, agent, planned.promotions) & 0xFFFF
        is_found = False
        for may_displace in range(1 + int(planned.promotions < _PROMOTIONS)):
            if find_path(floor, trips, guide, table, search, agent, now, lookahead, may_displace == 1, lot):
                is_found = True
                search.firmness[agent] += FIRM * may_displace
                planned.promotions += may_displace
                window.reorders[0] += may_displace
                break
        if not is_found:
            path[now:] = trips.places[agent]
            search.firmness[agent] = _STANDING
        for t in range(now, len(path) - 1 if search.firmness[agent] >= FIRM else now):
            while True:
                other = rival(floor, table, search.firmness, path[t], path[t + 1], t)
                if other == NOBODY or search.firmness[other] == _STANDING:  # stale news can overfill a node
                    break
                cancel(floor, table, other)
                window.pending[waiting] = other
                waiting += 1
        book(floor, table, search.firmness, agent)
