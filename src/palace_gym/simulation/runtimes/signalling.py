"""Right of way as an agreement on the bus. A move that was not agreed in time is not binding."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, inlined, inner, tight_kernel
from palace_gym.methods.contract import Setting
from palace_gym.palace.floor import Floor
from palace_gym.record import codes
from palace_gym.record.codes import NONE, NOWHERE
from palace_gym.routing.trips import Trips
from palace_gym.scenario.spec.scenario import NetworkSpec
from palace_gym.search.distances import Distances, row_to
from palace_gym.simulation.runtimes.sight import DRIVER, drive_by_sight
from palace_gym.world.view import View

_NEAR = 2  # moves within which two agents could want the same node


class _Nodes(NamedTuple):
    """Scratch, clean between steps."""

    occupants: Ints
    leaving: Ints
    occupant: Ints  # one that could answer, or NONE
    entrant: Ints
    hops: Ints
    frontier: Ints


class Signalling:
    def __init__(self, setting: Setting, network: NetworkSpec, key: int) -> None:
        nodes = len(setting.palace)
        self._bus = setting.bus
        self._network = network
        self._key = key
        self._nodes = _Nodes(*np.zeros((2, nodes), np.int64), *np.full((4, nodes), NONE, np.int64))
        self._drivers = np.zeros(setting.agents, DRIVER)

    def agree(
        self,
        truth: View,
        trips: Trips,
        moves: Ints,
        rankings: Ints | None,
        takes_part: Flags,
        causes: Ints | None,
    ) -> tuple[Ints, Ints | None]:
        """From the moves that right of way gives, and its causes of waiting, to those that agents act on."""
        if self._network.right_of_way == "free":
            return moves, causes
        moves = moves.reshape(len(moves), -1)[:, 0]
        moves = np.where(moves < 0, trips.places, moves).astype(np.int32)
        wishes = np.full(len(moves), NOWHERE, np.int32)
        if rankings is not None:
            wishes[:] = rankings.reshape(len(moves), -1)[:, 0]
        partners = np.full(len(moves), NONE)
        _find_partners(truth.floor, truth.distances, trips, moves, wishes, takes_part, self._nodes, partners)
        askers = np.flatnonzero(partners != NONE)
        unanswered = askers[~self._bus.signal(askers, partners[askers])]
        if not len(unanswered):
            return moves, causes
        agreed = moves.copy()
        moves[unanswered] = trips.places[unanswered]
        occupants = np.bincount(trips.places, minlength=len(truth.floor.capacity))
        if self._network.fallback == "drive":
            drive_by_sight(
                truth.floor,
                truth.distances,
                truth.agents,
                trips,
                wishes,
                occupants,
                unanswered,
                self._key ^ truth.step,
                self._drivers,
                moves,
            )
        _stop_followers(truth.floor, trips.places, occupants, takes_part, self._nodes.leaving, moves)
        is_changed = moves != agreed
        is_changed[unanswered] = True
        told = np.where(moves == trips.places, codes.BEHIND, codes.CLEAR)
        return moves, np.where(is_changed, told, codes.CLEAR if causes is None else causes)


@tight_kernel
def _find_partners(
    floor: Floor,
    distances: Distances,
    trips: Trips,
    moves: Ints,
    wishes: Ints,
    takes_part: Flags,
    nodes: _Nodes,
    partners: Ints,
) -> None:
    """Whom each has to agree with: the one that it follows or pushes, else its pusher, else the nearest.

    One that goes its own way with nobody near needs no agreement, and nor does one that is content to stay.
    """
    for agent in range(len(moves)):
        place = trips.places[agent]
        nodes.occupants[place] += 1
        if not trips.stalled[agent]:
            nodes.occupant[place] = agent
        if moves[agent] != place:
            nodes.entrant[moves[agent]] = agent
    for agent in range(len(moves)):
        place, move, target = trips.places[agent], moves[agent], trips.targets[agent]
        is_content = move == place and (target == NONE or target == place)
        if is_content or trips.pinned[agent] or not takes_part[agent]:
            continue
        if move != place and nodes.occupants[move] >= floor.capacity[move]:
            partners[agent] = nodes.occupant[move]
        if partners[agent] == NONE:
            partners[agent] = nodes.entrant[place]
        if partners[agent] == NONE:
            is_own_way = move == wishes[agent] or _is_nearer(floor, distances, trips, agent, move)
            partners[agent] = _nearest(floor, nodes, agent, place, _NEAR if is_own_way else len(nodes.hops))
    for agent in range(len(moves)):
        nodes.occupants[trips.places[agent]] = 0
        nodes.occupant[trips.places[agent]] = nodes.entrant[moves[agent]] = NONE


@inlined
def _is_nearer(floor: Floor, distances: Distances, trips: Trips, agent: int, node: int) -> bool:
    if trips.targets[agent] == NONE:
        return False
    row = row_to(distances, floor, int(trips.targets[agent]), int(trips.lacks[agent]))
    return bool(distances.hops[row, node] < distances.hops[row, trips.places[agent]])


@inner
def _nearest(floor: Floor, nodes: _Nodes, agent: int, place: int, reach: int) -> int:
    """The nearest other agent within reach, or NONE."""
    nodes.frontier[0] = place
    nodes.hops[place] = 0
    found, done, size = NONE, 0, 1
    while done < size and found == NONE:
        node = nodes.frontier[done]
        done += 1
        if nodes.occupant[node] != agent:
            found = nodes.occupant[node]
        for edge in range(floor.first[node], floor.first[node + 1] if nodes.hops[node] < reach else 0):
            if nodes.hops[floor.head[edge]] == NONE:
                nodes.hops[floor.head[edge]] = nodes.hops[node] + 1
                nodes.frontier[size] = floor.head[edge]
                size += 1
    for node in nodes.frontier[:size]:
        nodes.hops[node] = NONE
    return found


@tight_kernel
def _stop_followers(
    floor: Floor, places: Ints, occupants: Ints, takes_part: Flags, leaving: Ints, moves: Ints
) -> None:
    """A grant to follow lapses where the one ahead does not leave after all."""
    for agent in range(len(moves)):
        leaving[places[agent]] += int(moves[agent] != places[agent])
    any_stopped = True
    while any_stopped:
        any_stopped = False
        for agent in range(len(moves)):
            node = moves[agent]
            is_moving = takes_part[agent] and node != places[agent]
            if is_moving and occupants[node] - leaving[node] >= floor.capacity[node]:
                moves[agent] = places[agent]
                leaving[places[agent]] -= 1
                any_stopped = True
    for place in places:
        leaving[place] = 0
