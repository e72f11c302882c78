"""Everyone takes their own shortest path, and steps aside by lot after a hold. Nothing is reserved."""

import numpy as np

from palace_gym.chance import draw
from palace_gym.compiled import Flags, Ints, Table, inlined, row_type, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.routing.trips import FORBIDDEN, STAY, Trips

WALKER = row_type(
    target=np.int32,
    best=np.int32,  # the nearest that it has come to this target
    setbacks=np.int32,  # holds since then
    aside=np.int32,  # steps of the sidestep that are left
    came_from=np.int32,
)
_LONGEST_SIDESTEP = 24


@tight_kernel
def walk(
    floor: Floor, trips: Trips, scores: Ints, held: Flags, key: int, walkers: Table, jams: Flags, moves: Ints
) -> None:
    """Fill `moves`. `jams` is scratch, all false, that marks the nodes of held agents."""
    for agent in range(len(moves)):
        jams[trips.places[agent]] |= held[agent]
    for agent in range(len(moves)):
        walker, place, lot = walkers[agent], trips.places[agent], draw(key, agent, 0)
        if trips.targets[agent] != walker.target or scores[agent, STAY] < walker.best:
            walker.target, walker.best, walker.setbacks = trips.targets[agent], scores[agent, STAY], 0
        # An agent with nowhere to go is never held, so it takes its cue from its neighbours.
        if held[agent] or (scores[agent, STAY] == 0 and _is_beside_jam(floor, jams, place)):
            # The longer it has been stuck, the further it may back off: a long passage takes that.
            walker.setbacks += 1
            walker.came_from = place
            walker.aside = (lot >> 8) % (2 + min(walker.setbacks // 2, _LONGEST_SIDESTEP))
        if trips.pinned[agent]:
            moves[agent] = place
        else:
            moves[agent] = _choose(floor, scores[agent], place, walker.aside > 0, walker.came_from, lot)
        walker.aside, walker.came_from = max(0, walker.aside - 1), place
    for agent in range(len(moves)):
        jams[trips.places[agent]] = False


@inlined
def _is_beside_jam(floor: Floor, jams: Flags, place: int) -> bool:
    is_beside = False
    for way in range(floor.first_in[place], floor.first_in[place + 1]):
        is_beside |= jams[floor.tail_in[way]]
    return is_beside


@inlined
def _choose(floor: Floor, scores: Ints, place: int, aside: bool, came_from: int, lot: int) -> int:
    """The best move; or to step aside, any move but back. Ties go by lot."""
    first = floor.first[place]
    choice, least = place, int(FORBIDDEN if aside else scores[STAY]) << 16
    for edge in range(first, floor.first[place + 1]):
        if scores[edge - first] != FORBIDDEN and not (aside and floor.head[edge] == came_from):
            rank = int(0 if aside else scores[edge - first]) << 16 | draw(lot, edge, 0) & 0xFFFF
            if rank < least:
                choice, least = floor.head[edge], rank
    return choice
