"""The default allocator, inside the compiled step."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints, inner
from palace_gym.methods.kernel.allocators import assign_nearest
from palace_gym.methods.kernel.backlog import Backlog, new_backlog, put_first
from palace_gym.methods.kernel.schedulers import EarliestDeadlineFirst, rate_jobs
from palace_gym.ordering import sort_descending
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances
from palace_gym.world.state import State


class AllocationBuffers(NamedTuple):
    """Scratch for handing out jobs."""

    ageing: int
    strict_order: bool
    urgency: Floats  # [slot]
    earliness: Ints  # [slot]: the greater, the sooner it was released
    taken: Flags  # [slot]
    queue: Ints
    free: Ints
    backlog: Backlog


def new_allocation_buffers(agents: int, slots: int) -> AllocationBuffers:
    earliness, queue = np.zeros((2, slots), np.int64)
    edf = EarliestDeadlineFirst()
    taken = np.zeros(slots, np.bool_)
    free = np.zeros(agents, np.int32)
    backlog = new_backlog(agents, slots)
    return AllocationBuffers(
        edf.ageing, edf.strict_order, np.zeros(slots), earliness, taken, queue, free, backlog
    )


@inner
def hand_out(
    floor: Floor, state: State, distances: Distances, allocation: AllocationBuffers, claims: Ints
) -> None:
    """What `Kernel.claim` gives with `greedy` and `edf`."""
    jobs, queue, count = state.jobs, allocation.queue, state.clock[0].shortlisted
    for i, slot in enumerate(state.shortlist[:count]):
        queue[i], allocation.earliness[slot], allocation.taken[slot] = slot, -jobs[slot].id, False
    for number in range(len(state.agents)):
        allocation.taken[state.agents[number].job] = False
    if count == 0:
        claims[:] = NONE
        return
    rate_jobs(jobs, queue[:count], state.clock[0].step, allocation.ageing, allocation.urgency)
    sort_descending(queue, count, allocation.urgency)  # type: ignore[arg-type]
    first = 0
    for end in range(1, count + 1):  # of equally urgent jobs, the older goes first
        if end == count or allocation.urgency[queue[end]] != allocation.urgency[queue[first]]:
            sort_descending(queue[first:], end - first, allocation.earliness)
            first = end
    if not allocation.strict_order:
        step, ageing = state.clock[0].step, allocation.ageing
        put_first(floor, distances, state.agents, jobs, queue[:count], step, ageing, allocation.backlog)
    assign_nearest(
        floor, distances, state.agents, jobs, queue[:count], claims, allocation.free, allocation.taken
    )
