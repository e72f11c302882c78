"""One agent's best path through a long window, by Dijkstra's search over nodes and times.

A path's cost is its delay: by how much each step falls short of lowering the guide's value by a step.
Others may be in its way, for a toll.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, Words, inlined, row_type
from palace_gym.ordering import heap_drop_least, heap_push
from palace_gym.palace.floor import edge_between
from palace_gym.routing.lookahead.casts import unsigned, wide
from palace_gym.routing.lookahead.facings import after_crossing, after_waiting
from palace_gym.routing.lookahead.problem import (
    Problem,
    is_arrival,
    may_plan,
    steps_held,
    value_after,
    value_now,
)
from palace_gym.routing.lookahead.window import NOBODY, Window, oncoming
from palace_gym.search.guides import NO_ROW

NO_PATH = -1
_INDEX_BITS, _TIE_BITS, _TIME_BITS = 11, 10, 6
_MOST_VISITS = 1 << _INDEX_BITS

_VISIT = row_type(
    node=np.uint32,
    parent=np.uint32,
    time=np.uint32,
    facings=np.int32,
    value=np.int32,
    delay=np.int32,
    tolls=np.int32,
    displaced=np.int32,  # the last that a toll was paid for
    has_arrived=np.bool_,
)
_MARK = row_type(search=np.int64, facings=np.int32)  # those expanded; the next four bits after arriving


class PathSearch(NamedTuple):
    visits: Table
    heap: Ints
    marks: Table  # [node, time]
    time_weights: Ints  # [time]: what a delay then counts for. A late one may yet be planned away.
    fixed_until: Ints  # [agent]: the time up to which it cannot make way
    number: Ints  # [0]: of the search under way


class PathLimits(NamedTuple):
    toll: int  # for each agent in the way; negative if none may be
    most_delay: int
    lots: int


def new_path_search(window: Window, time_weights: Ints) -> PathSearch:
    return PathSearch(
        np.zeros(_MOST_VISITS, _VISIT),
        np.zeros(_MOST_VISITS, np.int64),
        np.zeros(window.spots.shape, _MARK),
        time_weights,
        np.zeros(len(window.paths), np.int32),
        np.zeros(1, np.int64),
    )


@inlined
def find_path(problem: Problem, window: Window, search: PathSearch, agent: int, limits: PathLimits) -> int:
    """Write the path of an agent that is not booked, and return its delay; or NO_PATH."""
    floor = problem.floor
    visits, heap = search.visits, search.heap
    steps = window.paths.shape[1] - 1
    held = steps_held(problem.trips, agent, steps)
    search.number[0] += 1
    _begin(problem, agent, visits[0])
    heap[0] = 0
    queued, used = 1, 1
    while queued > 0:
        index = unsigned(heap[0] & (_MOST_VISITS - 1))
        queued = heap_drop_least(heap, queued)
        before = visits[index]
        if before.time == steps:
            _trace(visits, index, window.paths[agent])
            return int(before.delay)
        if not _is_new(search, before):
            continue
        first = floor.first[before.node]
        end = first if before.time < held else floor.first[before.node + 1]
        if used + end - first >= _MOST_VISITS:
            break
        for edge in range(first - 1, end):  # the one before its first edge stands for waiting
            node = before.node
            facings = after_waiting(problem.compass, before.facings)
            if edge >= first:
                node = unsigned(floor.head[unsigned(edge)])
                facings = after_crossing(problem.compass, unsigned(edge))
                if not (before.facings & facings and may_plan(problem, agent, edge, before.time + 1)):
                    continue
            after = visits[unsigned(used)]
            _step(problem, search, agent, before, node, facings, after)
            if after.delay <= limits.most_delay and _pay_tolls(window, search, limits.toll, before, after):
                after.parent = index
                queued = heap_push(heap, queued, _key(before, after, steps, limits.lots) | used)
                used += 1
    return NO_PATH


@inlined
def delay_of(problem: Problem, search: PathSearch, agent: int, path: Words) -> int:
    visits = search.visits
    _begin(problem, agent, visits[0])
    for time in range(1, len(path)):
        facings = after_waiting(problem.compass, visits[time - 1].facings)
        if path[time] != path[time - 1]:
            facings = after_crossing(problem.compass, edge_between(problem.floor, path[time - 1], path[time]))
        _step(problem, search, agent, visits[time - 1], path[time], facings, visits[time])
    return int(visits[len(path) - 1].delay)


@inlined
def _begin(problem: Problem, agent: int, visit: Table) -> None:
    visit["node"] = problem.trips.places[agent]
    visit["time"] = visit["delay"] = visit["tolls"] = 0
    visit["facings"] = problem.facings[agent]
    visit["value"] = value_now(problem, agent)
    visit["displaced"] = NOBODY
    visit["has_arrived"] = False


@inlined
def _step(
    problem: Problem, search: PathSearch, agent: int, before: Table, node: int, facings: int, after: Table
) -> None:
    trips = problem.trips
    time = unsigned(before["time"] + 1)
    value = value_after(problem, agent, before, node, facings, node != before["node"])
    is_content = problem.guide.rows[agent] == NO_ROW or (trips.rests[agent] and node == trips.targets[agent])
    shortfall = value - before["value"] + (0 if is_content else problem.guide.unit)
    after["node"] = node
    after["time"] = time
    after["facings"] = facings
    after["value"] = value
    after["delay"] = before["delay"] + max(0, shortfall) * search.time_weights[time]
    after["has_arrived"] = before["has_arrived"] or is_arrival(trips, agent, node)


@inlined
def _is_new(search: PathSearch, visit: Table) -> bool:
    mark = search.marks[visit["node"], visit["time"]]
    facings = visit["facings"] << 4 * int(visit["has_arrived"])
    known = mark.facings if mark.search == search.number[0] else 0
    mark.search = search.number[0]
    mark.facings = known | facings
    return bool(facings & ~known)


@inlined
def _pay_tolls(window: Window, search: PathSearch, toll: int, before: Table, after: Table) -> bool:
    """Says whether the step can be made."""
    after["tolls"] = before["tolls"]
    after["displaced"] = before["displaced"]
    spot = window.spots[after["node"], after["time"]]
    if spot.room <= 0 and not _displace(search, toll, spot.first, after):
        return False
    if after["node"] == before["node"]:
        return True
    other = oncoming(window, unsigned(before["node"]), unsigned(after["node"]), unsigned(after["time"]))
    return other == NOBODY or _displace(search, toll, other, after)


@inlined
def _displace(search: PathSearch, toll: int, other: int, visit: Table) -> bool:
    if other != visit["displaced"]:
        visit["tolls"] += toll
        visit["displaced"] = other
    return toll >= 0 and visit["time"] > search.fixed_until[unsigned(other)]


@inlined
def _key(before: Table, after: Table, steps: int, lots: int) -> int:
    """The cheapest first, then the latest, then the steepest, with a little chance."""
    lot = (lots * (wide(after["node"]) + 1) >> 12) & 7
    tie = min(max(after["value"] - before["value"] + lot + (1 << _TIE_BITS - 1), 0), (1 << _TIE_BITS) - 1)
    key = wide(after["delay"] + after["tolls"]) << _TIME_BITS | steps - wide(after["time"])
    return int((key << _TIE_BITS | tie) << _INDEX_BITS)


@inlined
def _trace(visits: Table, index: int, path: Words) -> None:
    for time in range(len(path) - 1, 0, -1):
        path[time] = visits[index].node
        index = visits[index].parent
