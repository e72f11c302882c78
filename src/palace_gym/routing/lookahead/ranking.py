"""Right of way: who builds first, and whose delay counts for most."""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import uniform
from palace_gym.compiled import Floats, Ints, Table, kernel, row_type, steady, tight_kernel
from palace_gym.palace.floor import NO_EDGE, Floor
from palace_gym.record.codes import NONE
from palace_gym.routing.lookahead.tuning import Tuning
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import UNREACHABLE, Distances, row_to
from palace_gym.world.view import View

# An agent's key is its distance plus one of these, or less a class for each level of its job's priority.
_CLASS = 1e6  # more than any distance
_LEAVING = -8 * _CLASS
_OVERDUE = -5 * _CLASS
_WITHOUT_A_JOB = 2 * _CLASS
_IDLE = 4 * _CLASS
_NEVER = 2**31 - 1
_LEAST_WEIGHT, _OVERDUE_WEIGHT = 0.001, 3.0  # the first in rank has 1

_STANDING = row_type(
    target=np.int32,
    nearest=np.int32,  # that it has been to its target
    waited=np.int32,  # steps since then
    key=np.float64,  # the least goes first
)


class _Precedence(NamedTuple):
    ageing: float
    noise: float
    overdue_after: int
    step: int
    key: int


@kernel
def _ways_out(floor: Floor) -> Ints:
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


@steady
@tight_kernel
def _rate(
    floor: Floor,
    distances: Distances,
    trips: Trips,
    agents: Table,
    way_out: Ints,
    precedence: _Precedence,
    standings: Table,
) -> None:
    """First come those who must leave a dead end, then the overdue, then by priority whoever is nearest."""
    for number in range(len(standings)):
        agent = agents[number]
        own = standings[number]
        place, target = trips.places[number], trips.targets[number]
        lot = uniform(precedence.key, number, 0)
        own.key = _IDLE + lot
        if target == NONE:
            own.target = NONE
            own.waited = 0
            continue
        row = row_to(distances, floor, target, trips.lacks[number])
        left = int(distances.hops[row, place])
        own.waited += int(not trips.pinned[number])
        if target != own.target or left == 0 or left == UNREACHABLE or left < own.nearest:
            own.target = target
            own.nearest = left
            own.waited = 0
        if left == 0 or left == UNREACHABLE:
            continue
        own.key = left - (precedence.step - agent.since) * precedence.ageing + precedence.noise * lot
        if way_out[place] != NONE and distances.hops[row, way_out[place]] < left:
            own.key += _LEAVING
        elif own.waited >= precedence.overdue_after:
            own.key = _OVERDUE - own.waited
        else:
            own.key += _WITHOUT_A_JOB if agent.priority < 0 else -_CLASS * agent.priority


class Ranking:
    """An agent is overdue once it has come no nearer its target for `overdue_after` steps."""

    def __init__(self, floor: Floor, agents: int, overdue_after: int | None) -> None:
        self._way_out = _ways_out(floor)
        self._overdue_after = overdue_after or _NEVER
        self._standings = np.zeros(agents, _STANDING)
        self._standings["target"] = NONE
        self._power = -1.0
        self._by_rank = np.ones(agents)

    def rank(self, view: View, trips: Trips, tuning: Tuning, key: int) -> tuple[Ints, Floats]:
        """The agents by right of way, and the weight of each."""
        standings = self._standings
        precedence = _Precedence(tuning.ageing, tuning.noise, self._overdue_after, view.step, key)
        _rate(view.floor, view.distances, trips, view.agents, self._way_out, precedence, standings)
        order = standings["key"].argsort(kind="stable")
        if tuning.power != self._power:
            self._power = tuning.power
            shares = np.linspace(1, 0, len(order), endpoint=False)
            # Rounded, so that it is the same on any machine.
            self._by_rank = (shares**tuning.power).round(6) + _LEAST_WEIGHT
        weights = np.empty(len(order))
        weights[order] = self._by_rank
        if self._overdue_after != _NEVER:
            overdue = standings["waited"] / self._overdue_after
            weights *= np.where(overdue >= 1, _OVERDUE_WEIGHT * overdue * overdue, 1)
            # Or one that is overdue at the mouth of a dead end would keep its occupant shut in.
            weights[standings["key"] < _LEAVING + _CLASS] = weights.max()
        return order, weights
