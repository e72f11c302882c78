"""A cost-to-go for each agent on weighted edges, searched only as far as that agent needs it.

Costs are small whole numbers, so Dijkstra's queue is a ring of buckets. The search runs back from the
target and stops a margin beyond the agent. It is repeated when the target changes, when the agent nears
the rim, and every so often, a few agents each step.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, Words, inlined, inner, row_type, tight_kernel
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.search.distances import CACHE_BYTES, UNREACHABLE, Distances
from palace_gym.search.guides import NO_ROW, find_rows

MOST_EDGE_COST = 767  # with a toll, it must stay under the number of buckets
BY_HOPS = -1  # in place of a preset
_BUCKETS = 1_024
_MARGIN_STEPS = 8

_SEARCHED = row_type(target=np.int32, preset=np.int32, lacks=np.int64, rim=np.int32, step=np.int32)


class Presets(NamedTuple):
    """The prices of each guide."""

    costs: Words  # [preset, edge]
    costs_in: Words  # the same in the order of `Floor.edge_in`
    tolls: Floats  # [preset]: for a node that is unrelated to the target
    meanings: Floats  # [node, dimension]; no dimension where there are none
    unit: int


class Tables(NamedTuple):
    to_go: Words  # [agent, node]
    searched: Table  # [agent]: for what, and how far
    buckets: Words
    entries: Words  # [i, (node, next)]
    intent: Floats  # [node]: how many routes have lately been laid through it


def fits_budget(agents: int, nodes: int) -> bool:
    """Whether each agent can have a table of its own. If not, they follow a `SharedGuide`."""
    return 2 * agents * nodes <= CACHE_BYTES


def new_tables(floor: Floor, agents: int) -> Tables:
    searched = np.zeros(agents, _SEARCHED)
    searched["target"] = -1
    to_go = np.empty((agents, len(floor.capacity)), np.uint16)
    entries = np.zeros((len(floor.head) + 2, 2), np.uint32)
    return Tables(
        to_go, searched, np.zeros(_BUCKETS, np.uint32), entries, np.zeros(len(floor.capacity), np.float32)
    )


@tight_kernel
def update_tables(
    floor: Floor,
    distances: Distances,
    places: Ints,
    targets: Ints,
    lacks: Ints,
    followed: Ints,
    presets: Presets,
    step: int,
    refresh: int,
    tables: Tables,
    rows: Ints,
) -> None:
    find_rows(distances, floor, places, targets, lacks, rows)
    for agent in range(len(places)):
        if rows[agent] == NO_ROW:
            continue
        searched, to_go, place = tables.searched[agent], tables.to_go[agent], places[agent]
        hops, rows[agent] = distances.hops[rows[agent]], agent
        is_new = (
            searched.target != targets[agent]
            or searched.lacks != lacks[agent]
            or searched.preset != followed[agent]
        )
        is_due = followed[agent] != BY_HOPS and step - searched.step >= refresh
        if not (is_new or is_due or _is_at_rim(floor, to_go, hops, place, lacks[agent], searched.rim)):
            continue
        # The first wait is cut short by the agent's number, so that the team does not refresh as one.
        searched.step = step - (agent % refresh if searched.target == -1 else 0)
        searched.target, searched.lacks, searched.preset = targets[agent], lacks[agent], followed[agent]
        searched.rim = 0
        if followed[agent] != BY_HOPS:
            searched.rim = _search(
                floor,
                presets,
                followed[agent],
                place,
                targets[agent],
                lacks[agent] & floor.all_bars,
                tables,
                to_go,
            )
        if searched.rim == 0:
            _scale_hops(hops, presets.unit, to_go)
            searched.rim = UNREACHABLE
        else:
            _lay_intent(floor, presets.costs[followed[agent]], place, to_go, tables.intent)


@inner
def _lay_intent(floor: Floor, costs: Words, place: int, to_go: Words, intent: Floats) -> None:
    """Mark the nodes of the route just found, so that later searches see the traffic that is yet to come."""
    while to_go[place] > 0:
        best, least = place, 2 * UNREACHABLE
        for edge in range(floor.first[place], floor.first[place + 1]):
            node = floor.head[edge]
            if to_go[node] < to_go[place] and int(to_go[node]) + int(costs[edge]) < least:
                best, least = node, int(to_go[node]) + int(costs[edge])
        place = best
        intent[place] += 1


@inlined
def _is_at_rim(floor: Floor, to_go: Words, hops: Words, place: int, lacks: int, rim: int) -> bool:
    is_at_rim = to_go[place] > rim
    for edge in range(floor.first[place], floor.first[place + 1]):
        node = floor.head[edge]
        if to_go[node] == UNREACHABLE and hops[node] != UNREACHABLE and may_cross(floor, edge, lacks):
            is_at_rim = True
    return bool(is_at_rim)


@inner
def _scale_hops(hops: Words, unit: int, to_go: Words) -> None:
    """Hops in the guide's units, as far as those fit."""
    longest = 1
    for node in range(len(to_go)):
        to_go[node] = hops[node]
        longest = max(longest, to_go[node] if to_go[node] != UNREACHABLE else 0)
    scale = min(unit, (UNREACHABLE - 1) // longest)
    for node in range(len(to_go)):
        to_go[node] = UNREACHABLE if to_go[node] == UNREACHABLE else to_go[node] * scale


@inner
def _search(
    floor: Floor,
    presets: Presets,
    preset: int,
    place: int,
    target: int,
    lacks: int,
    tables: Tables,
    to_go: Words,
) -> int:
    """Returns the cost up to which `to_go` is exact, or 0 if the costs do not fit."""
    buckets, entries, costs = tables.buckets, tables.entries, presets.costs_in[preset]
    has_tolls = presets.tolls[preset] > 0 and presets.meanings.shape[1] > 0
    to_go[:], buckets[:] = UNREACHABLE, 0
    to_go[target], entries[1, 0], entries[1, 1], buckets[0] = 0, target, 0, 1
    one, ring = np.uint64(1), np.uint64(_BUCKETS - 1)
    cost, used, popped, rim = np.uint64(0), one, np.uint64(0), np.uint64(UNREACHABLE)
    while popped < used:
        entry = buckets[cost & ring]
        if entry == 0:
            cost += one
            if cost > rim and _surrounds(floor, to_go, place):
                break
            if cost >= UNREACHABLE - _BUCKETS:
                return 0
            continue
        node, buckets[cost & ring] = entries[entry, 0], entries[entry, 1]
        popped += one
        if to_go[node] != cost:
            continue
        if node == place:
            rim = cost + np.uint64(_MARGIN_STEPS * presets.unit)
        for way in range(np.uint32(floor.first_in[node]), np.uint32(floor.first_in[node + one])):
            tail = np.uint32(floor.tail_in[way])
            further = cost + costs[way]
            if further < to_go[tail] and (lacks == 0 or may_cross(floor, floor.edge_in[way], lacks)):
                if has_tolls:
                    further += np.uint64(_toll(presets, preset, int(tail), target))
                    if further >= to_go[tail]:
                        continue
                used += one
                to_go[tail], entries[used, 0], entries[used, 1] = further, tail, buckets[further & ring]
                buckets[further & ring] = used
    return int(np.int64(cost - one)) if popped < used else UNREACHABLE


@inlined
def _surrounds(floor: Floor, to_go: Words, place: int) -> bool:
    for edge in range(floor.first[place], floor.first[place + 1]):
        if to_go[floor.head[edge]] == UNREACHABLE:
            return False
    return True


@inlined
def _toll(presets: Presets, preset: int, node: int, target: int) -> int:
    """The semantic cost of entering a node, which the table counts as part of being there."""
    cosine = np.float64(0)
    for dimension in range(presets.meanings.shape[1]):
        cosine += presets.meanings[node, dimension] * presets.meanings[target, dimension]
    return int(presets.tolls[preset] * min(max(1 - cosine, 0.0), 1.0) + 0.5)
