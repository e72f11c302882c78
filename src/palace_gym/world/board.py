"""The job board: what has been on offer lately, and what each agent can know of it.

The board is announced every step and stored once. An agent knows the last edition that reached it,
and what it senses. So a listing outlives its job, for as long as someone might still believe in it.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, inlined, inner, row_type, steady, tight_kernel
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances
from palace_gym.world.access import hops_to_job, is_eligible
from palace_gym.world.rules import JOB, NEVER

MEMORY = 40  # steps after which an agent no longer trusts an edition
MOST_SENSED = 12
NO_EDITION = -NEVER
_SENSED_PER_NODE = 2
_UNLISTED = -2

LISTING = row_type(
    serial=np.int64,  # counts listings from 1; a row is reused, its serial never
    slot=np.int32,  # of the job in the world
    opened=np.int32,
    closed=np.int32,  # NEVER while it is on offer
    beside=np.int32,  # the next open listing at the same node
)


class Board(NamedTuple):
    jobs: Table  # [row]: a job as it was offered
    listings: Table
    queue: Ints  # the rows that someone may believe open, most urgent first
    editions: Ints  # [agent]: the step of the last announcement that it got
    sensed: Ints  # [agent, i]: open rows nearby that it could take, nearest first; NONE ends them
    radius: int
    step: int


def new_rows(count: int) -> tuple[Table, Table]:
    listings = np.zeros(count, LISTING)
    listings["closed"] = NO_EDITION
    return np.zeros(count, JOB), listings


@tight_kernel
def post(
    offers: Table, slots: Ints, step: int, serial: int, jobs: Table, listings: Table, row_of: Ints
) -> int:
    """List the offers in these slots, and close the other listings. Returns the last serial.

    `row_of` is scratch, all NONE.
    """
    for slot in slots:
        row_of[slot] = _UNLISTED if offers[slot].open else NONE
    for row in range(len(listings)):
        listing = listings[row]
        if listing.closed == NEVER:
            offer = offers[listing.slot]
            if row_of[listing.slot] != NONE and offer.id == jobs[row].id and offer.status == jobs[row].status:
                row_of[listing.slot] = row
            else:
                listing.closed = step
    row = 0
    for slot in slots:
        if row_of[slot] == _UNLISTED:
            while listings[row].closed >= step - MEMORY:
                row += 1
            serial += 1
            jobs[row], listing = offers[slot], listings[row]
            listing.serial = serial
            listing.slot = slot
            listing.opened = step
            listing.closed = NEVER
        row_of[slot] = NONE
    return serial


@steady
@tight_kernel
def sense(floor: Floor, agents: Table, board: Board, first_at: Ints, seen_by: Ints, frontier: Ints) -> None:
    """Fill `board.sensed` for those who carry nothing. `first_at` and `seen_by` are NONE, and left so."""
    for row in board.queue[::-1]:
        if board.listings[row].closed == NEVER:
            board.listings[row].beside = first_at[board.jobs[row].target]
            first_at[board.jobs[row].target] = row
    board.sensed[:] = NONE
    for number in range(len(agents) if len(board.queue) else 0):
        if not agents[number].carrying:
            _look_around(floor, agents[number], number, board, first_at, seen_by, frontier)
    for row in board.queue:
        first_at[board.jobs[row].target] = NONE


@inner
def _look_around(
    floor: Floor, agent: Table, number: int, board: Board, first_at: Ints, seen_by: Ints, frontier: Ints
) -> None:
    frontier[0], seen_by[agent["node"]] = agent["node"], number
    done, size, count = 0, 1, 0
    for hops in range(board.radius + 1):
        for node in frontier[done:size]:
            done += 1
            row = first_at[node]
            most = min(count + _SENSED_PER_NODE, MOST_SENSED)
            while row != NONE and count < most:
                if is_eligible(agent, number, board.jobs[row]):
                    board.sensed[number, count] = row
                    count += 1
                row = board.listings[row].beside
            for edge in range(floor.first[node], floor.first[node + 1] if hops < board.radius else 0):
                if seen_by[floor.head[edge]] == NONE and may_cross(floor, edge, int(agent["lacks"])):
                    frontier[size], seen_by[floor.head[edge]] = floor.head[edge], number
                    size += 1
    for node in frontier[:size]:
        seen_by[node] = NONE


@inlined
def was_announced(board: Board, number: int, row: int) -> bool:
    """Whether the edition that an agent trusts lists this row."""
    edition, listing = board.editions[number], board.listings[row]
    return bool(board.step - edition <= MEMORY and listing.opened <= edition < listing.closed)


@inlined
def believed_hops(
    floor: Floor, distances: Distances, board: Board, agent: Table, number: int, row: int
) -> int:
    """How far an agent is from a job that it believes open; else UNREACHABLE. Sight beats hearsay."""
    hops = hops_to_job(distances, floor, agent, number, board.jobs[row])
    is_believed = (
        board.listings[row].closed == NEVER if hops <= board.radius else was_announced(board, number, row)
    )
    return hops if is_believed else UNREACHABLE
