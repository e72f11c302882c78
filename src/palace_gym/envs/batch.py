"""Many copies of one environment, with arrays in and arrays out."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from palace_gym.compiled import Flags, Floats, Ints, read_only, steady
from palace_gym.envs.actions import checked_actions
from palace_gym.envs.batch_step import new_allocation_buffers, step_copies
from palace_gym.envs.episode import PHYSICAL_FAULTS
from palace_gym.envs.options import episode_seed, whole_number
from palace_gym.envs.overview import overview, overview_layout, overview_space
from palace_gym.envs.rewards import StepOutcome, new_outcome, reward_weights
from palace_gym.envs.snapshots import Snapshot, contents_of
from palace_gym.envs.stacks import blank_stack, put_state, rows_of
from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_STEPS
from palace_gym.scenario.loading import DEFAULT_SCENARIO, ScenarioLike, load_scenario
from palace_gym.scenario.scenario import Scenario
from palace_gym.search.distances import CACHE_BYTES, new_distances
from palace_gym.shield.recovery import new_baseline
from palace_gym.shield.rescue import Rescue, are_stuck
from palace_gym.simulation.engine import new_inquiry_runner
from palace_gym.simulation.step import new_buffers
from palace_gym.world.observations.senses import Senses
from palace_gym.world.observations.sensing import Sight
from palace_gym.world.state import State, with_room
from palace_gym.world.view import full_view

if TYPE_CHECKING:
    from palace_gym.simulation.inquiries import InquiryRunner

MAX_THREADS = 256
MAX_BYTES = 16 * 2**30  # of states, observations and distances

_steady_step = steady(step_copies)


class BatchEnv:
    """Copy i behaves exactly as `parallel_env` does with these options and that copy's seed.

    Arrays are [copy, agent, ...]. A copy whose episode ends is reset within the same step.
    """

    def __init__(
        self,
        scenario: ScenarioLike = DEFAULT_SCENARIO,
        copies: int = 1,
        *,
        threads: int = 1,
        agents: int | None = None,
        max_cycles: int | None = None,
        map: str | os.PathLike[str] | None = None,
        faults: Sequence[str | Mapping[str, Any]] = (),
        overrides: Mapping[str, Any] | None = None,
        observation: str = "ports",
        radius: int | None = None,
        reward: Mapping[str, float] | None = None,
        allocator: Any = None,
        expert: Any = None,
    ) -> None:
        steps = None if max_cycles is None else whole_number(max_cycles, "max_cycles", MAX_STEPS)
        self.scenario = scenario = load_scenario(
            scenario, agents=agents, steps=steps, map=map, faults=faults, overrides=overrides
        )
        _refuse_unbatchable(scenario, allocator, expert)
        senses, self._weights = Senses(scenario.palace, observation, radius), reward_weights(reward)
        self.copies = whole_number(copies, "copies", _most_copies(scenario, senses))
        threads = min(self.copies, whole_number(threads, "threads", MAX_THREADS))
        self._workers = [
            _Worker(scenario, Senses(scenario.palace, observation, radius), share, threads)
            for share in np.array_split(np.arange(self.copies), threads)
        ]
        self._senses, self._shape = senses, (self.copies, scenario.agents)
        self.num_agents, self.layout = scenario.agents, senses.layout
        self.observation_space = spaces.Box(senses.lowest, np.ones_like(senses.lowest))  # of one agent
        self.action_space = spaces.Discrete(senses.actions)
        self.state_layout = overview_layout(len(scenario.palace), scenario.agents)
        self.state_space = overview_space(self.state_layout)
        self.episode_seeds: list[int] = []
        self._is_seeded = False
        self._inquiries: dict[int, InquiryRunner] = {}  # by copy, where there are inquiries
        self._rescues: dict[int, Rescue] = {}  # by copy, once an agent has been stuck there

    @property
    def max_cycles(self) -> int:
        return self.scenario.steps

    def reset(self, seed: int | Sequence[int] | None = None) -> tuple[Floats, dict[str, Any]]:
        """Copy i gets `seed + i`, or the i-th of a list of seeds."""
        self.episode_seeds = self._seeds(seed)
        self._is_seeded |= seed is not None
        self._states = blank_stack(self.scenario.new_state(0), self.copies)
        self._claims, self._sights = np.zeros(self._shape, np.int32), self._senses.blank(*self._shape)
        self._begin(np.ones(self.copies, np.bool_))
        return self._sights.observations, self._infos(new_outcome(*self._shape))

    def step(self, actions: Any) -> tuple[Floats, Floats, Flags, Flags, dict[str, Any]]:
        """Observations, rewards, and for each copy whether it was terminated or truncated; and infos."""
        self._check_begun("step")
        actions = checked_actions(actions, self._shape, self._senses.actions)
        outcomes, last = new_outcome(*self._shape), self._sights
        self._sights = last._replace(
            observations=np.empty_like(last.observations), masks=np.empty_like(last.masks)
        )
        self._advance(None, actions, outcomes)
        clock, infos = self._states.clock[:, 0], self._infos(outcomes)
        terminated = clock["finished"].copy()
        ended = terminated | (clock["step"] >= self.max_cycles)
        if ended.any():
            for key in ("final_observation", "final_action_mask"):
                infos[key] = infos[key].copy()
            for copy in np.flatnonzero(ended).tolist():
                self.episode_seeds[copy] = self._next_seed(copy)
            self._begin(ended)
        return self._sights.observations, outcomes.rewards, terminated, ended & ~terminated, infos

    def state(self) -> Floats:
        """[copy, value]: each whole world, for a central critic."""
        self._check_begun("state")
        floor, claims = self.scenario.rules.floor, self._claims
        return np.stack(
            [overview(floor, self._state(i), claims[i], self.max_cycles) for i in range(self.copies)]
        )

    def snapshot(self) -> Snapshot:
        self._check_begun("snapshot")
        contents = (
            self._states.copy(),
            self._claims.copy(),
            self.episode_seeds.copy(),
            deepcopy((self._inquiries, self._rescues)),
            self._is_seeded,
        )
        return Snapshot(self.scenario, self._options(), contents)

    def restore(self, snapshot: Snapshot) -> tuple[Floats, dict[str, Any]]:
        """Go back to a snapshot of this batch, or of one made alike. It returns what `reset` does."""
        contents = contents_of(snapshot, self.scenario, self._options())
        states, claims, seeds, helpers, self._is_seeded = contents
        self._inquiries, self._rescues = deepcopy(helpers)
        self._states, self._claims, self.episode_seeds = states.copy(), claims.copy(), seeds.copy()
        rules, sights = self.scenario.rules, []
        for worker in self._workers:
            for copy in worker.copies:
                view = full_view(rules, self._state(copy), worker.distances)
                sights.append(worker.senses.look(view, self._claims[copy]))
        self._sights = Sight(*(np.stack(arrays) for arrays in zip(*sights, strict=True)))
        return self._sights.observations, self._infos(new_outcome(*self._shape))

    def close(self) -> None:
        """It holds no thread between steps."""

    def _seeds(self, given: Any) -> list[int]:
        if given is None:
            return [self._next_seed(copy) for copy in range(self.copies)]
        if np.ndim(given) == 0:
            first = episode_seed(given, None)
            return list(range(first, first + self.copies))
        if len(given) != self.copies:
            raise InputError(f"seed: {len(given)} seeds for {self.copies} copies. Give one, or one for each.")
        return [episode_seed(seed, None) for seed in given]

    def _next_seed(self, copy: int) -> int:
        return episode_seed(None, self.episode_seeds[copy] if self._is_seeded else None)

    def _begin(self, chosen: Flags) -> None:
        for copy in np.flatnonzero(chosen).tolist():
            self._rescues.pop(copy, None)
            put_state(self._states, copy, self.scenario.new_state(self.episode_seeds[copy]))
            if inquiries := new_inquiry_runner(self.scenario, self.episode_seeds[copy]):
                self._inquiries[copy] = inquiries
        self._advance(chosen, np.zeros((0, 0), np.int64), new_outcome(0, 0))

    def _advance(self, beginning: Flags | None, actions: Ints, outcomes: StepOutcome) -> None:
        """Step all copies, or else open the first step of those that are beginning."""
        rules, states = self.scenario.rules, self._states

        alone = self._in_need_of_escorts() if beginning is None else np.zeros(self.copies, np.bool_)

        def work(worker: _Worker) -> bool:
            is_together = ~alone if beginning is None else beginning
            is_cramped = step(worker, worker.copies[is_together[worker.copies]])
            for copy in worker.copies[alone[worker.copies]].tolist():  # escorts are not compiled
                assert worker.baseline
                rescue = self._rescues.setdefault(copy, Rescue())
                rescue.prepare(rules, self._state(copy), worker.distances, worker.baseline)
                is_cramped |= step(worker, np.array([copy]))
                rescue.release(worker.baseline)
            return is_cramped

        def step(worker: _Worker, copies: Ints) -> bool:
            overlays = (read_only(states.obstructed), read_only(states.overlays))
            stacks = (actions, states, *overlays, self._claims, self._sights, outcomes)
            tools = worker.tools(states.jobs.shape[1])
            return _steady_step(rules, self._weights, copies, beginning is not None, *stacks, *tools)

        first, *others = self._workers
        if others:
            with ThreadPoolExecutor(len(others)) as pool:
                pending = pool.map(work, others)
                is_cramped = any([work(first), *pending])
        else:
            is_cramped = work(first)
        if is_cramped:
            self._states = with_room(rules, states)
        for copy in self._inquiries:
            if beginning is None or beginning[copy]:
                self._attend(copy)

    def _in_need_of_escorts(self) -> Flags:
        states, baseline = self._states, self._workers[0].baseline
        if baseline is None:
            return np.zeros(self.copies, np.bool_)
        chosen = np.asarray(
            are_stuck(self.scenario.rules, baseline, states.agents, states.bodies).any(axis=1)
        )
        chosen[[copy for copy, rescue in self._rescues.items() if rescue.is_under_way]] = True
        return chosen

    def _attend(self, copy: int) -> None:
        """Recall is not compiled. Where it has sent an agent on, that copy is observed anew."""
        inquiries, state, worker = self._inquiries[copy], self._state(copy), self._workers[0]
        if inquiries.attend(state, worker.distances):
            view = full_view(self.scenario.rules, state, worker.distances)
            for stack, rows in zip(self._sights, worker.senses.look(view, self._claims[copy]), strict=True):
                stack[copy] = rows

    def _infos(self, outcomes: StepOutcome) -> dict[str, Any]:
        return {
            "action_mask": self._sights.masks,
            "reason": outcomes.reasons,
            "completed": outcomes.completed,
            "jobs_completed": self._states.clock["completed"][:, 0].copy(),
            "final_observation": self._sights.observations,
            "final_action_mask": self._sights.masks,
        }

    def _state(self, copy: int) -> State:
        return State(*rows_of(self._states, copy))

    def _options(self) -> dict[str, Any]:
        return {
            "interface": "batch",
            "number of copies": self.copies,
            "max_cycles": self.max_cycles,
            "observation": self.layout,
            "reward": self._weights.tolist(),
        }

    def _check_begun(self, caller: str) -> None:
        if not self.episode_seeds:
            raise InputError(f"{caller}: no episode has begun. Call reset() first.")


class _Worker:
    """One thread's copies, with the scratch and the cache of distances that they share."""

    def __init__(self, scenario: Scenario, senses: Senses, copies: Ints, threads: int) -> None:
        floor, agents = scenario.rules.floor, scenario.agents
        self.copies, self.senses = copies, senses
        # With fewer tables than agents, every step would work all of them out again.
        self.distances = new_distances(len(scenario.palace), agents * len(copies), CACHE_BYTES // threads)
        self.buffers, self.allocation = new_buffers(floor, agents), new_allocation_buffers(agents, 0)
        self.baseline = new_baseline(scenario.rules, agents, drives_to_chargers=True)

    def tools(self, slots: int) -> tuple[Any, ...]:
        if len(self.allocation.queue) < slots:
            self.allocation = new_allocation_buffers(len(self.allocation.free), slots)
        return (
            self.distances,
            self.buffers,
            self.baseline,
            self.allocation,
            self.senses.sensing,
            self.senses.window,
        )


def _most_copies(scenario: Scenario, senses: Senses) -> int:
    state, sight = scenario.new_state(0), senses.blank(scenario.agents)
    distances = 2 * len(scenario.palace) * scenario.agents
    return max(1, MAX_BYTES // (sum(array.nbytes for array in (*state, *sight)) + distances))


def _refuse_unbatchable(scenario: Scenario, allocator: Any, expert: Any) -> None:
    faults = [fault.name for fault in scenario.faults]
    refused = [f"the fault INJ-{name}-001" for name in faults if name not in PHYSICAL_FAULTS]
    if allocator not in (None, "greedy"):
        refused.append(f"the allocator {allocator!r}")
    if expert is not None:
        refused.append(f"the expert {expert!r}")
    if refused:
        raise InputError(f"BatchEnv: it cannot batch {refused[0]}. Leave that out, or use parallel_env.")
