"""Right of way: who builds first, and whose delay counts for most."""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import uniform
from palace_gym.compiled import Floats, Ints, Table, kernel, row_type, tight_kernel
from palace_gym.palace.floor import NO_EDGE, Floor
from palace_gym.record.codes import NONE
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import UNREACHABLE, Distances, row_to

_CLASS = 1e6
_LEAVING, _OVERDUE, _WITH_A_JOB, _WITHOUT_A_JOB, _IDLE = -8 * _CLASS, -6 * _CLASS, 0, 2 * _CLASS, 4 * _CLASS

STANDING = row_type(
    target=np.int32,
    nearest=np.int32,  # that it has been to its target
    waited=np.int32,  # steps since then
    is_overdue=np.bool_,
    key=np.float64,  # the least goes first
)


class Precedence(NamedTuple):
    ageing: float  # the moves that a step under way is worth
    noise: float  # in moves
    patience: int  # the wait after which an agent is overdue


@kernel
def ways_out(floor: Floor) -> Ints:
    """[node]: in a dead end, the next node toward its mouth; elsewhere NONE."""
    out = np.full(len(floor.capacity), NONE, np.int32)
    exits = floor.first[1:] - floor.first[:-1]
    for tip in range(len(out)):
        node = tip
        while node != NONE and exits[node] == 1 and out[node] == NONE:
            for edge in range(floor.first[node], floor.first[node + 1]):
                if out[floor.head[edge]] != node and floor.reverse[edge] != NO_EDGE:
                    out[node] = floor.head[edge]
                    exits[floor.head[edge]] -= 1
            node = out[node]
    return out


@tight_kernel
def rate(
    floor: Floor,
    distances: Distances,
    trips: Trips,
    agents: Table,
    way_out: Ints,
    precedence: Precedence,
    step: int,
    key: int,
    standings: Table,
) -> None:
    """First come those who must leave a dead end, then the overdue, then by priority whoever is nearest."""
    for number in range(len(standings)):
        agent, own = agents[number], standings[number]
        place, target = trips.places[number], trips.targets[number]
        own.key = _IDLE + uniform(key, number, 0)
        if target == NONE:
            continue
        row = row_to(distances, floor, target, trips.lacks[number])
        left = int(distances.hops[row, place])
        own.waited += int(not trips.pinned[number])
        if target != own.target or left == 0 or left == UNREACHABLE:
            own.is_overdue = False
        if target != own.target or left == 0 or left == UNREACHABLE or left < own.nearest:
            own.target = target
            own.nearest = left
            own.waited = 0
        if left == 0 or left == UNREACHABLE:
            continue
        own.is_overdue = own.waited >= precedence.patience
        own.key = left - (step - agent.since) * precedence.ageing + precedence.noise * uniform(key, number, 0)
        if way_out[place] != NONE and distances.hops[row, way_out[place]] < left:
            own.key += _LEAVING
        elif own.is_overdue:
            own.key = _OVERDUE - own.waited
        else:
            own.key += _WITHOUT_A_JOB if agent.priority < 0 else _WITH_A_JOB - _CLASS * agent.priority


def weights_by_rank(agents: int, power: float) -> Floats:
    return np.asarray(np.linspace(1, 0, agents, endpoint=False) ** power + 1e-3)
