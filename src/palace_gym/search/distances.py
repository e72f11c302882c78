"""Travel times to a target from everywhere, cached within a memory cap. On a plain floor they are hops.

A table depends only on the floor, the target and what the walker lacks. So the cache is no part of
a run's state: the world and the method share it, and a copy starts empty.
"""

from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, Words, inlined, inner, row_type, tight_kernel
from palace_gym.errors import InputError
from palace_gym.palace.floor import IN_MOVES, OVERLAY_BITS, STAMP, Floor, may_cross, overlay_of

UNREACHABLE = 0xFFFF
CACHE_BYTES = 2**30
_TABLES_PER_NODE = 8  # enough for every target under several kinds of access

_ENTRY = row_type(target=np.int32, next=np.int32, key=np.int64, used=np.int64)
_TICK, _FILLED = range(2)
_TOO_LONG = "The floor has a route of over 65,000 steps. Use a coarser floor."


class Distances(NamedTuple):
    hops: Words  # [row, node]
    entries: Table  # what each row holds, chained by target
    first_row: Ints  # [target]
    counters: Ints
    queue: Words

    def __reduce__(self) -> tuple[Any, ...]:
        return _empty, self.hops.shape


def new_distances(nodes: int, agents: int, cache_bytes: int = CACHE_BYTES) -> Distances:
    """However low the cap, there is a row for every agent: a router needs them all at once."""
    return _empty(max(agents + 2, min(cache_bytes // (2 * nodes), _TABLES_PER_NODE * nodes)), nodes)


def _empty(rows: int, nodes: int) -> Distances:
    return Distances(
        np.empty((rows, nodes), np.uint16),
        np.zeros(rows, _ENTRY),
        np.full(nodes, -1, np.int32),
        np.zeros(2, np.int64),
        np.zeros(2 * nodes + 1, np.uint32),
    )


@inlined
def row_to(distances: Distances, floor: Floor, target: int, lacks: int) -> int:
    """The row of `distances.hops` for this target. The least recently used row makes way."""
    lacks &= floor.all_bars | (IN_MOVES if floor.longest > 1 else 0)
    key = lacks
    if lacks & OVERLAY_BITS:  # versions belong to a run, and the cache outlasts it
        key = lacks & ~OVERLAY_BITS ^ floor.overlays[overlay_of(lacks), STAMP]
    row = distances.first_row[target]
    while row >= 0 and distances.entries[row].key != key:
        row = distances.entries[row].next
    if row < 0:
        row = _add_row(distances, floor, target, lacks, key)
    distances.counters[_TICK] += 1
    distances.entries[row].used = distances.counters[_TICK]
    return int(row)


@inlined
def hops_between(distances: Distances, floor: Floor, start: int, target: int, lacks: int) -> int:
    return int(distances.hops[row_to(distances, floor, target, lacks), start])


@tight_kernel
def find_row(distances: Distances, floor: Floor, target: int, lacks: int) -> int:
    """`row_to`, for Python."""
    return row_to(distances, floor, target, lacks)


@inner
def _add_row(distances: Distances, floor: Floor, target: int, lacks: int, key: int) -> int:
    row = int(distances.counters[_FILLED])
    if row < len(distances.entries):
        distances.counters[_FILLED] += 1
    else:
        row = _evict(distances.entries, distances.first_row)
    if floor.longest == 1 or lacks & IN_MOVES:
        _search_back(floor, target, lacks & ~IN_MOVES, distances.hops[row], distances.queue)
    else:
        _relax_back(floor, target, lacks, distances.hops[row], distances.queue)
    entry = distances.entries[row]
    entry.target, entry.key, entry.next = target, key, distances.first_row[target]
    distances.first_row[target] = row
    return row


@inner
def _evict(entries: Table, first_row: Ints) -> int:
    oldest = 0
    for row in range(len(entries)):
        if entries[row].used < entries[oldest].used:
            oldest = row
    before = first_row[entries[oldest].target]
    if before == oldest:
        first_row[entries[oldest].target] = entries[oldest].next
    else:
        while entries[before].next != oldest:
            before = entries[before].next
        entries[before].next = entries[oldest].next
    return oldest


@inner
def _search_back(floor: Floor, target: int, lacks: int, hops: Words, queue: Words) -> None:
    """Breadth first, against the edges. Unsigned indices spare Numba its test for negative ones."""
    hops[:] = UNREACHABLE
    hops[target], queue[0] = 0, target
    one = np.uint32(1)
    done, size = np.uint64(0), np.uint64(1)
    while done < size:
        node = queue[done]
        done += one
        further = hops[node] + one
        if further == UNREACHABLE:
            raise InputError(_TOO_LONG)
        for way in range(np.uint32(floor.first_in[node]), np.uint32(floor.first_in[node + one])):
            tail = np.uint32(floor.tail_in[way])
            if hops[tail] == UNREACHABLE and (lacks == 0 or may_cross(floor, floor.edge_in[way], lacks)):
                hops[tail], queue[size] = further, tail
                size += one


@inner
def _relax_back(floor: Floor, target: int, lacks: int, steps: Words, scratch: Words) -> None:
    """Bellman and Ford's search with a queue. Costs are small and alike, so few nodes come up twice."""
    size = len(steps) + 1
    ring, is_queued = scratch[:size], scratch[size:]
    steps[:] = UNREACHABLE
    steps[target], ring[0] = 0, target
    first, end = 0, 1
    while first != end:
        node = int(ring[first])
        first = (first + 1) % size
        is_queued[node] = 0
        for way in range(floor.first_in[node], floor.first_in[node + 1]):
            tail, edge = floor.tail_in[way], floor.edge_in[way]
            further = int(steps[node]) + int(floor.cost[edge])
            if further >= UNREACHABLE and steps[tail] == UNREACHABLE:
                raise InputError(_TOO_LONG)
            if further < steps[tail] and (lacks == 0 or may_cross(floor, edge, lacks)):
                steps[tail] = further
                if not is_queued[tail]:
                    is_queued[tail], ring[end] = 1, tail
                    end = (end + 1) % size
