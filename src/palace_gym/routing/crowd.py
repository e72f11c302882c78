"""Who stands where, and who has settled where to go, while one step's moves are being chosen."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, inlined, inner, row_type
from palace_gym.palace.floor import Floor
from palace_gym.routing.trips import Trips
from palace_gym.search.guides import Guide

NOBODY = -1
UNDECIDED = -1

_SPOT = row_type(
    first=np.int32,  # an occupant; the others are chained from it
    undecided=np.int32,  # occupants that have not chosen yet
    promised=np.int32,  # agents that will be here after the step
)
_MEMBER = row_type(
    neighbour=np.int32,  # the next occupant of its node
    occupants=np.int32,  # these three are kept by a node's first occupant, for the node
    exits=np.int32,  # how many of its `Crowd.exits` are in use
    undecided=np.int32,  # those before this one in the chain have decided
    candidates=np.int32,
    tried=np.int32,
    partner=np.int32,  # whom it pulls out of a passage
)
_EXIT = row_type(node=np.int32, takers=np.int32)


class Crowd(NamedTuple):
    """The spots are clean between steps, so that a step costs nothing for the empty floor."""

    spots: Table  # [node]
    members: Table  # [agent]
    moves: Ints  # [agent]: its next node
    exits: Table  # [a node's first occupant, i]: where its occupants are going
    candidates: Ints  # [agent, i]: the nodes that it may go to, best first
    keys: Ints
    stack: Ints


class Step(NamedTuple):
    """What one step of PIBT works with."""

    floor: Floor
    trips: Trips
    guide: Guide
    scores: Ints  # see `write_scores`
    key: int
    crowd: Crowd


def new_crowd(floor: Floor, agents: int) -> Crowd:
    spots = np.zeros(len(floor.capacity), _SPOT)
    spots["first"] = NOBODY
    return Crowd(
        spots,
        np.zeros(agents, _MEMBER),
        np.zeros(agents, np.int32),
        np.zeros((agents, floor.ports), _EXIT),
        np.zeros((agents, floor.ports + 1), np.int32),
        np.zeros(floor.ports + 1, np.int64),
        np.zeros(agents + 1, np.int32),
    )


@inner
def gather(trips: Trips, crowd: Crowd) -> None:
    """Chain each node's occupants, the least urgent first."""
    for agent in trips.order:
        spot = crowd.spots[trips.places[agent]]
        member = crowd.members[agent]
        member.neighbour, spot.first = spot.first, agent
        crowd.moves[agent] = UNDECIDED
        spot.undecided += 1
        member.occupants = spot.undecided
        member.exits = 0
        member.undecided = agent


@inner
def disperse(trips: Trips, crowd: Crowd) -> None:
    for agent in range(len(trips.places)):
        crowd.spots[trips.places[agent]].first = NOBODY
        crowd.spots[crowd.moves[agent]].promised = 0


@inlined
def decide(crowd: Crowd, agent: int, place: int, node: int) -> None:
    crowd.spots[place].undecided -= 1
    crowd.spots[node].promised += 1
    crowd.moves[agent] = node
    if node != place:
        _count_exit(crowd, place, node, 1)


@inlined
def take_back(crowd: Crowd, place: int, node: int) -> None:
    """Undo a move. Its agent has to `decide` again at once."""
    crowd.spots[place].undecided += 1
    crowd.spots[node].promised -= 1
    _count_exit(crowd, place, node, -1)


@inlined
def _count_exit(crowd: Crowd, place: int, node: int, change: int) -> None:
    first = crowd.spots[place].first
    keeper = crowd.members[first]
    for i in range(keeper.exits):
        if crowd.exits[first, i].node == node:
            crowd.exits[first, i].takers += change
            return
    way = crowd.exits[first, keeper.exits]
    way.node, way.takers = node, change
    keeper.exits += 1


@inlined
def room_in(floor: Floor, crowd: Crowd, node: int) -> int:
    """The places left if nobody else moves."""
    return int(floor.capacity[node] - crowd.spots[node].promised - crowd.spots[node].undecided)


@inlined
def occupants_of(crowd: Crowd, node: int) -> int:
    first = crowd.spots[node].first
    return 0 if first == NOBODY else int(crowd.members[first].occupants)


@inlined
def is_anyone_going(crowd: Crowd, place: int, node: int) -> bool:
    """From `place` to another node."""
    first = crowd.spots[place].first
    for i in range(0 if first == NOBODY else crowd.members[first].exits):
        if crowd.exits[first, i].node == node:
            return bool(crowd.exits[first, i].takers > 0)
    return False


@inlined
def undecided_occupant(crowd: Crowd, node: int) -> int:
    """The least urgent, or NOBODY."""
    first = crowd.spots[node].first
    if first == NOBODY:
        return NOBODY
    keeper = crowd.members[first]
    while keeper.undecided != NOBODY and crowd.moves[keeper.undecided] != UNDECIDED:
        keeper.undecided = crowd.members[keeper.undecided].neighbour
    return int(keeper.undecided)
