"""Making room at the end of a long single lane.

An agent may come to a full room that nobody can leave but through it, as when the other exits need a
token. First it is given right of way. If that does not get it in, an occupant is, all the way back.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, inlined, tight_kernel
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.record.codes import NONE
from palace_gym.routing.trips import Trips
from palace_gym.routing.turns import Lanes

_PATIENCE = 3  # steps at a full room's door before right of way, and as many again before an eviction
_CROSSINGS = 2  # an eviction is given up after the time that these would take


class Evictions(NamedTuple):
    """One entry for each agent."""

    shut_out: Ints  # the steps that it has stood at a full room's door
    refuge: Ints  # the room that it has to go to
    left: Ints  # the steps that it has for that; 0 unless it is being evicted


def new_evictions(agents: int) -> Evictions:
    return Evictions(*np.zeros((3, agents), np.int32))


@tight_kernel
def make_room(
    floor: Floor, trips: Trips, lanes: Lanes, evictions: Evictions, targets: Ints, first: Flags
) -> None:
    """Call it after `hold_back`. It changes the `targets` of the evicted, and marks who goes `first`."""
    for agent in trips.order:
        edge = lanes.edges[agent]
        if edge == NONE or trips.pinned[agent] or not _is_at_a_full_door(lanes, edge):
            evictions.shut_out[agent] = 0
            continue
        evictions.shut_out[agent] += 1
        first[agent] = evictions.shut_out[agent] > _PATIENCE
        if evictions.shut_out[agent] > 2 * _PATIENCE:
            evictions.shut_out[agent] = 0
            first[agent] = False
            _evict(floor, trips, lanes, evictions, edge)
    for agent in trips.order:
        is_over = evictions.left[agent] == 0 or trips.places[agent] == evictions.refuge[agent]
        evictions.left[agent] = 0 if is_over else evictions.left[agent] - 1
        if not is_over:
            targets[agent], first[agent] = evictions.refuge[agent], True


@inlined
def _is_at_a_full_door(lanes: Lanes, edge: int) -> bool:
    beyond = lanes.ways[lanes.way[edge] ^ 1]
    return bool(lanes.along[edge] == beyond.steps - 1 and lanes.present[beyond.room] >= beyond.capacity)


@inlined
def _evict(floor: Floor, trips: Trips, lanes: Lanes, evictions: Evictions, edge: int) -> None:
    """The most urgent occupant that wants that way anyhow, else the least urgent."""
    chosen, way, out = NONE, lanes.ways[lanes.way[edge]], floor.reverse[edge]
    for agent in trips.order:
        is_inside = trips.places[agent] == floor.head[edge] and not trips.pinned[agent]
        if is_inside and may_cross(floor, out, trips.lacks[agent]):
            chosen = agent
            if lanes.edges[agent] == out:
                break
    if chosen != NONE:
        evictions.refuge[chosen], evictions.left[chosen] = way.room, _CROSSINGS * way.steps
