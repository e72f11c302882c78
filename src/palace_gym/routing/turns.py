"""Taking turns on a long single lane, as at road works.

By priority alone, an urgent agent would enter against a queue that is nearly through, and push it all
the way back. So agents wait in their room until the lane is theirs, and then go together.
"""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, inlined, row_type, tight_kernel
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.palace.graph import Palace
from palace_gym.record.codes import NONE
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import Distances, hops_between

_SHORTEST = 4  # steps; on less, backing out is about as quick as waiting
_CONVOY_GAP = 2  # an agent may follow one that is no further in than this

# A lane has two ways, numbered 2k and 2k + 1.
_WAY = row_type(
    steps=np.int32,
    room=np.int32,  # where it begins
    capacity=np.int32,  # that room's
    is_dead_end=np.bool_,  # that room has no other exit
    travellers=np.int32,
    nearest=np.int32,  # how far in the last of them is; `steps` if there is none
    wishers=np.int32,  # those in the room who want to enter
    first_rank=np.int32,  # of the most urgent of them
    admitted=np.int32,  # those of them who may
)


class Lanes(NamedTuple):
    way: Ints  # [edge]: the way that it belongs to, or NONE
    along: Ints  # [edge]: the steps from its way's room to its tail
    ways: Table
    edges: Ints  # [agent]: the edge of a lane that it wants next, or NONE
    present: Ints  # [room]: its agents


def single_lanes(palace: Palace, agents: int) -> Lanes | None:
    chains = [
        [palace.index[edge.source], *waypoints, palace.index[edge.target]]
        for edge, waypoints in groupby(palace.corridors, palace.corridors.__getitem__)
        if edge.lanes == 1 and not edge.one_way and edge.steps >= _SHORTEST
    ]
    if not chains:
        return None
    floor, ways = palace.floor, np.zeros(2 * len(chains), _WAY)
    way, along = np.full((2, len(floor.head)), NONE, np.int32)
    for number, nodes in enumerate(each for chain in chains for each in (chain, chain[::-1])):
        edges = list(map(palace.edge, nodes, nodes[1:]))
        way[edges], along[edges] = number, range(len(edges))
        ways["steps"][number], ways["room"][number] = len(edges), nodes[0]
    ways["capacity"] = floor.capacity[ways["room"]]
    ways["is_dead_end"] = np.diff(floor.first)[ways["room"]] == 1
    return Lanes(way, along, ways, np.zeros(agents, np.int32), np.zeros(len(palace), np.int32))


@tight_kernel
def hold_back(floor: Floor, distances: Distances, trips: Trips, lanes: Lanes, targets: Ints) -> None:
    """Whoever has to wait gets its own place as its target. It can still be pushed."""
    _count_traffic(floor, distances, trips, lanes)
    for agent in trips.order:
        edge = lanes.edges[agent]
        if edge == NONE or lanes.along[edge] > 0 or trips.pinned[agent]:
            continue
        wish = lanes.way[edge]
        if _can_wait(lanes, wish) and (_is_red(lanes, wish) or _is_full_beyond(lanes, wish)):
            targets[agent] = trips.places[agent]
        else:
            lanes.ways[wish].admitted += 1


@inlined
def _count_traffic(floor: Floor, distances: Distances, trips: Trips, lanes: Lanes) -> None:
    for number in range(len(lanes.ways)):
        way = lanes.ways[number]
        way.travellers = way.wishers = way.admitted = lanes.present[way.room] = 0
        way.nearest, way.first_rank = way.steps, len(trips.order)
    for rank, agent in enumerate(trips.order):
        lanes.present[trips.places[agent]] += 1
        edge = lanes.edges[agent] = _next_in_a_lane(floor, distances, trips, lanes, agent)
        if edge == NONE:
            continue
        way = lanes.ways[lanes.way[edge]]
        if lanes.along[edge] > 0:
            way.travellers, way.nearest = way.travellers + 1, min(way.nearest, lanes.along[edge])
        elif not trips.pinned[agent]:
            way.wishers, way.first_rank = way.wishers + 1, min(way.first_rank, rank)


@inlined
def _next_in_a_lane(floor: Floor, distances: Distances, trips: Trips, lanes: Lanes, agent: int) -> int:
    """The edge that an agent takes next, if every shortest way goes on along a single lane."""
    place, target, lacks, found = trips.places[agent], trips.targets[agent], trips.lacks[agent], NONE
    if target == NONE:
        return NONE
    left = hops_between(distances, floor, place, target, lacks)
    for edge in range(floor.first[place], floor.first[place + 1]):
        is_nearer = hops_between(distances, floor, floor.head[edge], target, lacks) < left
        if is_nearer and may_cross(floor, edge, lacks):
            if lanes.way[edge] == NONE:
                return NONE
            found = edge
    return found


@inlined
def _can_wait(lanes: Lanes, wish: int) -> bool:
    """Nobody waits where that would shut the others out: then priority decides, as anywhere else."""
    own, other = lanes.ways[wish], lanes.ways[wish ^ 1]
    if own.is_dead_end:
        return bool(lanes.present[own.room] + max(other.travellers, 1) <= own.capacity)
    return bool(own.wishers < own.capacity)


@inlined
def _is_red(lanes: Lanes, wish: int) -> bool:
    own, other = lanes.ways[wish], lanes.ways[wish ^ 1]
    return bool(other.travellers > 0 or (other.first_rank < own.first_rank and own.nearest > _CONVOY_GAP))


@inlined
def _is_full_beyond(lanes: Lanes, wish: int) -> bool:
    """The lane ends in a room with no other exit, which those ahead will fill."""
    own, other = lanes.ways[wish], lanes.ways[wish ^ 1]
    ahead = own.travellers + own.admitted
    if not other.is_dead_end or ahead + other.wishers == 0:  # the idle leave only when someone comes
        return False
    return bool(ahead + lanes.present[other.room] >= other.capacity)
