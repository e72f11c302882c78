"""A region's controller: who is free, and who gets a job that the region holds."""

from typing import NamedTuple

from palace_gym.compiled import Ints, Table, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances
from palace_gym.world.access import hops_to_job
from palace_gym.world.board import Board
from palace_gym.world.rules import NEVER

_FRESH = 3  # steps for which a controller counts on an agent that said it was free


class Controllers(NamedTuple):
    roster: Table  # [agent]: as it last reported; `rest` is the region that it is free in, or NONE
    turns: Ints  # [agent]: the step at which it was last given a job
    first_in: Ints  # [region]: scratch, for the chain of its free agents
    others: Ints


@tight_kernel
def take_roll(statuses: Table, first_controller: int, step: int, roster: Table) -> None:
    for i in range(len(statuses)):
        status = statuses[i]
        entry = roster[status.sender]
        if status.step >= entry.heard:
            entry.node, entry.lacks, entry.heard = status.node, status.lacks, status.step
            entry.rest = status.recipient - first_controller if status.row == NONE else NONE
    for number in range(len(roster)):
        entry = roster[number]
        if step - entry.heard >= _FRESH:
            entry.rest = NONE


@tight_kernel
def staff(
    floor: Floor,
    distances: Distances,
    board: Board,
    backlog: Table,
    first_controller: int,
    controllers: Controllers,
    by_cost: bool,
    timeout: int,
    assignments: Table,
) -> tuple[int, int]:
    """Assign what can be, and move the rest to the front of the backlog. Returns the count of each."""
    roster, count, left = controllers.roster, 0, 0
    controllers.first_in[:] = NONE
    for number in range(len(roster)):
        if roster[number].rest != NONE:
            controllers.others[number] = controllers.first_in[roster[number].rest]
            controllers.first_in[roster[number].rest] = number
    for i in range(len(backlog)):
        handoff = backlog[i]
        if board.step - handoff.step >= timeout or board.listings[handoff.row].serial != handoff.serial:
            continue
        chosen, least = NONE, NEVER
        number = controllers.first_in[handoff.recipient - first_controller]
        while number != NONE:
            hops = hops_to_job(distances, floor, roster[number], number, board.jobs[handoff.row])
            merit = hops if by_cost else controllers.turns[number]
            if roster[number].rest != NONE and hops != UNREACHABLE and merit <= least:
                chosen, least = number, merit
            number = controllers.others[number]
        if chosen == NONE:
            backlog[left] = handoff
            left += 1
            continue
        roster[chosen].rest, controllers.turns[chosen] = NONE, board.step
        assignment = assignments[count]
        assignment.sender = handoff.recipient
        assignment.recipient = chosen
        assignment.row = handoff.row
        assignment.serial = handoff.serial
        count += 1
    return count, left
