"""PIBT over manoeuvres (EPIBT; Yukhnevich and Andreychuk 2025), and local search by the same chains.

An agent takes a manoeuvre that at most one other is in the way of. That one then chooses in turn, until
someone finds a manoeuvre that is free. If nobody does, all keep what they had.
"""

import math
from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Floats, Ints, Table, Words, inlined, row_type, steady, tight_kernel
from palace_gym.routing.lookahead.casts import unsigned, wide
from palace_gym.routing.lookahead.manoeuvres import Manoeuvres, write_path
from palace_gym.routing.lookahead.window import NOBODY, SEVERAL, Window, book, copy_path, in_the_way, unbook

_LINK = row_type(
    agent=np.uint32,
    first=np.int64,  # its untried options are `Chains.options[first:end]`
    end=np.int64,
    cost=np.int64,  # of the one that it is trying
    rise=np.float64,  # in the weighted cost of those before it
)
_OPTION = row_type(branch=np.uint32, other=np.int32, key=np.int64)
_MEMBER = row_type(rank=np.int32, visits=np.int32, is_in_chain=np.bool_)
_LOT_BITS = 8


class ChainLimits(NamedTuple):
    visits: int  # to one agent, while building
    depth: int  # of a chain that improves
    displacements: int
    skips: float  # the share of the manoeuvres that someone is in the way of, which it passes over
    temperature: float  # in the units of a cost


class Chains(NamedTuple):
    links: Table  # [depth]
    kept: Words  # [depth, time]: the path that each had
    options: Table  # a stack
    members: Table  # [agent]


class _Attempt(NamedTuple):
    root: int
    allowance: float  # how far the weighted sum may rise. While building it is infinite, and rank decides.
    key: int


def new_chains(window: Window, manoeuvres: Manoeuvres) -> Chains:
    agents = len(window.paths)
    options = np.empty(manoeuvres.branches.size, _OPTION)
    return Chains(np.zeros(agents, _LINK), np.zeros_like(window.paths), options, np.zeros(agents, _MEMBER))


@steady
@tight_kernel
def choose_manoeuvres(
    window: Window,
    manoeuvres: Manoeuvres,
    chains: Chains,
    order: Ints,
    weights: Floats,
    limits: ChainLimits,
    tries: int,
    key: int,
) -> None:
    """Build in order of right of way, and then make so many tries to lower the weighted sum of costs."""
    for rank, agent in enumerate(order):
        chains.members[agent].rank = rank
        chains.members[agent].visits = 0
    for turn in range(len(order) + tries):
        is_building = turn < len(order)
        root = order[turn if is_building else draw(key, turn, 0) % len(order)]
        is_content = manoeuvres.costs[root] == manoeuvres.branches[root, 0].least
        if is_content or (is_building and chains.members[root].visits > 0):
            continue
        allowance = math.inf
        if not is_building:
            temperature = limits.temperature * (len(order) + tries - turn) / tries
            allowance = -temperature * math.log(1 - uniform(key, turn, 1))
        _run_chain(window, manoeuvres, chains, weights, limits, _Attempt(root, allowance, draw(key, turn, 2)))


@inlined
def _run_chain(
    window: Window,
    manoeuvres: Manoeuvres,
    chains: Chains,
    weights: Floats,
    limits: ChainLimits,
    attempt: _Attempt,
) -> None:
    is_building = attempt.allowance == math.inf
    depth = -1
    displacements = 0
    heir = wide(attempt.root)  # who chooses next; NOBODY ends the chain, and SEVERAL backtracks
    rise = 0.0
    unbook(window, heir)
    while heir != NOBODY:
        if heir != SEVERAL:
            depth += 1
            _join(window, chains, depth, heir, rise)
            spare = 0.0 if is_building and depth == 0 else (attempt.allowance - rise) / weights[heir]
            may_displace = is_building or (depth < limits.depth and displacements < limits.displacements)
            lots = draw(attempt.key, displacements, 0) >> 32
            _find_options(
                window, manoeuvres, chains, depth, manoeuvres.costs[heir] + spare, may_displace, lots
            )
        link = chains.links[unsigned(depth)]
        agent = link.agent
        heir, leaf = _take_best(chains, link, limits, attempt, displacements)
        if heir == SEVERAL:  # it keeps what it had, and the one before it tries on
            copy_path(chains.kept[depth], window.paths[agent])
            chains.members[agent].is_in_chain = False
            depth -= 1
            if depth < 0:
                book(window, agent)
                return
            unbook(window, chains.links[depth].agent)
        else:
            write_path(manoeuvres.branches[agent], leaf, window.paths[agent])
            rise = link.rise + weights[agent] * (link.cost - manoeuvres.costs[agent])
            if heir != NOBODY:
                unbook(window, heir)
                displacements += 1
        book(window, agent)
    for link in chains.links[: depth + 1]:
        chains.members[link.agent].is_in_chain = False
        manoeuvres.costs[link.agent] = link.cost


@inlined
def _join(window: Window, chains: Chains, depth: int, agent: int, rise: float) -> None:
    link = chains.links[depth]
    member = chains.members[agent]
    link.agent = agent
    link.rise = rise
    member.is_in_chain = True
    member.visits += 1
    copy_path(window.paths[agent], chains.kept[depth])


@inlined
def _find_options(
    window: Window,
    manoeuvres: Manoeuvres,
    chains: Chains,
    depth: int,
    most: float,
    may_displace: bool,
    lots: int,
) -> None:
    """Walk the last link's tree level by level. In a crowd most branches soon meet a second agent."""
    link = chains.links[depth]
    options = chains.options
    branches = manoeuvres.branches[link.agent]
    most_cost = int(min(most, 2.0**31))
    first = 0 if depth == 0 else chains.links[depth - 1].end
    end = first + 1
    options[first].branch = 0
    options[first].other = NOBODY
    for time in range(1, window.paths.shape[1]):
        size = end
        for i in range(first, end):
            parent, found = options[unsigned(i)].branch, options[unsigned(i)].other
            before = branches[parent].node
            for child in range(branches[parent].children, branches[unsigned(parent + 1)].children):
                branch = branches[child]
                if branch.least > most_cost:
                    continue
                other = in_the_way(window, before, branch.node, time, found)
                if other != found and (
                    other == SEVERAL or not may_displace or chains.members[unsigned(other)].is_in_chain
                ):
                    continue
                option = options[unsigned(size)]
                option.branch = child
                option.other = other
                option.key = wide(branch.least) << _LOT_BITS | (lots * size >> 12) & ((1 << _LOT_BITS) - 1)
                size += 1
        first, end = end, size
    link.first = first
    link.end = end


@inlined
def _take_best(
    chains: Chains, link: Table, limits: ChainLimits, attempt: _Attempt, displacements: int
) -> tuple[int, int]:
    """Who is in the way of a link's cheapest untried option, and its leaf. SEVERAL if none is left."""
    options = chains.options
    while link["first"] < link["end"]:
        best = wide(link["first"])
        for i in range(link["first"] + 1, link["end"]):
            best = i if options[unsigned(i)].key < options[unsigned(best)].key else best
        other, leaf = wide(options[best].other), wide(options[best].branch)
        link["cost"] = options[best].key >> _LOT_BITS
        options[best] = options[link["first"]]
        link["first"] += 1
        if other == NOBODY:
            return other, leaf
        if attempt.allowance == math.inf:
            member = chains.members[other]
            if member.rank > chains.members[attempt.root].rank and member.visits < limits.visits:
                return other, leaf
        elif (
            displacements < limits.displacements and uniform(attempt.key, displacements, leaf) >= limits.skips
        ):
            return other, leaf
    return SEVERAL, 0
