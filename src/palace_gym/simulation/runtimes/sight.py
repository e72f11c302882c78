"""Driving by sight: towards one's target, never into a node that is seen to be full."""

import numpy as np

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Ints, Table, inner, row_type, tight_kernel
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.record.codes import NONE, NOWHERE
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import UNREACHABLE, Distances, row_to

_PATIENCE = 2  # blocked steps, after which it may back off
_LONGEST_RETREAT = 12

DRIVER = row_type(
    target=np.int32,
    nearest=np.int32,  # that it has been to that target
    blocked=np.int32,  # steps in a row
    setbacks=np.int32,  # retreats since it last got nearer
    retreat=np.int32,  # moves left of this one
    behind=np.int32,  # the node that it backs away from
)


@tight_kernel
def drive_by_sight(
    floor: Floor,
    distances: Distances,
    agents: Table,
    trips: Trips,
    wishes: Ints,
    occupants: Ints,
    driving: Ints,
    key: int,
    drivers: Table,
    moves: Ints,
) -> None:
    """`moves` has these agents staying. One that stays blocked backs off by lot, and further each time."""
    for agent in driving:
        place, target, driver = trips.places[agent], trips.targets[agent], drivers[agent]
        lot = draw(key, agent, 0)
        wish = wishes[agent]
        can_have_wish = wish >= 0 and (wish == place or occupants[wish] < floor.capacity[wish])
        if target == NONE or target == place:
            moves[agent] = wish if can_have_wish else place
            continue
        row = row_to(distances, floor, int(target), int(trips.lacks[agent]))
        hops = int(distances.hops[row, place])
        if driver.target != target or hops < driver.nearest:
            driver.target, driver.nearest = target, hops
            driver.setbacks = driver.retreat = 0
        if driver.retreat == 0:
            if wish == NOWHERE:
                moves[agent] = _free_neighbour(
                    floor, distances, trips, agent, row, occupants, hops, NONE, lot
                )
            elif can_have_wish:
                moves[agent] = wish
            is_blocked = (moves[agent] == place and wish != place) or agents[agent].held_for > 0
            driver.blocked = driver.blocked + 1 if is_blocked else 0
            if driver.blocked >= _PATIENCE and uniform(lot, 0, 1) < 0.5:
                driver.setbacks += 1
                driver.retreat = 1 + draw(lot, 0, 2) % min(driver.setbacks, _LONGEST_RETREAT)
                driver.blocked, driver.behind = 0, NONE
        if driver.retreat > 0:
            moves[agent] = _free_neighbour(
                floor, distances, trips, agent, row, occupants, UNREACHABLE, driver.behind, lot
            )
            driver.retreat -= 1
            driver.behind = place if moves[agent] != place else driver.behind


@inner
def _free_neighbour(
    floor: Floor,
    distances: Distances,
    trips: Trips,
    agent: int,
    row: int,
    occupants: Ints,
    under: int,
    shunned: int,
    lot: int,
) -> int:
    """One by lot of those that are less than `under` from its target, or else its own node."""
    chosen = place = int(trips.places[agent])
    highest = -1
    for edge in range(floor.first[place], floor.first[place + 1]):
        node = int(floor.head[edge])
        is_free = occupants[node] < floor.capacity[node] and may_cross(floor, edge, int(trips.lacks[agent]))
        if is_free and node != shunned and distances.hops[row, node] < under and draw(lot, node, 3) > highest:
            chosen, highest = node, draw(lot, node, 3)
    return chosen
