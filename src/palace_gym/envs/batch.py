"""Many copies of one environment, with arrays in and arrays out."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from palace_gym.compiled import Flags, Floats
from palace_gym.envs.agents.actions import checked_actions
from palace_gym.envs.agents.spaces import action_space, observation_space
from palace_gym.envs.config import Config, Scenarios
from palace_gym.envs.options import episode_seed, whole_number
from palace_gym.envs.overview import overview_space
from palace_gym.envs.snapshots import Snapshot, contents_of
from palace_gym.envs.stepping.compiled_step import JOBS_COMPLETED, TERMINATED, TRUNCATED
from palace_gym.envs.stepping.copies import Copies
from palace_gym.errors import InputError, unknown
from palace_gym.scenario.loading import DEFAULT_SCENARIO
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.engine import Engine
from palace_gym.world.observations.sight import new_sight

MAX_THREADS = 256
MAX_BYTES = 16 * 2**30  # of states, observations and distances

Infos = dict[str, Any]


class BatchEnv:
    """Copy i behaves exactly as `parallel_env` does with these options and that copy's seed.

    Arrays are [copy, agent, ...]. A copy whose episode ends is reset within the same step.
    """

    max_cycles: int

    def __init__(
        self, scenario: Scenarios = DEFAULT_SCENARIO, copies: int = 1, *, threads: int = 1, **options: Any
    ) -> None:
        self._config = config = Config(scenario, **options)
        self.copies = whole_number(copies, "copies", _most_copies(config))
        threads = min(self.copies, whole_number(threads, "threads", MAX_THREADS))
        self._copies = Copies(config, self.copies, threads)
        self.scenarios, self.scenario = config.scenarios, config.scenarios[0]
        self.num_agents, self.max_cycles = config.agents, config.longest_episode
        self.format, self.layout, self.ports = config.format, config.format.layout, config.format.ports
        self.observation_space = observation_space(config.format, "info")  # of one agent
        self.action_space = action_space(config.format)
        self.state_layout = config.state_layout
        self.state_space = overview_space(self.state_layout)

    @property
    def episode_seeds(self) -> list[int]:
        return self._copies.seeds

    @property
    def episode_scenarios(self) -> list[Scenario]:
        return [self.engine(copy).scenario for copy in range(len(self._copies.episodes))]

    @property
    def scenario_indices(self) -> list[int]:
        return [episode.index for _, episode in sorted(self._copies.episodes.items())]

    def reset(
        self, seed: int | Sequence[int] | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Any, Infos]:
        """Copy i gets `seed + i`, or the i-th of a list of seeds. The option `scenario` may be a list too."""
        return _as_final(*self.reset_some(np.ones(self.copies, np.bool_), seed, options))

    def step(self, actions: Any) -> tuple[Any, Floats, Flags, Flags, Infos]:
        """Observations, rewards, and for each copy whether it was terminated or truncated; and infos."""
        observations, rewards, terminated, truncated, infos = self.step_some(actions)
        observations, infos = _as_final(observations, infos)
        if self._copies.has_ended and (ended := terminated | truncated).any():
            observations, opening = self.reset_some(ended)
            infos |= {
                key: opening[key] for key in ("action_mask", "present", "expert_action") if key in opening
            }
        return observations, rewards, terminated, truncated, infos

    def reset_some(
        self, chosen: Flags, seed: Any = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Any, Infos]:
        if others := [key for key in options or () if key != "scenario"]:
            raise unknown("option", others[0], ["scenario"], "reset")
        if not chosen.all():
            self._copies.check_begun("reset")
        if seed is not None and np.ndim(seed) == 0:
            seed = range(episode_seed(seed, None), seed + self.copies)
        seeds = self._for_each(seed, "seed")
        named = self._for_each((options or {}).get("scenario"), "scenario")
        copies = np.flatnonzero(chosen).tolist()
        self._copies.begin(copies, [seeds[copy] for copy in copies], [named[copy] for copy in copies])
        return self._copies.shown(), self._infos()

    def step_some(
        self, actions: Any, resting: Flags | None = None
    ) -> tuple[Any, Floats, Flags, Flags, Infos]:
        """It resets no copy that ends. Those that are `resting` ignore their actions and are reset."""
        copies = self._copies
        copies.check_begun("step")
        checked = checked_actions(actions, (self.copies, self.num_agents), self.format)
        copies.step(*checked, None if resting is None else np.flatnonzero(~resting).tolist())
        terminated, truncated = (copies.status[:, column] > 0 for column in (TERMINATED, TRUNCATED))
        if resting is not None:
            self.reset_some(resting)
            terminated[resting] = truncated[resting] = False
        return copies.shown(), copies.outcome.rewards.copy(), terminated, truncated, self._infos()

    def engine(self, copy: int) -> Engine:
        self._copies.check_begun("engine")
        return self._copies.episodes[copy].engine

    def state(self) -> Floats:
        """[copy, value]: each whole world, for a central critic."""
        self._copies.check_begun("state")
        return np.stack([self._copies.state(copy) for copy in range(self.copies)])

    def snapshot(self) -> Snapshot:
        return Snapshot(self.scenarios, self._options(), self._copies.snapshot())

    def restore(self, snapshot: Snapshot) -> tuple[Any, Infos]:
        """Go back to a snapshot of this batch, or of one made alike. It returns what `reset` does."""
        self._copies.restore(contents_of(snapshot, self.scenarios, self._options()))
        return _as_final(self._copies.shown(), self._infos())

    def close(self) -> None:
        """It ends any records. It holds no thread between steps."""
        self._copies.close()

    def _for_each(self, given: Any, name: str) -> Sequence[Any]:
        if given is None or np.ndim(given) == 0:
            return [given] * self.copies
        if len(given) != self.copies:
            raise InputError(f"{name}: {len(given)} for {self.copies} copies. Give one, or one for each.")
        return list(given)

    def _infos(self) -> Infos:
        copies = self._copies
        infos: Infos = {
            "action_mask": copies.masks,
            "reason": copies.outcome.reasons.copy(),
            "completed": copies.outcome.completed.copy(),
            "jobs_completed": copies.status[:, JOBS_COMPLETED].copy(),
        }
        if self._config.is_ragged:
            teams = np.array([scenario.agents for scenario in self.episode_scenarios])
            infos["present"] = np.arange(self.num_agents) < teams[:, None]
        if self._config.has_expert:
            infos["expert_action"] = copies.advice()
        return infos

    def _options(self) -> dict[str, Any]:
        own = {"interface": "batch", "number of copies": self.copies, "max_cycles": self.max_cycles}
        return own | self._config.identity()


def _as_final(observations: Any, infos: Infos) -> tuple[Any, Infos]:
    return observations, infos | {
        "final_observation": observations,
        "final_action_mask": infos["action_mask"],
    }


def _most_copies(config: Config) -> int:
    state = max(sum(array.nbytes for array in each.new_state(0)) for each in config.scenarios)
    sight = sum(array.nbytes for array in new_sight(config.format, config.agents))
    return max(1, MAX_BYTES // (state + sight + 2 * config.nodes * config.agents))
