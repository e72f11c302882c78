"""A whole step of many copies as one compiled call: act, reward, hand out jobs, observe."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints, Table, inner, tight_kernel
from palace_gym.envs.rewards import StepOutcome, score
from palace_gym.envs.stacks import rows_of
from palace_gym.methods.kernel.allocators import assign_nearest
from palace_gym.methods.kernel.schedulers import EarliestDeadlineFirst, rate_jobs
from palace_gym.ordering import sort_descending
from palace_gym.palace.floor import Floor
from palace_gym.palace.pheromones import Pheromones
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances
from palace_gym.shield.recovery import Baseline
from palace_gym.simulation.step import StepBuffers, advance
from palace_gym.world.observations.sensing import SensingBuffers, Sight, sense
from palace_gym.world.observations.window import Window
from palace_gym.world.rules import Rules
from palace_gym.world.state import State


class AllocationBuffers(NamedTuple):
    """Scratch for handing out jobs."""

    ageing: int
    urgency: Floats  # [slot]
    earliness: Ints  # [slot]: the greater, the sooner it was released
    taken: Flags  # [slot]
    queue: Ints
    free: Ints


def new_allocation_buffers(agents: int, slots: int) -> AllocationBuffers:
    earliness, queue = np.zeros((2, slots), np.int64)
    ageing, taken = EarliestDeadlineFirst().ageing, np.zeros(slots, np.bool_)
    return AllocationBuffers(ageing, np.zeros(slots), earliness, taken, queue, np.zeros(agents, np.int32))


@tight_kernel
def step_copies(
    fixed_rules: Rules,
    weights: Table,
    copies: Ints,
    is_first: bool,
    actions: Ints,
    states: State,
    obstructed: Table,
    overlays: Ints,
    claims: Ints,
    sights: Sight,
    outcomes: StepOutcome,
    distances: Distances,
    buffers: StepBuffers,
    baseline: Baseline | None,
    allocation: AllocationBuffers,
    sensing: SensingBuffers,
    window: Window | None,
) -> bool:
    """Step the listed copies, and say whether the stack needs `with_room`.

    The arguments from `actions` to `outcomes` are stacks; the rest serve one thread. `obstructed` and
    `overlays` are the states' own, read-only as a floor has them.
    """
    is_cramped = False
    for copy in copies:
        state, sight = State(*rows_of(states, copy)), Sight(*rows_of(sights, copy))
        floor = Floor(*(fixed_rules.floor[:-2] + (obstructed[copy], overlays[copy])))  # noqa: RUF005
        rules = Rules(floor, *fixed_rules[1:])
        for number in range(0 if is_first else len(state.agents)):
            buffers.proposed[number] = sight.decisions[number, actions[copy, number]]
            buffers.claims[number] = claims[copy, number]
        is_cramped |= advance(rules, state, distances, buffers, baseline, is_first)
        clock, agents, jobs = state.clock[0], state.agents, state.jobs
        if not is_first:
            outcome = StepOutcome(*rows_of(outcomes, copy))
            score(
                weights, agents, jobs, state.events[: clock.events], buffers.verdict.decisions, sight, outcome
            )
        _hand_out(rules, state, distances, allocation, claims[copy])
        pheromones = Pheromones(state.on_edges, state.on_nodes, state.on_zones, rules.kept)
        sense(rules, distances, clock.step, agents, jobs, pheromones, claims[copy], sensing, window, sight)
    return is_cramped


@inner
def _hand_out(
    rules: Rules, state: State, distances: Distances, allocation: AllocationBuffers, claims: Ints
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
    assign_nearest(
        rules.floor, distances, state.agents, jobs, queue[:count], claims, allocation.free, allocation.taken
    )
