"""Each agent's manoeuvres: all its paths through a short window, as a tree, and what each costs.

The cost is the guide's value at the end, and a little of its mean along the way, so that early progress
wins ties.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, Words, inlined, row_type, steady, tight_kernel
from palace_gym.palace.floor import Floor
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
from palace_gym.routing.lookahead.window import Window

_BRANCH = row_type(
    node=np.uint32,
    parent=np.uint32,
    children=np.uint32,  # the first; the next branch's first is where they end
    least=np.int32,  # the cost of the cheapest manoeuvre that begins so
)
_GROWTH = row_type(facings=np.int32, value=np.int32, total=np.int32, has_arrived=np.bool_)
_MOST_COST = 2**31 - 1


class Manoeuvres(NamedTuple):
    branches: Table  # [agent, i]: level by level, from its place at the root
    costs: Ints  # [agent]: of the path that it has
    growth: Table  # [i]: scratch for the branches of one agent
    end_weight: int  # of the last value, against one along the way


def most_paths(floor: Floor, steps: int) -> list[int]:
    """The most that any node has, of each length from 0 to `steps`."""
    graph = floor.graph()
    counts = [np.ones(len(floor.capacity))]
    for _ in range(steps):
        counts.append(counts[-1] + graph @ counts[-1])
    return [int(count.max()) for count in counts]


def new_manoeuvres(agents: int, branches: int, end_weight: int) -> Manoeuvres:
    return Manoeuvres(
        np.empty((agents, branches), _BRANCH),
        np.zeros(agents, np.int64),
        np.zeros(branches, _GROWTH),
        end_weight,
    )


@steady
@tight_kernel
def list_manoeuvres(problem: Problem, window: Window, manoeuvres: Manoeuvres) -> None:
    growth = manoeuvres.growth
    steps = window.paths.shape[1] - 1
    for agent in range(len(window.paths)):
        branches = manoeuvres.branches[agent]
        first_leaf, end = _grow_tree(problem, agent, steps, branches, growth)
        for leaf in range(first_leaf, end):
            grown = growth[unsigned(leaf)]
            branches[unsigned(leaf)].least = grown.value * manoeuvres.end_weight + grown.total
        for i in range(end - 1, 0, -1):
            branch = branches[unsigned(i)]
            branches[branch.parent].least = min(branches[branch.parent].least, branch.least)
        manoeuvres.costs[agent] = branches[_leaf_of(branches, window.paths[agent])].least


@inlined
def _grow_tree(problem: Problem, agent: int, steps: int, branches: Table, growth: Table) -> tuple[int, int]:
    """Returns where its leaves begin and end."""
    floor, compass = problem.floor, problem.compass
    held = steps_held(problem.trips, agent, steps)
    branches[0].node = problem.trips.places[agent]
    growth[0].facings = problem.facings[agent]
    growth[0].value = value_now(problem, agent)
    growth[0].total = 0
    growth[0].has_arrived = False
    first, end = 0, 1
    for time in range(1, steps + 1):
        size = end
        for i in range(first, end):
            parent = unsigned(i)
            node = branches[parent].node
            facings = growth[parent].facings
            branches[parent].children = size
            branches[parent].least = _MOST_COST
            _grow(problem, agent, branches, growth, parent, size, node, after_waiting(compass, facings))
            size += 1
            if time <= held:
                continue
            for edge in range(unsigned(floor.first[node]), unsigned(floor.first[node + 1])):
                facing = after_crossing(compass, edge)
                if facings & facing and may_plan(problem, agent, edge, time):
                    _grow(problem, agent, branches, growth, parent, size, floor.head[edge], facing)
                    size += 1
        first, end = end, size
    branches[first].children = end
    return first, end


@inlined
def _grow(
    problem: Problem,
    agent: int,
    branches: Table,
    growth: Table,
    parent: int,
    new: int,
    node: int,
    facings: int,
) -> None:
    before, after = growth[parent], growth[unsigned(new)]
    branch = branches[unsigned(new)]
    value = value_after(problem, agent, before, node, facings, node != branches[parent].node)
    branch.node = node
    branch.parent = parent
    after.facings = facings
    after.value = value
    after.total = before.total + value
    after.has_arrived = before.has_arrived or is_arrival(problem.trips, agent, node)


@inlined
def _leaf_of(branches: Table, path: Words) -> int:
    """An inherited path is always among the manoeuvres."""
    index = 0
    for node in path[1:]:
        index = wide(branches[index].children)
        while branches[index].node != node:
            index += 1
    return index


@inlined
def write_path(branches: Table, leaf: int, path: Words) -> None:
    index = unsigned(leaf)
    for time in range(len(path) - 1, 0, -1):
        path[unsigned(time)] = branches[index].node
        index = branches[index].parent
