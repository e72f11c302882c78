"""Improving a long window by replanning small groups (after WPPL; Jiang et al. 2024).

A group forms as it is planned. One agent takes a better path, those in its way join and plan in turn,
and so on until the group is full. The change is kept if the weighted sum of delays allows it.
"""

import math
from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Ints, Table, Words, inlined, inner, row_type, steady, tight_kernel
from palace_gym.routing.lookahead.paths import NO_PATH, PathLimits, PathSearch, delay_of, find_path
from palace_gym.routing.lookahead.problem import Problem, steps_held
from palace_gym.routing.lookahead.window import NOBODY, Window, book, copy_path, oncoming, unbook

_MEMBER = row_type(agent=np.uint32, delay=np.int64)
_NO_LIMIT = 1 << 30


class GroupLimits(NamedTuple):
    size: int  # once so many have joined, they plan around everyone else
    toll: float  # the most for an agent in the way; in the units of a delay, as are the next two
    temperature: float
    slack: float  # how far the sum may rise before all have joined


class Groups(NamedTuple):
    delays: Ints  # [agent]
    members: Table  # [i]
    kept: Words  # [i, time]: the path that each had


def new_groups(window: Window) -> Groups:
    agents = len(window.paths)
    return Groups(np.zeros(agents, np.int64), np.zeros(agents, _MEMBER), np.zeros_like(window.paths))


@steady
@tight_kernel
def replan_groups(
    problem: Problem, window: Window, search: PathSearch, groups: Groups, limits: GroupLimits, tries: int
) -> None:
    """Each agent begins a group in order of right of way, and then so many that are drawn by lot."""
    order = problem.order
    key = problem.key
    for agent in range(len(order)):
        groups.delays[agent] = delay_of(problem, search, agent, window.paths[agent])
        search.fixed_until[agent] = steps_held(problem.trips, agent, window.paths.shape[1])
    turns = len(order) + tries
    for turn in range(turns):
        root = order[turn if turn < len(order) else draw(key, turn, 0) % len(order)]
        if groups.delays[root] > 0:
            temperature = limits.temperature * (turns - turn) / turns
            allowance = -temperature * math.log(1 - uniform(key, turn, 1))
            _replan(problem, window, search, groups, limits, root, allowance, draw(key, turn, 2))


@inlined
def _replan(
    problem: Problem,
    window: Window,
    search: PathSearch,
    groups: Groups,
    limits: GroupLimits,
    root: int,
    allowance: float,
    key: int,
) -> None:
    """`allowance` is what the members that are still to plan may add to the sum."""
    members = groups.members
    weights = problem.weights
    _join(window, groups, 0, root)
    allowance += weights[root] * groups.delays[root]
    size = 1
    planned = 0
    while planned < size:
        agent = members[planned].agent
        is_open = size < limits.size
        most = (allowance + limits.slack * is_open) / weights[agent]
        toll = int(limits.toll * uniform(key, planned, 0)) + 1 if is_open else -1
        path_limits = PathLimits(toll, int(min(most, _NO_LIMIT)), draw(key, planned, 1) >> 32)
        delay = find_path(problem, window, search, agent, path_limits)
        if delay == NO_PATH:
            break
        joined, is_clear = _clear_the_way(window, search, groups, agent, size)
        for member in members[size:joined]:
            allowance += weights[member.agent] * groups.delays[member.agent]
        size = joined
        if not is_clear:
            break
        book(window, agent)
        search.fixed_until[agent] = _NO_LIMIT
        members[planned].delay = delay
        allowance -= weights[agent] * delay
        planned += 1
    is_kept = planned == size and allowance >= -1e-6
    for member in members[:planned]:
        search.fixed_until[member.agent] = steps_held(problem.trips, member.agent, window.paths.shape[1])
        if is_kept:
            groups.delays[member.agent] = member.delay
        else:
            unbook(window, member.agent)
    for i in range(0 if is_kept else size):
        copy_path(groups.kept[i], window.paths[members[i].agent])
        book(window, members[i].agent)


@inner
def _clear_the_way(
    window: Window, search: PathSearch, groups: Groups, agent: int, size: int
) -> tuple[int, bool]:
    """Those in the way of its new path join. Returns the group's size, and whether all of them could.

    The search saw only one of those who come the other way from a room.
    """
    path = window.paths[agent]
    for time in range(1, len(path)):
        while True:
            spot = window.spots[path[time], time]
            other = spot.first if spot.room <= 0 else NOBODY
            if other == NOBODY and path[time] != path[time - 1]:
                other = oncoming(window, path[time - 1], path[time], time)
            if other == NOBODY:
                break
            if time <= search.fixed_until[other]:
                return size, False
            _join(window, groups, size, other)
            size += 1
    return size, True


@inlined
def _join(window: Window, groups: Groups, i: int, agent: int) -> None:
    groups.members[i].agent = agent
    copy_path(window.paths[agent], groups.kept[i])
    unbook(window, agent)
