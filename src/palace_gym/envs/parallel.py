"""PettingZoo's parallel interface: all agents act at once."""

from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces

from palace_gym.compiled import Floats, Ints
from palace_gym.envs import VERSION
from palace_gym.envs.agents.actions import checked_action
from palace_gym.envs.agents.spaces import action_space, observation_space
from palace_gym.envs.config import Config, Scenarios
from palace_gym.envs.options import whole_number
from palace_gym.envs.overview import overview_space
from palace_gym.envs.rendering.renderer import RENDER_FPS, RENDER_MODES, Renderer
from palace_gym.envs.snapshots import Snapshot, contents_of
from palace_gym.envs.stepping.compiled_step import TERMINATED, TRUNCATED
from palace_gym.envs.stepping.copies import Copies
from palace_gym.errors import InputError, unknown
from palace_gym.files.limits import MAX_STEPS
from palace_gym.record.codes import REASONS, agent_name
from palace_gym.scenario.loading import DEFAULT_SCENARIO
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.engine import Engine
from palace_gym.simulation.metrics.standard import measure

_INFOS: list[dict[str, Any]] = [{"reason": reason, "completed": 0} for reason in range(len(REASONS))]

ByAgent = dict[str, Any]


class ParallelPalace(pettingzoo.ParallelEnv):  # type: ignore[misc]
    """Scenarios in which the caller chooses every agent's action, and the shield has the last word.

    The `options` are the keywords of `Config`; docs/environment.md explains them.
    """

    metadata = {"name": f"palace_v{VERSION}", "render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}

    def __init__(
        self,
        scenario: Scenarios = DEFAULT_SCENARIO,
        *,
        mask: str = "observation",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._renderer = Renderer(render_mode)
        self.render_mode = render_mode
        self.metadata = dict(self.metadata)
        self._config = config = Config(scenario, **options)
        self._copies = Copies(config, 1, keeps_metrics=True)
        self._mask_place = mask
        self.scenarios = config.scenarios
        self.format, self.layout, self.ports = config.format, config.format.layout, config.format.ports
        self.possible_agents = [agent_name(agent) for agent in range(config.agents)]
        self.agents: list[str] = []
        self.state_layout = config.state_layout
        self.state_space = overview_space(self.state_layout)
        # Each agent has an action space of its own, so that each can be seeded.
        self.action_spaces = {name: action_space(config.format) for name in self.possible_agents}
        self.observation_spaces = dict.fromkeys(self.possible_agents, observation_space(config.format, mask))

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[self._known(agent)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[self._known(agent)]

    @property
    def scenario(self) -> Scenario:
        """The episode's, with its own floor. Before any, the first of the list."""
        return self._copies.episodes[0].scenario if self._copies.episodes else self.scenarios[0]

    @property
    def scenario_index(self) -> int | None:
        return self._copies.episodes[0].index if self._copies.episodes else None

    @property
    def episode_seed(self) -> int | None:
        return self._copies.seeds[0] if self._copies.episodes else None

    @property
    def max_cycles(self) -> int:
        return self._config.longest_episode

    @max_cycles.setter
    def max_cycles(self, steps: int) -> None:
        """It holds at once. Faults whose windows are shares of the work follow at the next reset."""
        self._config.max_cycles = steps = whole_number(steps, "max_cycles", MAX_STEPS)
        if self.agents and steps != (clock := self._engine("max_cycles").state.clock)["horizon"][0]:
            self._copies.close()  # a record holds its scenario's length
            clock["horizon"] = steps

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        """A seed gives the floor, starts, jobs and faults of `palace run --seed`.

        The option `scenario` takes that one of the list. PettingZoo asks that other options be ignored.
        """
        self._copies.begin([0], [seed], [options.get("scenario") if isinstance(options, Mapping) else None])
        return self._opening(is_running=True)

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        copies = self._copies
        if not self.agents:
            if copies.episodes and not actions:
                return {}, {}, {}, {}, {}
            raise InputError("step: no episode is under way. Call reset() first.")
        copies.step(*self._in_order(actions))
        terminated = truncated = False
        if copies.has_ended:
            terminated, truncated = bool(copies.status[0, TERMINATED]), bool(copies.status[0, TRUNCATED])
            self.agents = [] if terminated or truncated else self.agents
        if self.render_mode == "human":
            self.render()
        return (
            self._observations(),
            self._by_agent(copies.outcome.rewards[0].tolist()),
            self._for_all[terminated].copy(),
            self._for_all[truncated].copy(),
            self._infos(),
        )

    def state(self) -> Floats:
        self._copies.check_begun("state")
        return self._copies.state(0)

    def metrics(self) -> dict[str, Any]:
        """The episode so far, by the measures of `palace run`."""
        return measure(self._engine("metrics"))

    def expert_actions(self) -> dict[str, int]:
        """What the expert would do now, whatever the agents did before."""
        self._copies.check_begun("expert_actions")
        return self._by_agent(self._copies.advice()[0].tolist())

    def snapshot(self) -> Snapshot:
        contents = (self._copies.snapshot(), self._config.max_cycles, bool(self.agents))
        return Snapshot(self.scenarios.copy(), self._options(), contents)

    def restore(self, snapshot: Snapshot) -> tuple[ByAgent, ByAgent]:
        """Go back to a snapshot of this environment, or of one made alike. It returns what `reset` does."""
        episodes, self._config.max_cycles, is_running = contents_of(snapshot, self.scenarios, self._options())
        self.scenarios[:] = snapshot.scenarios  # with the lengths that they had
        self._copies.restore(episodes)
        return self._opening(is_running)

    def render(self) -> Any:
        return self._renderer.render(self._engine("render"))

    def close(self) -> None:
        """It ends any record. It holds no window or thread."""
        self._copies.close()

    def _opening(self, is_running: bool) -> tuple[ByAgent, ByAgent]:
        self._team = self.possible_agents[: self.scenario.agents]
        self._for_all = {flag: dict.fromkeys(self._team, flag) for flag in (False, True)}
        self.agents = self._team.copy() if is_running else []
        return self._observations(), self._infos()

    def _options(self) -> dict[str, Any]:
        return {"interface": "parallel"} | self._config.identity()

    def _engine(self, caller: str) -> Engine:
        self._copies.check_begun(caller)
        return self._copies.episodes[0].engine

    def _known(self, agent: str) -> str:
        if agent not in self.action_spaces:
            raise unknown("agent", agent, self.possible_agents)
        return agent

    def _in_order(self, actions: Mapping[str, Any]) -> tuple[Ints, Floats | None]:
        team, format = self._team, self.format
        try:  # the usual case, all at once; `array` takes only whole numbers, and none below 0
            ordered = np.frombuffer(array("H", [actions[name] for name in team]), np.uint16)
            if (
                len(actions) == len(team) == len(self.possible_agents)
                and ordered[ordered.argmax()] < format.actions
            ):
                return ordered, None  # type: ignore[return-value]
        except (LookupError, TypeError, OverflowError):
            pass
        if not isinstance(actions, Mapping):
            raise InputError(f"step: it got a {type(actions).__name__}. Give a dict of agents and actions.")
        for name in actions:
            self._known(name)
        if missing := [name for name in team if name not in actions]:
            raise InputError(f"{missing[0]}: it has no action. Give every agent one; 0 is to wait.")
        numbers = np.zeros(len(self.possible_agents), np.int64)
        messages = np.full((1, len(numbers), format.messages), np.nan, np.float32)
        for agent, name in enumerate(team):
            numbers[agent], message = checked_action(name, actions[name], format)
            if message is not None:
                messages[0, agent] = message
        return numbers, messages

    def _by_agent(self, values: Any) -> ByAgent:
        """Values past the end of a smaller team are left out. A copied dict never has to grow."""
        by_agent: ByAgent = self._for_all[False].copy()
        by_agent.update(zip(self._team, values, strict=False))
        return by_agent

    def _observations(self) -> ByAgent:
        seen = self._copies.shown()[0]
        if self._mask_place == "info":
            return self._by_agent(seen)
        return {
            name: {"observation": observation, "action_mask": mask}
            for name, observation, mask in zip(self._team, seen, self._copies.masks[0], strict=False)
        }

    def _infos(self) -> ByAgent:
        copies = self._copies
        reasons = copies.outcome.reasons[0].tolist()
        completed = copies.outcome.completed[0]
        # Copying a dict takes half the time of building one, and few agents complete a job in a step.
        infos = self._by_agent(map(dict.copy, map(_INFOS.__getitem__, reasons)))
        for agent in completed.nonzero()[0].tolist():
            infos[self._team[agent]]["completed"] = int(completed[agent])
        if self._mask_place == "info":
            for info, mask in zip(infos.values(), copies.masks[0], strict=False):
                info["action_mask"] = mask
        if self._config.has_expert:
            for info, action in zip(infos.values(), copies.advice()[0].tolist(), strict=False):
                info["expert_action"] = action
        return infos


parallel_env = ParallelPalace
