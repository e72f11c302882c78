"""What a router is asked, and how good each move looks to an agent alone on the floor."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, inlined, inner, tight_kernel
from palace_gym.palace.floor import Floor, is_dead_end, may_cross
from palace_gym.record.codes import NOWHERE
from palace_gym.search.distances import UNREACHABLE
from palace_gym.search.guides import NO_ROW, Guide

FORBIDDEN = 1 << 30
STAY = -1  # the column of `scores` for waiting


class Trips(NamedTuple):
    """One entry for each agent."""

    places: Ints  # where it stands
    targets: Ints  # where it is going; -1 if it is idle
    lacks: Ints  # what bars it from edges
    order: Ints  # the agents, most urgent first
    pinned: Flags  # it stays this step: it is working there, or cannot move
    stalled: Flags  # it cannot move, and nobody knows for how long
    dwells: Flags  # it will need a step on its target
    rests: Flags  # it stays on its target once there
    is_inquiry: Flags  # it is on its way to read a drawer
    busy: Ints  # the steps until it can move again


def new_trips(order: Ints) -> Trips:
    places, targets, busy = np.zeros((3, len(order)), np.int32)
    pinned, stalled, dwells, rests, is_inquiry = np.zeros((5, len(order)), np.bool_)
    lacks = np.zeros(len(order), np.int64)
    return Trips(places, targets, lacks, order, pinned, stalled, dwells, rests, is_inquiry, busy)


@inlined
def may_take(floor: Floor, guide: Guide, row: int, edge: int, lacks: int) -> bool:
    """An agent never takes an edge that bars it, nor one from which there is no way back or on."""
    if floor.all_bars != 0 and not may_cross(floor, edge, lacks):
        return False
    if row == NO_ROW:
        return bool(floor.region[floor.head[edge]] == floor.region[floor.tail[edge]])
    return bool(guide.to_go[row, floor.head[edge]] != UNREACHABLE)


@inner
def write_scores(floor: Floor, trips: Trips, guide: Guide, scores: Ints) -> None:
    """`scores[agent, i]` is the cost-to-go by its node's i-th edge, and `[agent, STAY]` by waiting."""
    for agent in range(len(trips.places)):
        place, row = trips.places[agent], guide.rows[agent]
        first = floor.first[place]
        for edge in range(first, floor.first[place + 1]):
            node = floor.head[edge]
            if not may_take(floor, guide, row, edge, trips.lacks[agent]):
                scores[agent, edge - first] = FORBIDDEN
            elif row == NO_ROW:
                scores[agent, edge - first] = 1 + int(is_dead_end(floor, node))
            else:
                scores[agent, edge - first] = int(guide.to_go[row, node]) + int(guide.costs[edge])
        is_content = row == NO_ROW or place == trips.targets[agent]
        scores[agent, STAY] = 0 if is_content else int(guide.to_go[row, place]) + guide.unit


@tight_kernel
def score_moves(floor: Floor, trips: Trips, guide: Guide, scores: Ints) -> None:
    write_scores(floor, trips, guide, scores)


@tight_kernel
def score_rankings(floor: Floor, trips: Trips, ranked: Ints, scores: Ints) -> None:
    """Rescore by each agent's list of nodes, the best first. Then comes waiting, then the rest."""
    for agent in range(len(ranked)):
        if ranked[agent, 0] == NOWHERE:  # it has no ranking of its own
            continue
        place, listed = trips.places[agent], ranked.shape[1]
        first = floor.first[place]
        scores[agent, STAY] = listed
        for i in range(listed - 1, -1, -1):
            if ranked[agent, i] == place or ranked[agent, i] < 0:
                scores[agent, STAY] = i
        for edge in range(first, floor.first[place + 1]):
            score = listed + 1
            for i in range(listed - 1, -1, -1):
                score = i if ranked[agent, i] == floor.head[edge] else score
            if scores[agent, edge - first] != FORBIDDEN:
                scores[agent, edge - first] = score
