"""One agent's quickest whole path: safe interval path planning (Phillips and Likhachev, 2011).

The windowed search of `spacetime` has a state for every step of a wait, which a whole plan has too many of.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, Words, inlined, inner, row_type
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.routing.crowd import NOBODY
from palace_gym.routing.reservations import Reservations, book, cancel, new_reservations, rival
from palace_gym.routing.trips import Trips, may_take
from palace_gym.search.guides import Guide

MOST_STEPS = 30_000
_MOST_VISITS = 1 << 20
_WORD = 32  # steps, so that a word is a plain integer
_BIT_OF = np.zeros(37, np.int8)  # a power of 2 leaves a remainder of its own
_BIT_OF[[(1 << bit) % 37 for bit in range(_WORD)]] = range(_WORD)

_VISIT = row_type(
    node=np.int32,
    enter=np.int16,
    ready=np.int16,  # when the move that brought it is over
    end=np.int16,  # the first step at which the node is full again
    parent=np.int32,
    next=np.int32,  # in its bucket
)


class Schedule(NamedTuple):
    """Every agent's path, and what a search among them needs."""

    table: Reservations
    firmness: Ints  # [agent]: for `book` and `rival`; all alike, as no booking gives way to another
    full: Words  # [node, word]: a bit for each step; those past the last are set
    soonest: Words  # [node, an interval's end]: 1 more than the least `ready` so far, or 0
    visits: Table
    buckets: Ints
    expansions: Ints  # one number


def new_schedule(floor: Floor, paths: Ints, steps: int) -> Schedule:
    """Of paths that are not booked yet. `steps` counts the start, and may be more than they have."""
    table = new_reservations(floor, len(paths), steps - 1)
    table.paths[:] = paths[:, np.arange(steps).clip(0, paths.shape[1] - 1)]
    full = np.zeros((len(floor.capacity), steps // _WORD + 1), np.uint32)
    full[:, -1] = (1 << _WORD) - (1 << steps % _WORD)
    return Schedule(
        table,
        np.zeros(len(paths), np.int64),
        full,
        np.zeros((len(full), steps + 1), np.uint16),
        np.empty(_MOST_VISITS, _VISIT),
        np.empty(steps, np.int32),
        np.zeros(1, np.int64),
    )


@inner
def set_booked(floor: Floor, schedule: Schedule, agent: int, is_booked: bool) -> None:
    table = schedule.table
    if is_booked:
        book(floor, table, schedule.firmness, agent)
    else:
        cancel(floor, table, agent)
    for t in range(1, table.paths.shape[1]):
        node = table.paths[agent, t]
        bit = 1 << t % _WORD
        is_full = is_booked
        if floor.capacity[node] > 1:
            is_full = rival(floor, table, schedule.firmness, node, node, t - 1) != NOBODY
        schedule.full[node, t // _WORD] = int(schedule.full[node, t // _WORD]) & ~bit | bit * int(is_full)
    schedule.expansions[0] += table.paths.shape[1] // 8  # which takes about as long


@inner
def find_whole_path(
    floor: Floor, trips: Trips, guide: Guide, schedule: Schedule, agent: int, latest: int, lot: int
) -> int:
    """Write the path that comes to rest on its target soonest, and return when. NONE if not by `latest`."""
    visits, buckets, soonest = schedule.visits, schedule.buckets, schedule.soonest
    steps = len(buckets)
    row = guide.rows[agent]
    target = trips.targets[agent]
    latest = min(latest, steps - 1)
    clear_from = _last_full(schedule, target) + 1
    if clear_from > latest:
        return NONE
    buckets[: latest + 1] = NONE
    start = visits[0]
    start.node = trips.places[agent]
    start.enter = start.ready = 0
    start.end = _next(schedule.full, start.node, 1, True)
    start.parent = start.next = NONE
    soonest[start.node, start.end] = 1
    buckets[0] = 0
    count = 1
    bucket = 0
    found = NONE
    while bucket <= latest and count < len(visits) - floor.ports * steps:
        number = buckets[bucket]
        if number == NONE:
            bucket += 1
            continue
        visit = visits[number]
        buckets[bucket] = visit.next
        place = visit.node
        ready, leave_by = int(visit.ready), int(visit.end)
        if soonest[place, leave_by] <= ready:
            continue
        if place == target and leave_by == steps:
            found = number
            break
        schedule.expansions[0] += 1
        first = floor.first[place]
        degree = floor.first[place + 1] - first
        turn = (((lot + place) * 40503 >> 8) & 0xFF) * degree >> 8  # ties fall differently at every node
        for i in range(degree):
            edge = first + (i + turn if i + turn < degree else i + turn - degree)
            if not may_take(floor, guide, row, edge, trips.lacks[agent]):
                continue
            node = floor.head[edge]
            stay = int(floor.cost[edge]) - 1
            left = int(guide.to_go[row, node])
            enter = ready + 1
            last = min(leave_by, latest - left - stay)
            while enter <= last:
                enter = _next(schedule.full, node, enter, False)
                if enter > last:
                    break
                may_swap = enter == leave_by or floor.capacity[place] > 1
                if (
                    may_swap
                    and rival(floor, schedule.table, schedule.firmness, place, node, enter - 1) != NOBODY
                ):
                    enter += 1
                    continue
                end = _next(schedule.full, node, enter, True)
                if enter + stay < end and not 0 < soonest[node, end] <= enter + stay + 1:
                    soonest[node, end] = enter + stay + 1
                    onward = visits[count]
                    onward.node = node
                    onward.enter, onward.ready, onward.end = enter, enter + stay, end
                    onward.parent = number
                    # Ways that would arrive before the target is clear are all as good: the nearest first.
                    key = enter + stay + left if enter + stay + left > clear_from else left
                    onward.next = buckets[key]
                    buckets[key] = count
                    bucket = min(bucket, key)
                    count += 1
                enter = end + 1
    for number in range(count):
        soonest[visits[number].node, visits[number].end] = 0
    return NONE if found == NONE else _write(schedule, agent, found)


@inlined
def _last_full(schedule: Schedule, node: int) -> int:
    """The last step at which a node is full, or NONE."""
    steps = len(schedule.buckets)
    last = NONE
    t = _next(schedule.full, node, 0, True)
    while t < steps:
        last = min(_next(schedule.full, node, t, False), steps) - 1
        t = _next(schedule.full, node, last + 1, True)
    return last


@inlined
def _next(full: Words, node: int, t: int, is_full: bool) -> int:
    """The first step from `t` on at which the node is full, or is not."""
    flip = 0 if is_full else (1 << _WORD) - 1
    word = t >> 5
    bits = (np.int64(full[np.uint32(node), np.uint32(word)]) ^ flip) >> (t & 31) << (t & 31)
    while bits == 0:
        word += 1
        if word == full.shape[1]:
            return 2 * MOST_STEPS
        bits = np.int64(full[np.uint32(node), np.uint32(word)]) ^ flip
    return word * _WORD + int(_BIT_OF[np.uint32(bits & -bits) % np.uint32(37)])


@inlined
def _write(schedule: Schedule, agent: int, last: int) -> int:
    path = schedule.table.paths[agent]
    number = last
    until = len(path)
    while number != NONE:
        visit = schedule.visits[number]
        path[visit.enter : until] = visit.node
        until = visit.enter
        number = visit.parent
    return int(schedule.visits[last].ready)
