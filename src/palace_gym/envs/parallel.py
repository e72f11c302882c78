"""PettingZoo's parallel interface: all agents act at once."""

import os
from array import array
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces

from palace_gym.compiled import Floats, Ints
from palace_gym.envs import VERSION
from palace_gym.envs.actions import checked_action
from palace_gym.envs.episode import Dispatcher, Episode
from palace_gym.envs.options import episode_seed, whole_number
from palace_gym.envs.overview import overview, overview_layout, overview_space
from palace_gym.envs.rewards import reward_weights
from palace_gym.envs.snapshots import Snapshot, contents_of
from palace_gym.envs.text import as_text
from palace_gym.errors import InputError, unknown
from palace_gym.files.limits import MAX_STEPS
from palace_gym.methods.contract import Method
from palace_gym.record.codes import REASONS, agent_name
from palace_gym.scenario.loading import DEFAULT_SCENARIO, ScenarioLike, load_scenario
from palace_gym.simulation.metrics import measure
from palace_gym.world.observations.senses import Senses

RENDER_MODES = ("ansi", "rgb_array", "human")
MASK_PLACES = ("observation", "info")

_INFOS: list[dict[str, Any]] = [{"reason": reason, "completed": 0} for reason in range(len(REASONS))]

ByAgent = dict[str, Any]


class ParallelPalace(pettingzoo.ParallelEnv):  # type: ignore[misc]
    """A scenario in which the caller chooses every agent's action, and the shield has the last word.

    `scenario`, `agents`, `map`, `faults` and `overrides` are those of `palace_gym.run`, and `max_cycles`
    is its `steps`. Jobs are handed out by the `allocator`, or by the `expert` method if there is one.
    """

    metadata = {"name": f"palace_v{VERSION}", "render_modes": list(RENDER_MODES), "render_fps": 8}

    def __init__(
        self,
        scenario: ScenarioLike = DEFAULT_SCENARIO,
        *,
        agents: int | None = None,
        max_cycles: int | None = None,
        map: str | os.PathLike[str] | None = None,
        faults: Sequence[str | Mapping[str, Any]] = (),
        overrides: Mapping[str, Any] | None = None,
        observation: str = "ports",
        radius: int | None = None,
        mask: str = "observation",
        reward: Mapping[str, float] | None = None,
        allocator: Any = None,
        expert: str | Method | None = None,
        render_mode: str | None = None,
    ) -> None:
        if mask not in MASK_PLACES:
            raise unknown("place for the mask", mask, MASK_PLACES, "mask")
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise unknown("mode", render_mode, RENDER_MODES, "render_mode")
        if allocator is not None and expert is not None:
            raise InputError("allocator: the expert hands out the jobs. Give an allocator or an expert.")
        steps = None if max_cycles is None else whole_number(max_cycles, "max_cycles", MAX_STEPS)
        self.scenario = load_scenario(
            scenario, agents=agents, steps=steps, map=map, faults=faults, overrides=overrides
        )
        self.render_mode, self.metadata = render_mode, dict(self.metadata)
        self._senses = Senses(self.scenario.palace, observation, radius)
        self._weights, self._has_expert = reward_weights(reward), expert is not None
        if expert is None and self.scenario.spec.method:  # parameters for a method that is not there
            self.scenario = load_scenario(self.scenario, overrides={"method": {}})
        method = Dispatcher("greedy" if allocator is None else allocator) if expert is None else expert
        self._episode = Episode(self.scenario, method, self._senses, self._weights)
        self._max_cycles, self._mask_place = self.scenario.steps, mask
        self.episode_seed: int | None = None
        self._is_seeded = False
        self.possible_agents = [agent_name(agent) for agent in range(self.scenario.agents)]
        self.agents: list[str] = []
        self._for_all = {flag: dict.fromkeys(self.possible_agents, flag) for flag in (False, True)}
        self.layout = self._senses.layout
        self.state_layout = overview_layout(len(self.scenario.palace), self.scenario.agents)
        self.state_space = overview_space(self.state_layout)
        # Each agent has an action space of its own, so that each can be seeded.
        self.action_spaces = {name: spaces.Discrete(self._senses.actions) for name in self.possible_agents}
        self.observation_spaces = dict.fromkeys(self.possible_agents, self._observation_space())

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[self._known(agent)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[self._known(agent)]

    @property
    def max_cycles(self) -> int:
        return self._max_cycles

    @max_cycles.setter
    def max_cycles(self, steps: int) -> None:
        """It holds at once. Faults whose windows are shares of the work follow at the next reset."""
        self._max_cycles = whole_number(steps, "max_cycles", MAX_STEPS)
        if self.agents:
            self._episode.engine.state.clock["horizon"] = self._max_cycles

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        """A seed gives the starts, jobs and faults of `palace run --seed`. No option means anything."""
        self._is_seeded |= seed is not None
        seed = episode_seed(seed, self.episode_seed if self._is_seeded else None)
        if self.scenario.steps != self._max_cycles:
            self.scenario = load_scenario(self.scenario, steps=self._max_cycles)
            self._episode = Episode(self.scenario, self._episode.method, self._senses, self._weights)
        self._episode.reset(seed)
        self.episode_seed, self.agents = seed, self.possible_agents.copy()
        return self._observations(), self._infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            if self.episode_seed is not None and not actions:
                return {}, {}, {}, {}, {}
            raise InputError("step: no episode is under way. Call reset() first.")
        episode, names = self._episode, self.possible_agents
        episode.step(self._in_order(actions))
        terminated = episode.engine.is_finished
        truncated = not terminated and episode.engine.state.step >= self._max_cycles
        if terminated or truncated:
            self.agents = []
        if self.render_mode == "human":
            self.render()
        return (
            self._observations(),
            dict(zip(names, episode.outcome.rewards.tolist(), strict=True)),
            self._for_all[terminated].copy(),
            self._for_all[truncated].copy(),
            self._infos(),
        )

    def state(self) -> Floats:
        episode = self._begun("state")
        return overview(self.scenario.rules.floor, episode.engine.state, episode.claims, self._max_cycles)

    def metrics(self) -> dict[str, Any]:
        """The episode so far, by the measures of `palace run`."""
        return measure(self._begun("metrics").engine)

    def expert_actions(self) -> dict[str, int]:
        """What the expert would do now, whatever the agents did before."""
        episode = self._begun("expert_actions")
        if not self._has_expert:
            raise InputError("expert_actions: there is no expert. Make the environment with expert=METHOD.")
        return dict(zip(self.possible_agents, episode.advice().tolist(), strict=True))

    def snapshot(self) -> Snapshot:
        episode = self._begun("snapshot").copy(self._episode)
        contents = (episode, self._max_cycles, bool(self.agents), self._is_seeded)
        return Snapshot(self.scenario, self._options(), contents)

    def restore(self, snapshot: Snapshot) -> tuple[ByAgent, ByAgent]:
        """Go back to a snapshot of this environment, or of one made alike. It returns what `reset` does."""
        contents = contents_of(snapshot, self.scenario, self._options())
        episode, self._max_cycles, is_running, self._is_seeded = contents
        self._episode = episode.copy(self._episode)
        self._episode.look()
        self.scenario, self.episode_seed = self._episode.scenario, self._episode.engine.seed
        self.agents = self.possible_agents.copy() if is_running else []
        return self._observations(), self._infos()

    def render(self) -> Any:
        if self.render_mode is None:
            raise InputError("render: there is no render mode. Make the environment with render_mode='ansi'.")
        state = self._begun("render").engine.state
        if self.render_mode == "rgb_array":
            return self._painter.paint(self.scenario.rules.floor, state)
        text = as_text(self.scenario.palace, state)
        return text if self.render_mode == "ansi" else print(text, end="\n\n")

    def close(self) -> None:
        """It holds no window, file or thread."""

    @cached_property
    def _painter(self) -> Any:
        from palace_gym.envs.painter import Painter  # Matplotlib is slow to import

        return Painter(self.scenario.palace)

    def _options(self) -> dict[str, Any]:
        method, method_id = self._episode.method, self._episode.simulation.method_id
        return {
            "interface": "parallel",
            "observation": self.layout,
            "reward": self._weights.tolist(),
            "allocator or expert": (method_id, type(getattr(method, "allocator", None)).__name__),
        }

    def _begun(self, caller: str) -> Episode:
        if self.episode_seed is None:
            raise InputError(f"{caller}: no episode has begun. Call reset() first.")
        return self._episode

    def _known(self, agent: str) -> str:
        if agent not in self.action_spaces:
            raise unknown("agent", agent, self.possible_agents)
        return agent

    def _observation_space(self) -> spaces.Space[Any]:
        box = spaces.Box(self._senses.lowest, np.ones_like(self._senses.lowest))
        if self._mask_place == "info":
            return box
        return spaces.Dict(observation=box, action_mask=spaces.Box(0, 1, (self._senses.actions,), np.int8))

    def _in_order(self, actions: Mapping[str, Any]) -> Ints:
        names, count = self.possible_agents, self._senses.actions
        try:  # the usual case, all at once; `array` takes only whole numbers, and none below 0
            ordered = np.frombuffer(array("H", [actions[name] for name in names]), np.uint16)
            if len(actions) == len(names) and ordered[ordered.argmax()] < count:
                return ordered  # type: ignore[return-value]
        except (LookupError, TypeError, OverflowError):
            pass
        if not isinstance(actions, Mapping):
            raise InputError(f"step: it got a {type(actions).__name__}. Give a dict of agents and actions.")
        for name in actions:
            self._known(name)
        if missing := [name for name in names if name not in actions]:
            raise InputError(f"{missing[0]}: it has no action. Give every agent one; 0 is to wait.")
        return np.array([checked_action(name, actions[name], count) for name in names])

    def _observations(self) -> ByAgent:
        names, sight = self.possible_agents, self._episode.sight
        if self._mask_place == "info":
            return dict(zip(names, sight.observations, strict=True))
        return {
            name: {"observation": observation, "action_mask": mask}
            for name, observation, mask in zip(names, sight.observations, sight.masks, strict=True)
        }

    def _infos(self) -> ByAgent:
        names, episode = self.possible_agents, self._episode
        reasons, completed = episode.outcome.reasons.tolist(), episode.outcome.completed
        # Copying a dict takes half the time of building one, and few agents complete a job in a step.
        infos = dict(zip(names, [_INFOS[reason].copy() for reason in reasons], strict=True))
        for agent in completed.nonzero()[0].tolist():
            infos[names[agent]]["completed"] = int(completed[agent])
        if self._mask_place == "info":
            for info, mask in zip(infos.values(), episode.sight.masks, strict=True):
                info["action_mask"] = mask
        if self._has_expert:
            for info, action in zip(infos.values(), episode.advice().tolist(), strict=True):
                info["expert_action"] = action
        return infos


parallel_env = ParallelPalace
