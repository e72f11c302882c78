"""Travel times to a target from everywhere, cached within a memory cap. On a plain floor they are hops.

A row is searched when it is first asked for. On a floor whose rows could outgrow the cap, once those for
one kind of walker take as much room as hub labels would, labels answer for all its other targets.

Either way a distance is exact, and depends only on the floor, the target and what the walker lacks. So the
cache is no part of a run's state: the world and the method share it, and a copy starts empty.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, Words, inlined, inner, outlined, row_type, tight_kernel
from palace_gym.compiled.by_address import address_of, call_at
from palace_gym.errors import InputError
from palace_gym.palace.floor import IN_MOVES, OVERLAY_BITS, STAMP, Floor, build_floor, may_cross, overlay_of
from palace_gym.search.labels import NO_TREE, entries_of, new_tree, write_labels
from palace_gym.search.labels import UNREACHABLE as UNREACHABLE
from palace_gym.search.rows import MOST_PAIRS, Rows, labelled_row

CACHE_BYTES = 2**30  # for rows, and as much again for labels
_TABLES_PER_NODE = 8  # enough for every target under several kinds of access
_FEWEST_PAIRS = 4  # of labels, however large they are

_ENTRY = row_type(target=np.int32, next=np.int32, key=np.int64, used=np.int64)
_TICK, _FILLED, _LABELLED_AT, _ROWS_BEFORE_LABELS, _ADD = range(5)
_NEVER = 1 << 62
_TOO_LONG = "The floor has a route of over 65,000 steps. Use a coarser floor."


class Distances(NamedTuple):
    hops: Rows
    entries: Table  # what each written row holds, chained by target; then what each pair of labels holds
    first_row: Ints  # [target]
    counters: Ints
    queue: Words

    def __reduce__(self) -> tuple[Any, ...]:
        return _empty, (*self.hops.written.shape, self.hops.tree.copy(), len(self.hops.labels) // 2)

    def clear(self, rows_before_labels: int) -> None:
        """Forget all, for costs that have changed."""
        self.entries["used"] = 0
        self.first_row[:] = -1
        self.counters[:_ADD] = self.queue[:] = 0
        self.counters[_ROWS_BEFORE_LABELS] = rows_before_labels


def new_distances(
    nodes: int, agents: int, cache_bytes: int = CACHE_BYTES, floor: Floor | None = None
) -> Distances:
    """However low the cap, there is a row for every agent: a router needs them all at once.

    Labels need the `floor`.
    """
    rows = max(agents + 2, min(cache_bytes // (2 * nodes), _TABLES_PER_NODE * nodes))
    if floor is None or rows >= _TABLES_PER_NODE * nodes:
        return _empty(rows, nodes, NO_TREE, 0)
    tree = new_tree(floor, rows * nodes // 2)
    pairs = int(np.clip(cache_bytes // (4 * entries_of(tree)), _FEWEST_PAIRS, MOST_PAIRS)) if tree.size else 0
    return _empty(rows, nodes, tree, pairs)


def _empty(rows: int, nodes: int, tree: Ints, pairs: int) -> Distances:
    distances = _allocate(rows, nodes, tree, pairs)
    distances.clear(2 * entries_of(tree) // nodes)
    distances.counters[_ADD] = _address_of_adding(pairs > 0)
    return distances


def _allocate(rows: int, nodes: int, tree: Ints, pairs: int) -> Distances:
    labels = np.empty((2 * pairs, entries_of(tree)), np.uint16)
    return Distances(
        Rows(np.empty((rows, nodes), np.uint16), labels, tree),
        np.zeros(rows + pairs, _ENTRY),
        np.empty(nodes, np.int32),
        np.empty(_ADD + 1, np.int64),
        np.empty(2 * nodes + 1, np.uint32),
    )


@cache
def _address_of_adding(has_labels: bool) -> int:
    """Nearly every kernel reaches the searches, so they are called by address. Small floors compile less."""
    edge = np.zeros(1, np.int32)
    floor = build_floor(edge, edge, edge, edge, edge, edge)
    return address_of(
        _add_labels_or_row if has_labels else _add_row, _allocate(1, 1, NO_TREE, 0), floor, 0, 0, 0
    )


@inlined
def row_to(distances: Distances, floor: Floor, target: int, lacks: int) -> int:
    """The row of `distances.hops` for this target. It outlasts one more call for every agent."""
    lacks &= floor.all_bars | (IN_MOVES if floor.longest > 1 else 0)
    key = lacks
    if lacks & OVERLAY_BITS:  # versions belong to a run, and the cache outlasts it
        key = lacks & ~OVERLAY_BITS ^ floor.overlays[overlay_of(lacks), STAMP]
    entries, rows = distances.entries, len(distances.hops.written)
    row = distances.first_row[target]
    while row >= 0 and entries[row].key != key:
        row = entries[row].next
    if row < 0:
        row = _labels_or_new_row(distances, floor, target, lacks, key)
    distances.counters[_TICK] += 1
    entries[row].used = distances.counters[_TICK]
    return int(row) if row < rows else labelled_row(distances.hops, row - rows, target)


@outlined
def _labels_or_new_row(distances: Distances, floor: Floor, target: int, lacks: int, key: int) -> int:
    entries = distances.entries
    for row in range(len(distances.hops.written), len(entries)):
        if entries[row].key == key and entries[row].used != 0:
            return row
    return call_at(distances.counters[_ADD], (distances, floor, np.int64(target), lacks, key))


@inlined
def hops_between(distances: Distances, floor: Floor, start: int, target: int, lacks: int) -> int:
    return int(distances.hops[row_to(distances, floor, target, lacks), start])


@tight_kernel
def find_row(distances: Distances, floor: Floor, target: int, lacks: int) -> int:
    """`row_to`, for Python."""
    return row_to(distances, floor, target, lacks)


@tight_kernel
def _add_labels_or_row(distances: Distances, floor: Floor, target: int, lacks: int, key: int) -> int:
    """The entry of new labels, or of a new row. What was least recently used makes way."""
    hops, entries, counters = distances.hops, distances.entries, distances.counters
    rows = len(hops.written)
    if _has_earned_labels(entries[: counters[_FILLED]], counters, key):
        pair = _oldest(entries[rows:])
        entry = entries[rows + pair]
        if entry.used == 0 or counters[_TICK] - entry.used > rows:
            entry.key, entry.used = key, 0
            counters[_LABELLED_AT] = counters[_TICK]
            if write_labels(hops.tree, floor, lacks, hops.labels[2 * pair], hops.labels[2 * pair + 1]):
                return rows + pair
            counters[_ROWS_BEFORE_LABELS] = _NEVER
    return _add_row(distances, floor, target, lacks, key)


@tight_kernel
def _add_row(distances: Distances, floor: Floor, target: int, lacks: int, key: int) -> int:
    hops, entries, counters = distances.hops, distances.entries, distances.counters
    rows = len(hops.written)
    row = int(counters[_FILLED])
    if row < rows:
        counters[_FILLED] += 1
    else:
        row = _evict(entries[:rows], distances.first_row)
    if floor.longest == 1 or lacks & IN_MOVES:
        _search_back(floor, target, lacks & ~IN_MOVES, hops.written[row], distances.queue)
    else:
        _relax_back(floor, target, lacks, hops.written[row], distances.queue)
    entry = entries[row]
    entry.target, entry.key, entry.next = target, key, distances.first_row[target]
    distances.first_row[target] = row
    return row


@inlined
def _has_earned_labels(entries: Table, counters: Ints, key: int) -> bool:
    """Only rows used since the last labels count, so labels that displace each other cannot run away."""
    count = 0
    for row in range(len(entries) if len(entries) >= counters[_ROWS_BEFORE_LABELS] else 0):
        count += int(entries[row].key == key and entries[row].used > counters[_LABELLED_AT])
    return bool(count >= counters[_ROWS_BEFORE_LABELS])


@inner
def _oldest(entries: Table) -> int:
    oldest = 0
    for row in range(len(entries)):
        if entries[row].used < entries[oldest].used:
            oldest = row
    return oldest


@inner
def _evict(entries: Table, first_row: Ints) -> int:
    oldest = _oldest(entries)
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
