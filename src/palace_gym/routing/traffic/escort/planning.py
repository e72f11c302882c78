"""From a stuck agent to the moves that free it, or to the verdict that none can."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Words
from palace_gym.palace.floor import NO_EDGE, Floor
from palace_gym.routing.traffic.escort.arrangement import Arrangement, BlockedError, Turn
from palace_gym.routing.traffic.escort.exhaustive import Exhaustive
from palace_gym.routing.traffic.escort.hops import Hops
from palace_gym.routing.traffic.limits import Batteries, Blocks
from palace_gym.routing.traffic.topology import topology_of, usable_edges
from palace_gym.routing.trips import Trips


class EscortPlan(NamedTuple):
    turns: list[Turn]  # none if no way was found
    is_impossible: bool = False  # there is none, while the floor stays as it is


def plan_escort(
    floor: Floor,
    blocks: Blocks,
    batteries: Batteries,
    trips: Trips,
    agent: int,
    to_go: Words,
    far_enough: Flags,
    may_strand: bool,
) -> EscortPlan:
    """Take an agent towards its target, as far as the first node that is `far_enough`."""
    target, arrangement = int(trips.targets[agent]), Arrangement(floor, blocks, batteries, trips, agent)
    is_open = (arrangement.capacity[floor.tail] > 0) & (arrangement.capacity[floor.head] > 0)
    usable = usable_edges(floor, int(trips.lacks[agent])) & is_open
    topology = topology_of(floor, usable, arrangement.capacity)
    if not topology.around(arrangement.place)[target]:
        return EscortPlan([], is_impossible=True)
    for counts_on_rings in (False, True):
        planner = Hops(topology, arrangement, counts_on_rings)
        hops = planner.search(target, to_go)
        with suppress(BlockedError):
            for hop, following in zip(hops, [*hops[1:], None], strict=False):
                planner.take(hop, following)
                if following is None or far_enough[hop.head]:
                    return EscortPlan(arrangement.turns)
        arrangement = Arrangement(floor, blocks, batteries, trips, agent)
    if not hops and _is_plain(floor, trips, usable, is_open):
        return EscortPlan([], is_impossible=True)
    exhaustive = Exhaustive(arrangement, may_strand)
    turns = exhaustive.search(target, to_go)
    return EscortPlan(turns, is_impossible=not turns and exhaustive.is_complete)


def _is_plain(floor: Floor, trips: Trips, usable: Flags, is_open: Flags) -> bool:
    """Whether every edge is two-way, and the same for everyone."""
    is_two_way = (floor.reverse != NO_EDGE) & usable[floor.reverse]
    floors = (usable_edges(floor, lacks) & is_open for lacks in np.unique(trips.lacks).tolist())
    return bool(is_two_way[usable].all()) and all(np.array_equal(usable, other) for other in floors)
