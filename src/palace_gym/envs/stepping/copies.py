"""An episode in each of several copies, with their results stacked. Every interface is a front for this."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.envs.config import Config
from palace_gym.envs.options import episode_seed
from palace_gym.envs.overview import overview
from palace_gym.envs.rewards import StepOutcome, Transition, new_outcome, own_rewards
from palace_gym.envs.stepping.allocation import new_allocation_buffers
from palace_gym.envs.stepping.compiled_step import CRAMPED, STATUS, World, Worlds, write_status
from palace_gym.envs.stepping.episode import Episode, SimulatedEpisode
from palace_gym.envs.stepping.scratch import ScratchStore
from palace_gym.errors import InputError
from palace_gym.record.codes import NONE
from palace_gym.simulation.engine import Engine
from palace_gym.world.observations.sight import new_sight
from palace_gym.world.state import with_room


class _Split(NamedTuple):
    """Which copies are stepped how."""

    compiled: list[Ints]  # for each thread
    attended: list[Engine]  # of those, the ones whose steps have parts in Python
    simulated: list[tuple[int, SimulatedEpisode]]


class Copies:
    """Arrays are [copy, agent, ...]. Each step has fresh `observations` and `masks`, and reuses the rest.

    Where a scenario has fewer agents than the others, the spare rows are zeros and can only wait.
    """

    def __init__(self, config: Config, count: int, threads: int = 1, keeps_metrics: bool = False) -> None:
        self.config, self.count = config, count
        self.episodes: dict[int, Episode] = {}  # by copy
        self._is_seeded = False
        self._keeps_metrics = keeps_metrics
        self._scratch = ScratchStore(config, count, threads)
        shape = (count, config.agents)
        self.observations, self.masks, self._decisions, self._gains = new_sight(config.format, *shape)
        self.outcome = new_outcome(*shape)
        self.status = np.zeros((count, len(STATUS)), np.int64)
        self.has_ended = False  # it may be that an episode did, in the last step
        self._actions = np.zeros(shape, np.int64)
        self._claims = np.full(shape, NONE, np.int32)
        self._before = self.observations  # for a reward function, as the caller may write to theirs
        self._worlds = Worlds(self.observations, self.masks)
        self._split = self._split_of([])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_worlds": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _worlds=Worlds(state["observations"], state["masks"]))
        for copy in self.episodes:
            self._put(copy)

    @property
    def seeds(self) -> list[int]:
        return [self.episodes[copy].engine.seed for copy in sorted(self.episodes)]

    def begin(self, copies: Sequence[int], seeds: Sequence[Any], named: Sequence[Any]) -> None:
        """New episodes in these copies. Each has a seed and a scenario's place or name, or None."""
        config, starts = self.config, []
        # All are checked first, so that whatever is refused changes nothing.
        for copy, given, name in zip(copies, seeds, named, strict=True):
            last = self.episodes[copy].engine.seed if self._is_seeded else None
            seed = episode_seed(given, last)
            index = config.index_of(name, seed)
            starts.append((copy, config.scenario_for(index, seed), index, seed))
        self._is_seeded |= any(seed is not None for seed in seeds)
        for copy, scenario, index, seed in starts:
            last_episode = self.episodes.get(copy)
            if last_episode:
                last_episode.close()
            distances = self._scratch.lend(copy, index, scenario).distances
            if last_episode and last_episode.scenario is scenario and config.is_compiled(scenario):
                last_episode.engine.reset(seed)
                last_episode.index = index
            elif config.is_compiled(scenario):
                self.episodes[copy] = Episode(Engine(scenario, seed, True, distances), index)
            else:
                method = getattr(last_episode, "method", None) or deepcopy(config.method)
                self.episodes[copy] = SimulatedEpisode(config, scenario, index, seed, method, distances)
        self._open(copies)

    def step(self, actions: Ints, messages: Floats | None, copies: Sequence[int] | None = None) -> None:
        """Of all copies, or else of these, and the others must `begin` next."""
        split = self._split if copies is None else self._split_of(copies)
        self._actions[:] = actions
        if self.config.is_ragged:
            self.observations, self.masks, *_ = new_sight(self.config.format, *self._actions.shape)
        else:
            self.observations = np.empty(self.observations.shape, np.float32)
            self.masks = np.empty(self.masks.shape, np.int8)
        for engine in split.attended:
            engine.before_advance()
        self.has_ended = self._step_compiled(split, is_first=False) or bool(split.simulated)
        for engine in split.attended:
            engine.after_advance()
        for copy, episode in split.simulated:
            team = (copy, slice(episode.scenario.agents))
            sent = None if messages is None else messages[team]
            episode.step(self._actions[team], sent, self.config.weights, self._outcome_of(copy))
            self._show(copy, episode)
        for copy in np.flatnonzero(self.status[:, CRAMPED]).tolist() if self.has_ended else ():
            engine = self.episodes[copy].engine
            engine.state = with_room(engine.rules, engine.state)
            self._put(copy)
        if self.config.reward_function:
            self._reward(range(self.count) if copies is None else copies)

    def shown(self) -> Any:
        """The observations as the caller gets them: numbers, or [copy, agent] of text."""
        if self.config.format.observation != "text":
            return self.observations
        words = np.full(self._actions.shape, "", object)
        for copy, episode in self._split.simulated:
            words[copy, : episode.scenario.agents] = episode.learners.words
        return words

    def advice(self) -> Ints:
        if not self.config.has_expert:
            raise InputError("expert_actions: there is no expert. Make the environment with expert=METHOD.")
        actions = np.zeros_like(self._actions)
        for copy, episode in self._split.simulated:
            actions[copy, : episode.scenario.agents] = episode.advice()
        return actions

    def state(self, copy: int) -> Floats:
        engine = self.episodes[copy].engine
        claims = self._claims[copy, : engine.scenario.agents]
        return overview(engine.fixed_rules.floor, engine.state, claims, self.config.state_layout)

    def check_begun(self, caller: str) -> None:
        if not self.episodes:
            raise InputError(f"{caller}: no episode has begun. Call reset() first.")

    def snapshot(self) -> Any:
        self.check_begun("snapshot")
        episodes = {copy: episode.copy(episode.engine.distances) for copy, episode in self.episodes.items()}
        return episodes, self.outcome.copy(), self._is_seeded

    def restore(self, contents: Any) -> None:
        episodes, outcome, self._is_seeded = contents
        self.close()
        for copy, episode in episodes.items():
            self.episodes[copy] = episode.copy(
                self._scratch.lend(copy, episode.index, episode.scenario).distances
            )
        self._open(range(self.count))
        for own, kept in zip(self.outcome, outcome, strict=True):
            own[:] = kept

    def close(self) -> None:
        for episode in self.episodes.values():
            episode.close()

    def _open(self, copies: Sequence[int]) -> None:
        """Observe episodes that are new to these copies, into fresh arrays."""
        observations, masks, *_ = new_sight(self.config.format, *self._actions.shape)
        others = np.setdiff1d(np.arange(self.count), copies, assume_unique=True)
        observations[others], masks[others] = self.observations[others], self.masks[others]
        self.observations, self.masks = observations, masks
        for array in self.outcome:
            array[list(copies)] = 0
        for copy in copies:
            self._put(copy)
        self._split = self._split_of(range(self.count))
        split = self._split_of(copies) if len(others) else self._split
        self._step_compiled(split, is_first=True)
        for copy, episode in split.simulated:
            self._show(copy, episode)
        if self.config.reward_function:
            self._before[list(copies)] = observations[list(copies)]

    def _put(self, copy: int) -> None:
        episode = self.episodes[copy]
        if isinstance(episode, SimulatedEpisode):
            return
        engine = episode.engine
        team = (copy, slice(episode.scenario.agents))
        scratch = self._scratch.lend(copy, episode.index, episode.scenario)
        world = World(
            engine.rules,
            engine.state,
            engine.distances,
            engine.buffers._replace(conflicts=scratch.conflicts),
            engine.baseline,
            new_allocation_buffers(episode.scenario.agents, len(engine.state.jobs)),
            scratch.sensing,
            self.config.weights,
            self._actions[team],
            self._claims[team],
            self._decisions[team],
            self._gains[team],
            self._outcome_of(copy),
            self.status[copy],
        )
        self._worlds.put(copy, world)

    def _split_of(self, copies: Iterable[int]) -> _Split:
        shares: dict[int, list[int]] = {}
        attended, simulated = [], []
        for copy in copies:
            episode = self.episodes[copy]
            if isinstance(episode, SimulatedEpisode):
                simulated.append((copy, episode))
                continue
            shares.setdefault(self._scratch.thread_of(copy), []).append(copy)
            if self._keeps_metrics or episode.engine.baseline:
                attended.append(episode.engine)
        return _Split([np.array(share) for share in shares.values()], attended, simulated)

    def _step_compiled(self, split: _Split, is_first: bool) -> bool:
        if len(split.compiled) == 1:
            return self._worlds.step(split.compiled[0], is_first, self.observations, self.masks)
        if not split.compiled:
            return False
        with ThreadPoolExecutor(len(split.compiled)) as pool:
            arguments = (is_first, self.observations, self.masks)
            pending = [pool.submit(self._worlds.step, share, *arguments) for share in split.compiled]
        return any([each.result() for each in pending])  # noqa: C419

    def _show(self, copy: int, episode: SimulatedEpisode) -> None:
        team = (copy, slice(episode.scenario.agents))
        sight = episode.learners.sight
        self.observations[team], self.masks[team] = sight.observations, sight.masks
        self._claims[team] = episode.simulation.claims
        write_status(episode.engine.state.clock[0], False, self.status[copy])

    def _outcome_of(self, copy: int) -> StepOutcome:
        return self.outcome.at((copy, slice(self.episodes[copy].scenario.agents)))

    def _reward(self, copies: Iterable[int]) -> None:
        function, layout = self.config.reward_function, self.config.format.layout
        assert function
        before = self._before
        self._before = self.observations.copy()
        for copy in copies:
            team = (copy, slice(self.episodes[copy].scenario.agents))
            seen = (before[team], self._actions[team].copy(), self.observations[team].copy(), layout)
            results = self.outcome.at(team).copy()
            self.outcome.rewards[team] = own_rewards(function, Transition(*seen, *results))
