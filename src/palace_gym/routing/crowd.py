"""Who stands where, and who has settled where to go, while one step's moves are being chosen."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, inlined, inner, row_type
from palace_gym.palace.floor import Floor
from palace_gym.routing.trips import Trips

NOBODY = -1
UNDECIDED = -1

_SPOT = row_type(
    first=np.int32,  # an occupant; the others are chained from it
    undecided=np.int32,  # occupants that have not chosen yet
    promised=np.int32,  # agents that will be here after the step
    wanted=np.bool_,  # of a dead end: someone's target lies in its pocket
)
_MEMBER = row_type(
    neighbour=np.int32,  # the next occupant of its node
    options=np.int32,
    tried=np.int32,
    partner=np.int32,  # whom it draws out of a passage
    target=np.int32,  # kept from step to step: its target, the nearest it has been, and the steps since
    best=np.int32,
    idle_for=np.int32,
    place=np.int32,  # where it last was, and the guide's value there
    to_go=np.int32,
    overdue=np.int32,  # by how much that is too long
)


class Crowd(NamedTuple):
    """The spots are clean between steps, so that a step costs nothing for the empty floor."""

    spots: Table  # [node]
    members: Table  # [agent]
    moves: Ints  # [agent]: its next node
    options: Ints  # [agent, i]: the nodes that it may go to, best first
    keys: Ints
    stack: Ints


def new_crowd(floor: Floor, agents: int) -> Crowd:
    spots = np.zeros(len(floor.capacity), _SPOT)
    spots["first"] = NOBODY
    return Crowd(
        spots,
        np.zeros(agents, _MEMBER),
        np.zeros(agents, np.int32),
        np.zeros((agents, floor.ports + 1), np.int32),
        np.zeros(floor.ports + 1, np.int64),
        np.zeros(agents + 1, np.int32),
    )


@inner
def gather(floor: Floor, trips: Trips, crowd: Crowd) -> None:
    """Chain each node's occupants, the least urgent first."""
    for agent in trips.order:
        spot = crowd.spots[trips.places[agent]]
        crowd.members[agent].neighbour, spot.first = spot.first, agent
        crowd.moves[agent] = UNDECIDED
        spot.undecided += 1
        target = trips.targets[agent]
        if target >= 0 and floor.pocket[target] >= 0:
            crowd.spots[floor.pocket[target]].wanted = True


@inner
def disperse(floor: Floor, trips: Trips, crowd: Crowd) -> None:
    for agent in range(len(trips.places)):
        crowd.spots[trips.places[agent]].first = NOBODY
        crowd.spots[crowd.moves[agent]].promised = 0
        target = trips.targets[agent]
        if target >= 0 and floor.pocket[target] >= 0:
            crowd.spots[floor.pocket[target]].wanted = False


@inlined
def decide(crowd: Crowd, agent: int, place: int, node: int) -> None:
    crowd.spots[place].undecided -= 1
    crowd.spots[node].promised += 1
    crowd.moves[agent] = node


@inlined
def room_in(floor: Floor, crowd: Crowd, node: int) -> int:
    """The places left if nobody else moves."""
    return int(floor.capacity[node] - crowd.spots[node].promised - crowd.spots[node].undecided)


@inlined
def occupant_going(crowd: Crowd, node: int, move: int) -> int:
    """The least urgent occupant of a node whose move is this one (or UNDECIDED), else NOBODY."""
    agent = crowd.spots[node].first
    while agent != NOBODY and crowd.moves[agent] != move:
        agent = crowd.members[agent].neighbour
    return int(agent)
