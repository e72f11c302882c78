"""Large neighbourhood search (MAPF-LNS; Li et al., 2021): a few agents at a time plan anew around the rest.

A group is a delayed agent and those in its way. Its new paths stand unless they cost more than the old.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw
from palace_gym.compiled import Ints, inlined, inner, tight_kernel
from palace_gym.palace.floor import Floor, edge_between
from palace_gym.record.codes import NONE
from palace_gym.routing.crowd import NOBODY
from palace_gym.routing.lacam.intervals import MOST_STEPS, Schedule, find_whole_path, new_schedule, set_booked
from palace_gym.routing.reservations import rival
from palace_gym.routing.trips import Trips, may_take
from palace_gym.search.guides import NO_ROW, Guide

_MOST_ENTRIES = 1 << 27  # of nodes by steps, at 6 bytes each
_SMALL_GROUP, _LARGEST_GROUP = 4, 16
_TRIES_PER_SIZE = 16  # small groups gain the most for their time, until they stop gaining
_WALKS = 6


class _Work(NamedTuple):
    costs: Ints  # [agent]: when it comes to rest
    bounds: Ints  # and when it would alone
    group: Ints
    old_paths: Ints  # [member, time]
    old_costs: Ints


def refine(
    floor: Floor, trips: Trips, guide: Guide, paths: Ints, key: int, budget: int, patience: int
) -> tuple[Ints, int]:
    """Paths that cost no more, and the expansions spent. It stops after `patience` groups without a gain."""
    timed = _with_time_for_moves(floor, paths)
    steps = timed.shape[1] + timed.shape[1] // 4 + 4
    if budget <= 0 or steps > MOST_STEPS or steps * len(floor.capacity) > _MOST_ENTRIES:
        return paths, 0
    schedule = new_schedule(floor, timed, steps)
    costs, bounds = np.zeros((2, len(paths)), np.int32)
    group, old_costs = np.zeros((2, _LARGEST_GROUP), np.int32)
    work = _Work(costs, bounds, group, np.zeros((_LARGEST_GROUP, steps), np.int32), old_costs)
    _refine(floor, trips, guide, schedule, work, key, budget, patience)
    paths = schedule.table.paths
    last_move = np.flatnonzero((paths[:, 1:] != paths[:, :-1]).any(axis=0)).max(initial=0)
    return paths[:, : last_move + 2].copy(), int(schedule.expansions[0])


def _with_time_for_moves(floor: Floor, paths: Ints) -> Ints:
    """Where moves take several steps, all wait for the slowest."""
    if floor.longest == 1:
        return paths
    costs = floor.graph().astype(np.int64)
    costs[floor.tail, floor.head] = floor.cost
    slowest = costs[paths[:, :-1].ravel(), paths[:, 1:].ravel()].reshape(len(paths), -1).max(axis=0)
    return np.repeat(paths, np.r_[1, slowest.clip(1)], axis=1)


@tight_kernel
def _refine(
    floor: Floor,
    trips: Trips,
    guide: Guide,
    schedule: Schedule,
    work: _Work,
    key: int,
    budget: int,
    patience: int,
) -> None:
    delay = 0
    for agent in range(len(trips.places)):
        set_booked(floor, schedule, agent, True)
        if guide.rows[agent] != NO_ROW:
            work.costs[agent] = _cost_of(floor, schedule.table.paths[agent])
            work.bounds[agent] = guide.to_go[guide.rows[agent], trips.places[agent]]
            delay += work.costs[agent] - work.bounds[agent]
    groups = gained_at = 0
    while delay > 0 and schedule.expansions[0] < budget and groups < gained_at + patience:
        groups += 1
        lot = draw(key, groups, 0)
        most = min(_SMALL_GROUP + (groups - gained_at) // _TRIES_PER_SIZE, _LARGEST_GROUP)
        size = _choose_group(floor, trips, guide, schedule, work, 2 + lot % (most - 1), lot)
        gain = _replan(floor, trips, guide, schedule, work, size, lot)
        delay -= gain
        gained_at = groups if gain > 0 else gained_at


@inlined
def _cost_of(floor: Floor, path: Ints) -> int:
    for t in range(len(path) - 1, 0, -1):
        if path[t] != path[t - 1]:
            return t + int(floor.cost[edge_between(floor, path[t - 1], path[t])]) - 1
    return 0


@inner
def _choose_group(
    floor: Floor, trips: Trips, guide: Guide, schedule: Schedule, work: _Work, wanted: int, lot: int
) -> int:
    """Write its members in a random order, and count them."""
    costs, bounds = work.costs, work.bounds
    agents = len(costs)
    first, other = draw(lot, 0, 1) % agents, draw(lot, 1, 1) % agents
    first = other if costs[other] - bounds[other] > costs[first] - bounds[first] else first
    while costs[first] == bounds[first]:
        first = (first + 1) % agents
    work.group[0] = first
    size = 1
    for walk in range(_WALKS):
        walker = work.group[draw(lot, walk, 3) % size]
        size = _walk(floor, trips, guide, schedule, work, walker, size, wanted, draw(lot, walk, 4))
    for i in range(size):
        other = i + draw(lot, i, 5) % (size - i)
        work.group[i], work.group[other] = work.group[other], work.group[i]
    return size


@inlined
def _walk(
    floor: Floor,
    trips: Trips,
    guide: Guide,
    schedule: Schedule,
    work: _Work,
    walker: int,
    size: int,
    wanted: int,
    lot: int,
) -> int:
    """Add whom it would meet if it left its path somewhere, went straight to its target and stayed there."""
    row = guide.rows[walker]
    cost = work.costs[walker]
    t = draw(lot, 0, 0) % max(cost, 1)
    place = schedule.table.paths[walker, t]
    while t < cost and size < wanted:
        node = place
        ties = 0
        for edge in range(floor.first[place], floor.first[place + 1]):
            is_nearer = guide.to_go[row, floor.head[edge]] < guide.to_go[row, place]
            if is_nearer and may_take(floor, guide, row, edge, trips.lacks[walker]):
                ties += 1
                node = floor.head[edge] if draw(lot, t, ties) % ties == 0 else node
        other = rival(floor, schedule.table, schedule.firmness, place, node, t)
        is_new = other != NOBODY and guide.rows[other] != NO_ROW
        for member in work.group[:size]:
            is_new &= member != other
        if is_new:
            work.group[size] = other
            size += 1
        place = node
        t += 1
    return size


@inner
def _replan(
    floor: Floor, trips: Trips, guide: Guide, schedule: Schedule, work: _Work, size: int, lot: int
) -> int:
    """One after another. Returns the gain."""
    paths = schedule.table.paths
    spare = 0  # the delay that those still to plan may have between them
    for i, agent in enumerate(work.group[:size]):
        set_booked(floor, schedule, agent, False)
        work.old_costs[i] = work.costs[agent]
        spare += work.costs[agent] - work.bounds[agent]
        for t in range(paths.shape[1]):
            work.old_paths[i, t] = paths[agent, t]
    planned = 0
    for agent in work.group[:size]:
        cost = find_whole_path(floor, trips, guide, schedule, agent, work.bounds[agent] + spare, lot & 0xFFFF)
        if cost == NONE:
            break
        set_booked(floor, schedule, agent, True)
        work.costs[agent] = cost
        spare -= cost - work.bounds[agent]
        planned += 1
    if planned == size:
        return int(spare)
    for agent in work.group[:planned]:
        set_booked(floor, schedule, agent, False)
    for i, agent in enumerate(work.group[:size]):
        work.costs[agent] = work.old_costs[i]
        for t in range(paths.shape[1]):
            paths[agent, t] = work.old_paths[i, t]
        set_booked(floor, schedule, agent, True)
    return 0
