"""The job that each agent has in mind, and when it gives that up."""

import numpy as np

from palace_gym.compiled import Table, inlined, row_type, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances
from palace_gym.world.access import hops_to_job, is_available
from palace_gym.world.board import MEMORY, Board, was_announced
from palace_gym.world.local_view import LocalView
from palace_gym.world.rules import NEVER

_PATIENCE = 30  # steps without getting nearer
_SHUNNED_FOR = 40
_DOUBT_PER_STEP = 4

INTENTION = row_type(
    row=np.int32,  # of the board, or NONE
    serial=np.int64,
    hops=np.int32,
    confirmed=np.int32,  # the step of its latest evidence that the job is open
    best=np.int32,  # the nearest that it has been, and when
    best_at=np.int32,
    shunned=np.int64,  # the serial of a job that it has found gone or could not get to, and until when
    shunned_until=np.int32,
)


def new_intentions(agents: int) -> Table:
    intentions = np.zeros(agents, INTENTION)
    intentions["row"] = NONE
    return intentions


def review(view: LocalView, intentions: Table, listens: bool = True) -> None:
    """Drop each intention that its agent has carried out or has reason to give up."""
    _review(view.floor, view.distances, view.board, view.agents, intentions, listens)


@inlined
def is_free(agent: Table, intention: Table) -> bool:
    return bool(intention["row"] == NONE and is_available(agent))


@inlined
def shuns(board: Board, intention: Table, row: int) -> bool:
    return bool(
        intention["shunned"] == board.listings[row].serial and board.step < intention["shunned_until"]
    )


@inlined
def doubt(board: Board, number: int, hops: int) -> int:
    """How much further a job counts for being out of sight, when the agent's news of it is old."""
    return 0 if hops <= board.radius else _DOUBT_PER_STEP * int(board.step - board.editions[number])


@inlined
def intend(board: Board, intention: Table, row: int, hops: int, confirmed: int) -> None:
    intention["row"], intention["serial"], intention["hops"] = row, board.listings[row].serial, hops
    intention["confirmed"], intention["best"], intention["best_at"] = confirmed, hops, board.step


@inlined
def accept(
    floor: Floor,
    distances: Distances,
    board: Board,
    agent: Table,
    number: int,
    intention: Table,
    order: Table,
) -> None:
    """Take on the job that a message names by `row` and `serial`, if the agent is free and could do it."""
    row = int(order["row"])
    if (
        is_free(agent, intention)
        and board.listings[row].serial == order["serial"]
        and not shuns(board, intention, row)
    ):
        hops = hops_to_job(distances, floor, agent, number, board.jobs[row])
        if hops != UNREACHABLE and (hops > board.radius or board.listings[row].closed == NEVER):
            intend(board, intention, row, hops, int(order["step"]))


@tight_kernel
def _review(
    floor: Floor, distances: Distances, board: Board, agents: Table, intentions: Table, listens: bool
) -> None:
    for number in range(len(agents)):
        agent, intention = agents[number], intentions[number]
        row = intention.row
        if row == NONE:
            continue
        listing = board.listings[row]
        if not is_available(agent) or listing.serial != intention.serial:
            intention.row = NONE
            continue
        intention.hops = hops_to_job(distances, floor, agent, number, board.jobs[row])
        is_gone = intention.hops == UNREACHABLE
        if intention.hops <= board.radius:
            is_gone, intention.confirmed = listing.closed != NEVER, board.step
        elif listens and board.editions[number] > intention.confirmed:
            is_gone |= not was_announced(board, number, row)
            intention.confirmed = board.editions[number]
        if intention.hops < intention.best:
            intention.best, intention.best_at = intention.hops, board.step
        intention.best_at += int(agent.busy_until > board.step)  # waiting for a lift is no jam
        if (
            is_gone
            or board.step - intention.confirmed >= MEMORY
            or board.step - intention.best_at > _PATIENCE
        ):
            intention.row = NONE
            intention.shunned = intention.serial
            intention.shunned_until = board.step + _SHUNNED_FOR
