"""Which jobs go first when more are waiting than agents are free.

Strictly by deadline, each agent that comes free would cross the floor for the oldest job. The fleet would
then do less the further it fell behind.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, Table, inlined, inner, tight_kernel
from palace_gym.methods.kernel.allocators import keep_claims, roles_among
from palace_gym.palace.floor import Floor
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.access import hops_to_job
from palace_gym.world.state import AGENT

_SHORT_QUEUE = (8, 128)  # a job for each agent that is free or about to be, within these bounds
_BREADTH = 256  # the jobs of a long queue that an agent chooses among
_DEADLINE_PER_STEP = 32  # a step more of driving is worth a deadline that is so much earlier


class Backlog(NamedTuple):
    """Scratch."""

    claims: Ints  # [agent]
    free: Ints  # those who have no job, and none has been put first for
    future: Table  # [agent]: as it will be when it has delivered
    ready_in: Ints  # [agent]: the steps until then, or UNREACHABLE if it is not counted on
    taken: Flags  # [slot]: claimed, or put first


def new_backlog(agents: int, slots: int) -> Backlog:
    claims, free, ready_in = np.zeros((3, agents), np.int32)
    return Backlog(claims, free, np.zeros(agents, AGENT), ready_in, np.zeros(slots, np.bool_))


@inlined
def class_of(job: Table, step: int, ageing: int) -> int:
    waited = step - job["released"]
    return int(job["priority"] + (waited // ageing if waited >= ageing else 0))


@tight_kernel
def put_first(
    floor: Floor,
    distances: Distances,
    agents: Table,
    jobs: Table,
    queue: Ints,
    step: int,
    ageing: int,
    backlog: Backlog,
) -> None:
    """Move a job for each free agent to the front of the queue, class by class.

    In a class with a short queue, each job in turn is for the agent that could be there soonest, who may have
    to deliver first. In one with a long queue, each free agent has the nearest.
    """
    for slot in queue:
        backlog.taken[slot] = False
    for agent in agents:
        backlog.taken[agent.job] = False
    free = keep_claims(floor, distances, agents, jobs, backlog.claims, backlog.free, backlog.taken)
    roles = roles_among(agents, backlog.free[:free])
    if free == 0 or _count_waiting(jobs, queue, roles, backlog) <= free:
        return
    soon_free = _look_ahead(floor, distances, agents, jobs, step, backlog)
    short = min(max(free + soon_free, _SHORT_QUEUE[0]), _SHORT_QUEUE[1])
    front = first = 0
    while first < len(queue) and front < free:
        end = first
        rank = class_of(jobs[queue[first]], step, ageing)
        while end < len(queue) and class_of(jobs[queue[end]], step, ageing) == rank:
            end += 1
        if _count_waiting(jobs, queue[first:end], roles, backlog) <= short:
            front = _by_deadline(floor, distances, agents, jobs, queue[:end], first, front, free, backlog)
        else:
            front = _by_distance(floor, distances, agents, jobs, queue[:end], first, front, free, backlog)
        first = end
    _by_distance(floor, distances, agents, jobs, queue, front, front, free, backlog)  # nobody stands idle


@inlined
def _count_waiting(jobs: Table, slots: Ints, roles: int, backlog: Backlog) -> int:
    count = 0
    for slot in slots:
        count += int(not backlog.taken[slot] and jobs[slot].roles & roles != 0)
    return count


@inner
def _look_ahead(
    floor: Floor, distances: Distances, agents: Table, jobs: Table, step: int, backlog: Backlog
) -> int:
    """Fill in the future of those who are about to deliver, and count them.

    One that has lost time is expected to lose as much again, so no job waits long for one that is stuck.
    """
    count = 0
    for number in range(len(agents)):
        agent, job = agents[number], jobs[agents[number].job]
        backlog.ready_in[number] = UNREACHABLE
        is_on_last_leg = agent.carrying and agent.job != NONE and job.then == NONE and agent.target != NONE
        if not is_on_last_leg or agent.stalled or agent.charging or job.kind == codes.INQUIRY:
            continue
        to_go = hops_between(distances, floor, agent.node, agent.target, agent.lacks)
        leg = hops_between(distances, floor, job.at, agent.target, agent.lacks)
        if max(to_go, leg) == UNREACHABLE:
            continue
        lost = max(0, max(step, agent.busy_until) - agent.since + to_go - leg - job.pickup_dwell)
        backlog.ready_in[number] = max(0, agent.busy_until - step) + to_go + job.dropoff_dwell + lost
        backlog.future[number] = agent
        backlog.future[number].node = agent.target
        backlog.future[number].spent += to_go
        count += 1
    return count


@inner
def _by_deadline(
    floor: Floor,
    distances: Distances,
    agents: Table,
    jobs: Table,
    queue: Ints,
    first: int,
    front: int,
    free: int,
    backlog: Backlog,
) -> int:
    """The first `front` of the queue are for the first `front` of the free. Returns how many are then."""
    for at in range(first, len(queue)):
        slot = queue[at]
        if backlog.taken[slot]:
            continue
        nearest, soonest = NONE, UNREACHABLE
        for i in range(front, free):
            hops = hops_to_job(distances, floor, agents[backlog.free[i]], backlog.free[i], jobs[slot])
            if hops < soonest:
                nearest, soonest = i, hops
        if nearest == NONE:
            continue
        sooner = _sooner_agent(floor, distances, jobs[slot], soonest, backlog)
        if sooner == NONE:
            _pair(queue, at, nearest, front, backlog)
            front += 1
        else:
            backlog.ready_in[sooner] = UNREACHABLE
    return front


@inner
def _sooner_agent(floor: Floor, distances: Distances, job: Table, steps: int, backlog: Backlog) -> int:
    """Of those who have to deliver first, the one that would be there soonest, if within these steps."""
    sooner = NONE
    for number, ready_in in enumerate(backlog.ready_in):
        if ready_in <= steps:
            arrival = ready_in + hops_to_job(distances, floor, backlog.future[number], number, job)
            if arrival <= steps:
                sooner, steps = number, arrival
    return sooner


@inner
def _by_distance(
    floor: Floor,
    distances: Distances,
    agents: Table,
    jobs: Table,
    queue: Ints,
    first: int,
    front: int,
    free: int,
    backlog: Backlog,
) -> int:
    for i in range(front, free):
        number = backlog.free[i]
        nearest, least, seen = NONE, 0, 0
        for at in range(first, len(queue)):
            if backlog.taken[queue[at]]:
                continue
            job = jobs[queue[at]]
            hops = hops_to_job(distances, floor, agents[number], number, job)
            if hops == UNREACHABLE:
                continue
            cost = _DEADLINE_PER_STEP * hops + int(job.deadline)
            if nearest == NONE or cost < least:
                nearest, least = at, cost
            seen += 1
            if seen == _BREADTH:
                break
        if nearest != NONE:
            _pair(queue, nearest, i, front, backlog)
            front += 1
    return front


@inlined
def _pair(queue: Ints, at: int, i: int, front: int, backlog: Backlog) -> None:
    """Bring a job and a free agent to the front. The other jobs keep their order."""
    slot = queue[at]
    for place in range(at, front, -1):
        queue[place] = queue[place - 1]
    queue[front] = slot
    backlog.taken[slot] = True
    backlog.free[front], backlog.free[i] = backlog.free[i], backlog.free[front]
