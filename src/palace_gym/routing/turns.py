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

_SHORTEST = 4  # steps; on less, backing out is as quick as waiting
_CONVOY_GAP = 2  # an agent may follow one that is no further in than this

# One for each direction of a lane: 2 × lane, and 2 × lane + 1 for the way back.
_WAY = row_type(
    steps=np.int32,
    nearest=np.int32,  # how far in its last traveller is; `steps` if it has none
    travellers=np.int32,
    wishers=np.int32,  # those who want to enter
    first_rank=np.int32,  # of the most urgent of them
)


class Lanes(NamedTuple):
    way: Ints  # [edge]: the way that it belongs to, or NONE
    along: Ints  # [edge]: the steps from its way's room to its tail
    ways: Table
    wishes: Ints  # [agent]: the way that it wants to enter, or NONE
    present: Ints  # [node]: its agents


def single_lanes(palace: Palace, agents: int) -> Lanes | None:
    chains = [
        [palace.index[edge.source], *waypoints, palace.index[edge.target]]
        for edge, waypoints in groupby(palace.corridors, palace.corridors.__getitem__)
        if edge.lanes == 1 and not edge.one_way and edge.steps >= _SHORTEST
    ]
    if not chains:
        return None
    way, along = np.full((2, len(palace.floor.head)), NONE, np.int32)
    ways = np.zeros(2 * len(chains), _WAY)
    for number, nodes in enumerate(each for chain in chains for each in (chain, chain[::-1])):
        edges = list(map(palace.edge, nodes, nodes[1:]))
        way[edges], along[edges], ways["steps"][number] = number, range(len(edges)), len(edges)
    return Lanes(way, along, ways, np.zeros(agents, np.int32), np.zeros(len(palace), np.int32))


@tight_kernel
def hold_back(floor: Floor, distances: Distances, trips: Trips, lanes: Lanes, targets: Ints) -> None:
    """Whoever has to wait gets its own place as its target. It can still be pushed."""
    for number in range(len(lanes.ways)):
        way = lanes.ways[number]
        way.nearest, way.travellers, way.wishers, way.first_rank = way.steps, 0, 0, len(targets)
    for place in trips.places:
        lanes.present[place] = 0
    for rank, agent in enumerate(trips.order):
        place, edge = trips.places[agent], _next_in_a_lane(floor, distances, trips, lanes, agent)
        lanes.present[place] += 1
        lanes.wishes[agent] = NONE
        if edge == NONE:
            continue
        way, along = lanes.ways[lanes.way[edge]], lanes.along[edge]
        if along > 0:
            way.nearest, way.travellers = min(way.nearest, along), way.travellers + 1
        elif not trips.pinned[agent]:
            lanes.wishes[agent], way.first_rank = lanes.way[edge], min(way.first_rank, rank)
            way.wishers += 1
    for agent, place in enumerate(trips.places):
        if lanes.wishes[agent] != NONE and _must_wait(floor, lanes, lanes.wishes[agent], place):
            targets[agent] = place


@inlined
def _must_wait(floor: Floor, lanes: Lanes, wish: int, room: int) -> bool:
    """Nobody waits where that would shut the others out: then priority decides, as anywhere else."""
    own, other = lanes.ways[wish], lanes.ways[wish ^ 1]
    is_their_turn = other.first_rank < own.first_rank and own.nearest > _CONVOY_GAP
    coming = other.travellers + other.wishers * int(is_their_turn)
    if floor.first[room + 1] - floor.first[room] > 1:  # they can pass through, one at a time
        return bool(coming > 0 and own.wishers < floor.capacity[room])
    return bool(0 < coming <= floor.capacity[room] - lanes.present[room])


@inlined
def _next_in_a_lane(floor: Floor, distances: Distances, trips: Trips, lanes: Lanes, agent: int) -> int:
    """The edge that an agent takes next, if every shortest way goes on along a single lane."""
    place, target, lacks, found = trips.places[agent], trips.targets[agent], trips.lacks[agent], NONE
    if target == NONE:
        return NONE
    left = hops_between(distances, floor, place, target, lacks)
    for edge in range(floor.first[place], floor.first[place + 1]):
        if (
            may_cross(floor, edge, lacks)
            and hops_between(distances, floor, floor.head[edge], target, lacks) < left
        ):
            if lanes.way[edge] == NONE:
                return NONE
            found = edge
    return found
