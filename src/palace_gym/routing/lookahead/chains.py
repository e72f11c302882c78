"""PIBT over manoeuvres (EPIBT; Yukhnevich and Andreychuk 2025), and local search by the same chains.

An agent takes a manoeuvre that at most one other is in the way of. That one then chooses in turn, until
someone finds a manoeuvre that is free. If nobody does, all keep what they had.
"""

import math
from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Floats, Ints, Table, Words, inlined, row_type, tight_kernel
from palace_gym.routing.lookahead.manoeuvres import Manoeuvres, cost_of, nth_best, write_path
from palace_gym.routing.lookahead.window import NOBODY, SEVERAL, Window, book, copy_path, in_the_way, lift

_LINK = row_type(
    agent=np.uint32,
    tried=np.int32,
    cost=np.int64,  # of the manoeuvre that it is trying
    rise=np.float64,  # in the weighted cost of those before it
)
_MEMBER = row_type(rank=np.int32, visits=np.int32, is_in_chain=np.bool_)


class Limits(NamedTuple):
    visits: int  # to one agent, while building
    depth: int  # of a chain that improves
    displacements: int
    skips: int  # in 256, of the manoeuvres that someone is in the way of
    temperature: float  # in the units of a cost, as is the next
    slack: float  # how far the sum may rise in the middle of a chain


class Chains(NamedTuple):
    links: Table  # [depth]
    kept: Words  # [depth, time]: the path that each had
    members: Table  # [agent]


def new_chains(window: Window) -> Chains:
    agents = len(window.paths)
    return Chains(np.zeros(agents, _LINK), np.zeros_like(window.paths), np.zeros(agents, _MEMBER))


@tight_kernel
def choose_manoeuvres(
    window: Window,
    manoeuvres: Manoeuvres,
    chains: Chains,
    order: Ints,
    weights: Floats,
    limits: Limits,
    tries: int,
    key: int,
) -> None:
    """Build in order of right of way, and then make so many tries to lower the weighted sum of costs."""
    for rank, agent in enumerate(order):
        chains.members[agent].rank = rank
        chains.members[agent].visits = 0
    for turn in range(len(order) + tries):
        is_building = turn < len(order)
        allowance = math.inf
        if is_building:
            root = order[turn]
            if chains.members[root].visits > 0:
                continue
        else:
            root = order[draw(key, turn, 0) % len(order)]
            if manoeuvres.menus[root].cost <= cost_of(nth_best(manoeuvres, root, 0)):
                continue
            temperature = limits.temperature * (len(order) + tries - turn) / tries
            allowance = -temperature * math.log(1 - uniform(key, turn, 1))
        _run_chain(window, manoeuvres, chains, weights, limits, root, allowance, draw(key, turn, 2))


@inlined
def _run_chain(
    window: Window,
    manoeuvres: Manoeuvres,
    chains: Chains,
    weights: Floats,
    limits: Limits,
    root: int,
    allowance: float,
    lots: int,
) -> None:
    """The weighted sum may rise by `allowance`. While building that is infinite, and rank decides."""
    is_building = allowance == math.inf
    depth, displacements = 0, 0
    lift(window, root)
    _join(window, chains, 0, root, 0.0)
    while depth >= 0:
        link = chains.links[np.uint32(depth)]
        agent = link.agent
        path, menu = window.paths[agent], manoeuvres.menus[agent]
        may_displace = is_building or (depth < limits.depth and displacements < limits.displacements)
        other, rise = SEVERAL, 0.0
        while other == SEVERAL and link.tried < menu.count:
            choice = nth_best(manoeuvres, agent, link.tried)
            link.tried += 1
            link.cost = cost_of(choice)
            rise = link.rise + weights[agent] * (link.cost - menu.cost)
            if rise > allowance + limits.slack:
                break
            write_path(manoeuvres, agent, choice, path)
            other = in_the_way(window, path)
            if other >= 0:
                member = chains.members[np.uint32(other)]
                if is_building:
                    yields = member.rank > chains.members[root].rank and member.visits < limits.visits
                else:
                    lots = (lots * 48_271 + 1) & 0x7FFF_FFFF if lots < 1 << 31 else lots >> 32
                    yields = may_displace and lots >> 23 >= limits.skips
                if member.is_in_chain or not yields:
                    other = SEVERAL
            elif rise > allowance:
                other = SEVERAL
        if other == NOBODY:
            book(window, agent)
            for link in chains.links[: depth + 1]:
                chains.members[link.agent].is_in_chain = False
                manoeuvres.menus[link.agent].cost = link.cost
            return
        if other == SEVERAL:  # it keeps what it had, and the one before it tries on
            copy_path(chains.kept[depth], path)
            chains.members[agent].is_in_chain = False
            depth -= 1
            if depth >= 0:
                lift(window, chains.links[depth].agent)
            book(window, agent)
        else:
            lift(window, other)
            book(window, agent)
            depth += 1
            displacements += 1
            _join(window, chains, depth, other, rise)


@inlined
def _join(window: Window, chains: Chains, depth: int, agent: int, rise: float) -> None:
    link, member = chains.links[depth], chains.members[agent]
    link.agent = agent
    link.tried = 0
    link.rise = rise
    member.is_in_chain = True
    member.visits += 1
    copy_path(window.paths[agent], chains.kept[depth])
