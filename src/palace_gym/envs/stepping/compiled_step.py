"""A whole step of many copies as one compiled call: act, reward, hand out jobs, observe."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, inner, tight_kernel
from palace_gym.compiled.by_address import address_of, call_at
from palace_gym.envs.rewards import StepOutcome, score
from palace_gym.envs.stepping.allocation import AllocationBuffers, hand_out
from palace_gym.envs.stepping.packed import Packed, unpack
from palace_gym.envs.stepping.prefetch import prefetch_step
from palace_gym.palace.pheromones import Pheromones
from palace_gym.search.distances import Distances
from palace_gym.shield.recovery import Baseline
from palace_gym.simulation.step import StepBuffers, advance
from palace_gym.world.observations.sensing import UNLIMITED, sense
from palace_gym.world.observations.sight import SensingBuffers, Sight
from palace_gym.world.rules import Rules
from palace_gym.world.state import State

STATUS = TERMINATED, TRUNCATED, CRAMPED, JOBS_COMPLETED = range(4)  # of a copy, after its step


class World(NamedTuple):
    """All that one copy's step works on. It begins with the arguments of `advance`."""

    rules: Rules
    state: State
    distances: Distances
    buffers: StepBuffers
    baseline: Baseline | None
    allocation: AllocationBuffers
    sensing: SensingBuffers
    weights: Table
    actions: Ints  # this and the rest are the copy's rows of the stacks
    claims: Ints
    decisions: Ints
    gains: Ints
    outcome: StepOutcome
    status: Ints


class _Group(NamedTuple):
    """The worlds of one type. Those with a site or a baseline differ from those without."""

    packed: Packed
    step: Callable[..., bool]
    advance_at: int


class Worlds:
    """A world for each copy that the compiled step drives."""

    def __init__(self, observations: Floats, masks: Ints) -> None:
        """From stacks like those that it will fill."""
        self._example = (np.zeros(0, np.int64), False, observations[:1].copy(), masks[:1].copy())
        self._groups: dict[tuple[type, ...], _Group] = {}
        self._kinds: list[tuple[type, ...]] = [()] * len(masks)

    def put(self, copy: int, world: World) -> None:
        self._kinds[copy] = kind = tuple(map(type, world + world.rules))
        if kind not in self._groups:
            packed = Packed(world, len(self._kinds))
            address = address_of(advance, *world[: World._fields.index("baseline") + 1], False)
            self._groups[kind] = _Group(packed, packed.compile(_step_all, address, *self._example), address)
        self._groups[kind].packed.put(copy, world)

    def step(self, copies: Ints, is_first: bool, observations: Floats, masks: Ints) -> bool:
        """Whether any has ended or needs room. A first step only hands out jobs and observes."""
        has_news = False
        for kind, (packed, step, address) in self._groups.items():
            own = copies if len(self._groups) == 1 else copies[[self._kinds[copy] == kind for copy in copies]]
            has_news |= step(packed.rows, packed.kind, address, own, is_first, observations, masks)
        return has_news


@tight_kernel
def _step_all(
    rows: Any, kind: Any, advance_at: int, copies: Ints, is_first: bool, observations: Floats, masks: Ints
) -> bool:
    has_news = False
    for copy in copies:
        world = unpack(rows, kind, copy)
        rules, state, distances, buffers = world.rules, world.state, world.distances, world.buffers
        clock, agents, jobs = state.clock[0], state.agents, state.jobs
        sight = Sight(observations[copy], masks[copy], world.decisions, world.gains)
        is_cramped = False
        if not is_first:
            for number in range(len(agents)):
                buffers.proposed[number] = sight.decisions[number, world.actions[number]]
                buffers.claims[number] = world.claims[number]
            prefetch_step(rules.floor, state, distances, buffers.proposed)
            is_cramped = bool(
                call_at(advance_at, (rules, state, distances, buffers, world.baseline, is_first))
            )
            events = state.events[: clock.events]
            score(world.weights, agents, jobs, events, buffers.verdict.decisions, sight, world.outcome)
        hand_out(rules.floor, state, distances, world.allocation, world.claims)
        pheromones = Pheromones(state.on_edges, state.on_nodes, state.on_zones, rules.kept)
        reach: Any = np.int64(UNLIMITED)  # a constant would have `sense` compiled a second time
        sense(
            rules, distances, clock.step, agents, jobs, pheromones, world.claims, reach, world.sensing, sight
        )
        write_status(clock, is_cramped, world.status)
        has_news |= is_cramped or clock.finished or clock.step >= clock.horizon
    return has_news


@inner
def write_status(clock: Table, is_cramped: bool, status: Ints) -> None:
    status[TERMINATED] = clock["finished"]
    status[TRUNCATED] = clock["step"] >= clock["horizon"] and not clock["finished"]
    status[CRAMPED] = is_cramped
    status[JOBS_COMPLETED] = clock["completed"]
