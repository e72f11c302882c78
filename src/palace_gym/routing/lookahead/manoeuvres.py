"""Each agent's manoeuvres: all its paths through a short window, and what each costs.

The cost is the guide's value at the end, and a little of its mean along the way, so that early progress
wins ties.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw
from palace_gym.compiled import Ints, Table, Words, inlined, inner, row_type, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.routing.lookahead.facings import after_crossing, after_waiting
from palace_gym.routing.lookahead.outlook import (
    Outlook,
    is_arrival,
    may_plan,
    steps_held,
    value_after,
    value_now,
)
from palace_gym.routing.lookahead.window import Window

_INDEX_BITS, _LOT_BITS = 24, 8
_INDEX_MASK = (1 << _INDEX_BITS) - 1

_BRANCH = row_type(node=np.uint32, parent=np.uint32)
_GROWTH = row_type(facings=np.int32, value=np.int32, total=np.int32, has_arrived=np.bool_)
_MENU = row_type(
    count=np.int32,
    sorted=np.int32,  # so many of its keys are in order; most agents only ever need the first
    cost=np.int64,  # of the path that it has
)


class Manoeuvres(NamedTuple):
    branches: Table  # [agent, i]: a tree of paths, whose root is its place
    keys: Ints  # [agent, i]: a manoeuvre's cost, a lot, and its last branch
    menus: Table  # [agent]
    growth: Table  # [i]: scratch for the branches of one agent
    end_weight: int  # of the last value, against one along the way


def most_paths(floor: Floor, steps: int) -> list[int]:
    """The most that any node has, of each length from 0 to `steps`."""
    graph, counts = floor.graph(), [np.ones(len(floor.capacity))]
    for _ in range(steps):
        counts.append(counts[-1] + graph @ counts[-1])
    return [int(count.max()) for count in counts]


def new_manoeuvres(most: list[int], agents: int, end_weight: int) -> Manoeuvres:
    return Manoeuvres(
        np.empty((agents, sum(most)), _BRANCH),
        np.empty((agents, most[-1]), np.int64),
        np.zeros(agents, _MENU),
        np.zeros(sum(most), _GROWTH),
        end_weight,
    )


@tight_kernel
def list_manoeuvres(outlook: Outlook, window: Window, manoeuvres: Manoeuvres) -> None:
    for agent in range(len(window.paths)):
        _list(outlook, window.paths[agent], manoeuvres, agent)


@inlined
def _list(outlook: Outlook, path: Words, manoeuvres: Manoeuvres, agent: int) -> None:
    floor, compass = outlook.floor, outlook.compass
    branches, growth = manoeuvres.branches[agent], manoeuvres.growth
    held = steps_held(outlook.trips, agent, len(path))
    branches[0].node = path[0]
    growth[0].facings = outlook.facings[agent]
    growth[0].value = value_now(outlook, agent)
    growth[0].total = 0
    growth[0].has_arrived = False
    first, end, own = 0, 1, 0
    for time in range(1, len(path)):
        size, own_parent = end, own
        for parent in range(np.uint32(first), np.uint32(end)):
            node, facings = branches[parent].node, int(growth[parent].facings)
            _grow(outlook, agent, branches, growth, parent, size, node, after_waiting(compass, facings))
            size += 1
            if time <= held:
                continue
            for edge in range(np.uint32(floor.first[node]), np.uint32(floor.first[node + 1])):
                facing = after_crossing(compass, edge)
                if facings & facing and may_plan(outlook, agent, edge, time):
                    _grow(outlook, agent, branches, growth, parent, size, floor.head[edge], facing)
                    size += 1
        first, end = end, size
        own = first
        while own < end - 1 and (branches[own].parent != own_parent or branches[own].node != path[time]):
            own += 1
    lots = draw(outlook.key, agent, 0) | 1
    for leaf in range(np.uint32(first), np.uint32(end)):
        lot = ((lots & _INDEX_MASK) * int(leaf) >> 16) & ((1 << _LOT_BITS) - 1)
        cost = int(growth[leaf].value) * manoeuvres.end_weight + int(growth[leaf].total)
        manoeuvres.keys[agent, np.uint32(leaf - first)] = (cost << _LOT_BITS | lot) << _INDEX_BITS | int(leaf)
    menu = manoeuvres.menus[agent]
    menu.count = end - first
    menu.sorted = 0
    menu.cost = cost_of(manoeuvres.keys[agent, own - first])


@inlined
def _grow(
    outlook: Outlook,
    agent: int,
    branches: Table,
    growth: Table,
    parent: int,
    new: int,
    node: int,
    facings: int,
) -> None:
    before, after, branch = growth[parent], growth[np.uint32(new)], branches[np.uint32(new)]
    value = value_after(outlook, agent, before, node, facings, node != branches[parent].node)
    branch.node = node
    branch.parent = parent
    after.facings = facings
    after.value = value
    after.total = before.total + value
    after.has_arrived = before.has_arrived or is_arrival(outlook.trips, agent, node)


@inlined
def cost_of(key: int) -> int:
    return key >> (_INDEX_BITS + _LOT_BITS)


@inlined
def nth_best(manoeuvres: Manoeuvres, agent: int, n: int) -> int:
    """Its key. Those before it must have been asked for."""
    keys, menu = manoeuvres.keys[agent], manoeuvres.menus[agent]
    if n == menu.sorted:
        _select(keys, n, menu.count)
        menu.sorted += 1
    return int(keys[np.uint32(n)])


@inner
def _select(keys: Ints, first: int, end: int) -> None:
    """Bring the least of these to the front, without a branch that could be mispredicted."""
    least = keys[first]
    for i in range(np.uint32(first + 1), np.uint32(end)):
        key = keys[i]
        keys[i] = max(key, least)
        least = min(key, least)
    keys[first] = least


@inlined
def write_path(manoeuvres: Manoeuvres, agent: int, key: int, path: Words) -> None:
    index = np.uint32(key & _INDEX_MASK)
    for time in range(len(path) - 1, 0, -1):
        branch = manoeuvres.branches[agent, index]
        path[np.uint32(time)] = branch.node
        index = branch.parent
