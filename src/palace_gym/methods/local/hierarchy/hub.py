"""The hub: which region gets which job, and for how long."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, inlined, row_type, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.world.board import Board

TICKET = row_type(serial=np.int64, region=np.int64, heard=np.int64)
TALLIES = ("handoffs", "cross_region_handoffs", "handoff_timeouts")
_HANDOFFS, _CROSS_REGION, _TIMEOUTS = range(len(TALLIES))


class Hub(NamedTuple):
    tickets: Table  # [row]: where a job was handed, and when that was last acknowledged
    spare: Ints  # [region, role]
    nearest: Ints  # [region, i]: all regions, the nearest first
    tally: Ints


@tight_kernel
def unleased(board: Board, edition: int, acknowledgements: Table, hub: Hub, timeout: int, rows: Ints) -> int:
    """Move to the front the jobs of the hub's edition that no region holds, and count them."""
    for i in range(len(acknowledgements)):
        ticket = hub.tickets[acknowledgements[i].row]
        if ticket.serial == acknowledgements[i].serial:
            ticket.heard = board.step
    count = 0
    for row in rows:
        listing, ticket = board.listings[row], hub.tickets[row]
        is_leased = ticket.serial == listing.serial and board.step - ticket.heard < timeout
        rows[count] = row
        count += int(listing.opened <= edition < listing.closed and not is_leased)
    return count


@tight_kernel
def deal(floor: Floor, board: Board, queue: Ints, hub: Hub, handoffs: Table) -> tuple[int, int]:
    """Hand each job to the nearest region with an agent to spare. Returns how many, and the rest's roles."""
    count, wanted, roles = 0, 0, _roles_to_spare(hub.spare)
    for row in queue:
        job, listing, ticket = board.jobs[row], board.listings[row], hub.tickets[row]
        was_handed = ticket.serial == listing.serial
        if job.roles & roles == 0:
            wanted |= job.roles
            continue
        home = floor.zone[job.target]
        region, role = _region_for(hub, home, job.roles, ticket.region if was_handed else NONE)
        if role == NONE:
            continue
        hub.spare[region, role] -= 1
        roles = _roles_to_spare(hub.spare)
        ticket.serial, ticket.region, ticket.heard = listing.serial, region, board.step
        handoffs[count].recipient += region
        handoffs[count].row, handoffs[count].serial = row, listing.serial
        count += 1
        hub.tally[_HANDOFFS] += 1
        hub.tally[_CROSS_REGION] += int(region != home)
        hub.tally[_TIMEOUTS] += int(was_handed)
    return count, wanted


@inlined
def _roles_to_spare(spare: Ints) -> int:
    roles = 0
    for role in range(spare.shape[1]):
        for region in range(len(spare)):
            if spare[region, role] > 0:
                roles |= 1 << role
                break
    return roles


@inlined
def _region_for(hub: Hub, home: int, roles: int, failed: int) -> tuple[int, int]:
    """A region and a role. The region that has just failed comes last. With none, the role is NONE."""
    fallback = NONE
    for region in hub.nearest[home]:
        for role in range(hub.spare.shape[1]):
            if hub.spare[region, role] > 0 and (roles >> role) & 1:
                if region != failed:
                    return region, role
                fallback = role
    return failed, fallback
