"""What it is to be stuck, in a deadlock or a livelock alike: to come no nearer than one has been."""

import numpy as np

from palace_gym.compiled import Flags, Ints, Table, row_type, steady, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import UNREACHABLE, Distances, row_to

HEADWAY = row_type(
    target=np.int32,
    lacks=np.int64,
    best=np.int32,  # the nearest that it has been
    waited=np.float64,  # the steps since then in which it was free to move, and was not waiting its turn
    milestone=np.int32,  # its `best` when it last had gained several moves
    delay=np.int32,  # such steps since then, each counted in full
)
_MILESTONE_MOVES = 5  # more than it can gain and lose again unseen, between two looks


@steady
@tight_kernel
def track_headway(
    floor: Floor,
    distances: Distances,
    trips: Trips,
    narrow: Flags,
    is_excused: Flags,
    headway: Table,
    rows: Ints,
    patience: int,
    steps: int,
) -> int:
    """The agent that is furthest past its patience, or NONE. `rows` gets each agent's row of distances.

    `steps` have passed since the last call. In a hall the less urgent give way to the more, so a step of the
    second counts half, and so on.
    """
    for agent in range(len(rows)):
        target = trips.targets[agent]
        rows[agent] = NONE if target == NONE else row_to(distances, floor, target, trips.lacks[agent])
    stuck, most, rank = NONE, float(patience), 0
    for agent in trips.order:
        own, place = headway[agent], trips.places[agent]
        left = 0 if rows[agent] == NONE else int(distances.hops[rows[agent], place])
        if left == UNREACHABLE:
            rows[agent], left = NONE, 0
        is_new_trip = left == 0 or trips.targets[agent] != own.target
        if is_new_trip or left <= own.milestone - _MILESTONE_MOVES:
            own.milestone, own.delay = left, 0
        if is_new_trip or left < own.best:
            own.target, own.best = trips.targets[agent], left
            own.waited = 0
        elif trips.lacks[agent] != own.lacks or own.best == 0:  # its distances are on a new scale
            own.best = own.milestone = left
        own.lacks = trips.lacks[agent]
        if left > 0 and not (trips.pinned[agent] or is_excused[agent]):
            rank += 1
            own.delay += steps
            own.waited += steps if narrow[place] else steps / rank
            if own.waited >= most:
                stuck, most = agent, own.waited
    return stuck
