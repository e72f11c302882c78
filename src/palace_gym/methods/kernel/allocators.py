"""Allocators: who goes for which job."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from palace_gym.compiled import Flags, Floats, Ints, Table, inlined, inner, steady, tight_kernel
from palace_gym.methods.contract import Part
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.access import are_available, hops_to_job, is_available, is_eligible
from palace_gym.world.rules import MAX_ROLES
from palace_gym.world.view import View

_IMPOSSIBLE = 1e9


class Allocator(Part):
    # Whether it gives out the head of the queue, so that the scheduler may say which jobs those are.
    serves_in_turn = False

    def assign(self, view: View, queue: Ints) -> ArrayLike:
        """A job's slot or -1 for each agent. `queue` holds the open jobs, most urgent first.

        What it says for an agent that is carrying is ignored. It is not asked while no job is open.
        """
        raise NotImplementedError(f"{type(self).__name__} has no `assign(self, view, queue)`")


class Greedy(Allocator):
    """Each job in turn goes to the nearest permitted free agent, who keeps it."""

    serves_in_turn = True

    def assign(self, view: View, queue: Ints) -> Ints:
        claims, free = np.empty((2, len(view.agents)), np.int32)
        taken = np.zeros(len(view.jobs), np.bool_)
        _assign_nearest(view.floor, view.distances, view.agents, view.jobs, queue, claims, free, taken)
        return np.asarray(claims)


@inner
def keep_claims(
    floor: Floor, distances: Distances, agents: Table, jobs: Table, claims: Ints, free: Ints, taken: Flags
) -> int:
    """Keep the claims that still make sense, list the agents without one in `free`, and count those."""
    count = 0
    for number in range(len(agents)):
        agent, slot = agents[number], agents[number].job
        claims[number] = NONE
        if not is_available(agent):
            continue
        is_open = slot != NONE and jobs[slot].open and not taken[slot]
        if is_open and hops_to_job(distances, floor, agent, number, jobs[slot]) != UNREACHABLE:
            claims[number] = slot
            taken[slot] = True
        else:
            free[count] = number
            count += 1
    return count


@inlined
def roles_among(agents: Table, members: Ints) -> int:
    roles = 0
    for number in members:
        roles |= 1 << agents[number].role
    return roles


@tight_kernel
def assign_nearest(
    floor: Floor,
    distances: Distances,
    agents: Table,
    jobs: Table,
    queue: Ints,
    claims: Ints,
    free: Ints,
    taken: Flags,
) -> None:
    count = keep_claims(floor, distances, agents, jobs, claims, free, taken)
    roles = roles_among(agents, free[:count])
    for slot in queue:
        if taken[slot] or jobs[slot].roles & roles == 0:
            continue
        nearest, least = NONE, UNREACHABLE
        for i in range(count):
            agent, job = agents[free[i]], jobs[slot]
            if not is_eligible(agent, free[i], job):
                continue
            hops = hops_between(distances, floor, agent.node, job.target, agent.lacks)
            if hops < least and hops_to_job(distances, floor, agent, free[i], job) != UNREACHABLE:
                nearest, least = i, hops
        if nearest != NONE:
            claims[free[nearest]] = slot
            count -= 1
            free[nearest] = free[count]
            roles = roles_among(agents, free[:count])


_assign_nearest = steady(assign_nearest)


@dataclass
class Matching(Allocator):
    """The assignment of least total cost, worked out afresh among all who carry nothing.

    A pair costs its distance, less `priority_weight` steps a class and `waiting_weight` for each step
    that the job has waited. Each role looks at its most urgent jobs only: `breadth` for each of its
    free agents, plus 32, and at most `max_jobs`.
    """

    priority_weight: Annotated[float, Field(ge=0, le=1e6)] = 30.0
    waiting_weight: Annotated[float, Field(ge=0, le=100)] = 0.1
    breadth: Annotated[int, Field(ge=1, le=10**6)] = 4
    max_jobs: Annotated[int, Field(ge=1, le=10**6)] = 1_000

    def assign(self, view: View, queue: Ints) -> Ints:
        free = np.flatnonzero(are_available(view.agents))
        takers, slots = self.pair(view, view.agents, free, queue)
        claims = np.full(len(view.agents), NONE, np.int32)
        claims[takers] = slots
        return claims

    def worth(self, view: View, slots: Ints) -> Floats:
        """Of each job, in steps of travel."""
        waited = view.step - view.jobs["released"][slots]
        return np.asarray(self.priority_weight * view.jobs["priority"][slots] + self.waiting_weight * waited)

    def pair(self, view: View, agents: Table, free: Ints, queue: Ints) -> tuple[Ints, Ints]:
        """Some of the `free` agents, and for each a job of the queue."""
        from scipy.optimize import linear_sum_assignment  # slow to import, and only needed here

        team = np.bincount(agents["role"][free], minlength=MAX_ROLES)
        quota = np.where(team > 0, np.minimum(self.breadth * team + 32, self.max_jobs), 0)
        slots = queue.copy()
        slots = slots[: shortlist(view.floor, view.distances, agents, view.jobs, free, slots, quota)]
        costs = np.empty((len(slots), len(free)))
        worth = self.worth(view, slots)
        _price_pairs(view.floor, view.distances, agents, view.jobs, slots, free, worth, costs)
        jobs, takers = linear_sum_assignment(costs)
        possible = costs[jobs, takers] < _IMPOSSIBLE
        return free[takers[possible]], slots[jobs[possible]]


@tight_kernel
def shortlist(
    floor: Floor, distances: Distances, agents: Table, jobs: Table, free: Ints, slots: Ints, quota: Ints
) -> int:
    """Move to the front the first jobs that the free agents of each role could do, up to its quota."""
    count = 0
    roles = roles_among(agents, free)
    for slot in slots:
        wanting = jobs[slot].roles & roles
        is_wanted = False
        for number in free:
            if wanting == 0:
                break
            role = agents[number].role
            if (wanting >> role) & 1 and hops_to_job(
                distances, floor, agents[number], number, jobs[slot]
            ) != UNREACHABLE:
                quota[role] -= 1
                wanting = wanting & ~(1 << role)
                is_wanted = True
                roles &= ~(int(quota[role] <= 0) << role)
        slots[count] = slot
        count += int(is_wanted)
    return count


@tight_kernel
def _price_pairs(
    floor: Floor,
    distances: Distances,
    agents: Table,
    jobs: Table,
    slots: Ints,
    free: Ints,
    worth: Floats,
    costs: Floats,
) -> None:
    for i, slot in enumerate(slots):
        for k, number in enumerate(free):
            hops = hops_to_job(distances, floor, agents[number], number, jobs[slot])
            loyalty = 0.25 if agents[number].job == slot else 0.0  # of equal assignments, keep this one
            costs[i, k] = _IMPOSSIBLE if hops == UNREACHABLE else hops - worth[i] - loyalty
