"""Where agents stood and which way they went: capacities, and edges taken both ways."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.record.codes import NONE
from palace_gym.referee.ruling import CAPACITY, MOST_KEPT, SWAP, Ruling
from palace_gym.referee.stretches import Stretch
from palace_gym.referee.world import RecordedWorld


class Moves(NamedTuple):
    """In order of time."""

    steps: Ints
    agents: Ints
    tails: Ints
    heads: Ints
    edges: Ints  # NONE for a jump


def moves_of(world: RecordedWorld, stretch: Stretch, when: Flags) -> Moves:
    """The move that an agent is making, at each [step, agent] of `when`."""
    rows, agents = np.nonzero(when)
    tails, heads = stretch.places[rows, agents], stretch.bound[rows + 1, agents]
    return Moves(stretch.first + rows, agents, tails, heads, world.floor.edges_between(tails, heads))


def check_capacities(world: RecordedWorld, places: Ints, first: int, ruling: Ruling) -> None:
    """One violation for each overfull node at the end of each step. `places[0]` ends step `first`."""
    size, capacity = len(world.floor), world.floor.capacity
    keys, crowds = np.unique(np.arange(len(places))[:, None] * size + places, return_counts=True)
    overfull = keys[crowds > capacity[keys % size]]
    for row, node in zip(*np.divmod(overfull[:MOST_KEPT], size), strict=True):
        text = f"are in {world.name(node)}, which holds {capacity[node]}"
        ruling.add(CAPACITY, max(0, first + row), np.flatnonzero(places[row] == node), text)
    if len(overfull) > MOST_KEPT:
        ruling.counts[CAPACITY] += len(overfull) - MOST_KEPT


def check_swaps(world: RecordedWorld, moves: Moves, ruling: Ruling) -> None:
    """One violation for each edge and step, however many agents are on it."""
    back = world.floor.edges_between(moves.heads, moves.tails)
    count = len(world.floor.head)
    two_way = np.flatnonzero((moves.edges != NONE) & (back != NONE))
    keys = moves.steps[two_way] * count + np.minimum(moves.edges, back)[two_way]
    rising = (moves.tails < moves.heads)[two_way]
    both_ways = np.intersect1d(keys[rising], keys[~rising])
    for key in both_ways[:MOST_KEPT]:
        crossing = two_way[keys == key]
        move = crossing[0]
        text = f"pass each other between {world.name(moves.tails[move])} and {world.name(moves.heads[move])}"
        ruling.add(SWAP, moves.steps[move], moves.agents[crossing], text)
    if len(both_ways) > MOST_KEPT:
        ruling.counts[SWAP] += len(both_ways) - MOST_KEPT
