"""The reservation table: who will be on each node at each step of the window.

Edges need no table of their own: an agent takes the edge from u to v at t if it has u at t and v
at t + 1.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, inlined, inner
from palace_gym.routing.crowd import NOBODY


class Reservations(NamedTuple):
    paths: Ints  # [agent, t]
    booked: Flags  # [agent]: its path is in the table
    first: Ints  # [node, t]: an agent there; the others are chained from it
    others: Ints  # [agent, t]


def new_reservations(nodes: int, agents: int, horizon: int) -> Reservations:
    return Reservations(
        np.zeros((agents, horizon + 1), np.int32),
        np.zeros(agents, np.bool_),
        np.full((nodes, horizon + 1), NOBODY, np.int32),
        np.zeros((agents, horizon + 1), np.int32),
    )


@inner
def book(table: Reservations, agent: int) -> None:
    for t in range(table.paths.shape[1]):
        node = table.paths[agent, t]
        table.others[agent, t], table.first[node, t] = table.first[node, t], agent
    table.booked[agent] = True


@inner
def cancel(table: Reservations, agent: int) -> None:
    if not table.booked[agent]:
        return
    for t in range(table.paths.shape[1]):
        node = table.paths[agent, t]
        before = table.first[node, t]
        if before == agent:
            table.first[node, t] = table.others[agent, t]
        else:
            while table.others[before, t] != agent:
                before = table.others[before, t]
            table.others[before, t] = table.others[agent, t]
    table.booked[agent] = False


@inlined
def rival(table: Reservations, firmness: Ints, capacity: int, place: int, node: int, t: int) -> int:
    """Who is in the way of going from `place` at t to `node` at t + 1, or NOBODY.

    That is whoever comes the other way, or in a full node the one with the least `firmness`.
    """
    count, weakest = 0, NOBODY
    agent = table.first[node, t + 1]
    while agent != NOBODY:
        count += 1
        if weakest == NOBODY or firmness[agent] < firmness[weakest]:
            weakest = agent
        agent = table.others[agent, t + 1]
    if count < capacity:
        weakest = NOBODY
    agent = table.first[node, t] if node != place else NOBODY
    while agent != NOBODY:
        if table.paths[agent, t + 1] == place and (weakest == NOBODY or firmness[agent] > firmness[weakest]):
            weakest = agent
        agent = table.others[agent, t]
    return weakest
