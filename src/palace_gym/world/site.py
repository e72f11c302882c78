"""What a real site adds to a floor: lengths, turning, dwell, blocks, lifts and batteries.

On a plain floor `Rules.site` is None. Code that takes a site is then compiled to nothing.
"""

from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, frozen, inlined, row_type
from palace_gym.record.codes import NONE, TURN_LEFT, TURN_RIGHT

TICKS_PER_STEP = 1 << 16  # moves keep their fractions of a step, so that a long trip gathers no rounding
NO_BATTERY = 2**31 - 1
FULL_TURN = 36_000  # bearings are in hundredths of a degree, clockwise from east on a grid

SITE_EDGE = row_type(
    metres=np.float64,
    limit=np.float64,  # metres a step
    bearing=np.int32,  # NONE where it has no direction on the plan
    lift=np.int32,  # or NONE
    origin=np.int16,  # the lift's stops that it joins
    destination=np.int16,
)
BLOCK = row_type(capacity=np.int32, same_direction=np.bool_)
LIFT = row_type(ride=np.int32, capacity=np.int32)

# What changes in a run. An agent is present from the step in which it is bound for a place until it has left.
NODE_USE = row_type(
    present=np.int32,
    cleared=np.int32,  # the step by which all who are leaving will have left
    booked=np.int32,  # of a charger: the agents that are sent to it
)
BLOCK_USE = row_type(
    present=np.int32,
    way=np.int32,  # the edge by which they came in; NONE for those who started there
    admitted=np.int32,  # scratch for the shield, as are the next two
    admitted_way=np.int32,
    occupant=np.int32,
)
LIFT_USE = row_type(
    stop=np.int32,  # where the cabin is once its last ride is over
    free_at=np.int32,  # and when
    edge=np.int32,  # of that ride
    departs=np.int32,
    riders=np.int32,
    admitted=np.int32,  # scratch for the shield, as is the next
    admitted_edge=np.int32,
)


class Site(NamedTuple):
    edges: Table
    speeds: Floats  # [role]: metres a step
    dwell: Ints  # [node]
    first_block: Ints  # a node's blocks are block_of[first_block[node] .. first_block[node + 1]]
    block_of: Ints
    blocks: Table
    lifts: Table
    chargers: Ints  # nodes; none without batteries
    to_charger: Ints  # [role, node]: the moves to the nearest
    turn_steps: int  # for a quarter turn; 0 without turning
    first_heading: int  # a bearing, or NONE
    range: int  # moves on a full battery; 0 without batteries
    charge_steps: int  # from empty to full
    threshold: int  # moves; with fewer left, an agent goes to charge

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen, (Site, *self)


@inlined
def is_turn(decision: int) -> bool:
    return decision == TURN_RIGHT or decision == TURN_LEFT


@inlined
def has_turning(site: Site | None) -> bool:
    if site is None:
        return False
    return site.turn_steps > 0


@inlined
def memberships(site: Site, node: int) -> range:
    """Where `block_of` has a node's blocks."""
    return range(site.first_block[node], site.first_block[node + 1])


@inlined
def is_in_block(site: Site, node: int, block: int) -> bool:
    is_in = False
    for index in memberships(site, node):
        is_in |= site.block_of[index] == block
    return is_in


@inlined
def can_join(site: Site, use: Table, edge: int, step: int) -> bool:
    """Whether a lift's last ride goes this way, has not yet left, and has room."""
    capacity = site.lifts[site.edges[edge].lift].capacity
    return bool(use["edge"] == edge and use["departs"] >= step and use["riders"] < capacity)


@inlined
def dwell_at(site: Site | None, node: int, of_job: int) -> int:
    """The steps that a pick-up or a drop-off takes."""
    if site is None:
        return 0
    return int(site.dwell[node]) + of_job


@inlined
def spare_moves(site: Site | None, role: int, end: int, moves: int) -> int:
    """What is left of a full battery after so many moves, and from their end to a charger."""
    if site is None:
        return NO_BATTERY
    return NO_BATTERY if site.range == 0 else site.range - moves - int(site.to_charger[role, end])


def new_uses(site: Site | None, starts: Ints) -> tuple[Table, Table, Table]:
    """Of the nodes, the blocks and the lifts. A cabin starts at its first stop."""
    if site is None:
        return np.zeros(0, NODE_USE), np.zeros(0, BLOCK_USE), np.zeros(0, LIFT_USE)
    nodes = np.zeros(len(site.dwell), NODE_USE)
    nodes["present"] = np.bincount(starts, minlength=len(nodes))
    blocks = np.zeros(len(site.blocks), BLOCK_USE)
    np.add.at(blocks["present"], site.block_of, np.repeat(nodes["present"], np.diff(site.first_block)))
    lifts = np.zeros(len(site.lifts), LIFT_USE)
    blocks["way"] = lifts["edge"] = NONE
    return nodes, blocks, lifts
