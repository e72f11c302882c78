"""The options that every environment takes, checked."""

import os
import reprlib
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from palace_gym.chance import keys_of
from palace_gym.envs.agents.formats import PolicyOptions
from palace_gym.envs.agents.jobs import job_source
from palace_gym.envs.options import whole_number
from palace_gym.envs.overview import overview_layout
from palace_gym.envs.rewards import RewardFunction, reward_weights
from palace_gym.errors import InputError, unknown
from palace_gym.files.limits import MAX_STEPS
from palace_gym.methods.contract import Method
from palace_gym.scenario.loading import ScenarioLike, load_scenario
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.simulation import Simulation, has_radio

Scenarios = ScenarioLike | Sequence[ScenarioLike]

# Under these alone an allocator knows the true state.
PHYSICAL_FAULTS = (
    "AGENT-STALL",
    "AGENT-CRASH",
    "DOOR-CLOSE",
    "ZONE-FREEZE",
    "DEVICE-FAIL",
    "TOKEN-REVOKE",
    "FALSE-WITNESS",
)


class Config:
    """`agents`, `map`, `faults` and `overrides` are those of `palace_gym.run`, and `max_cycles` is its
    `steps`. They apply to each scenario of a list.
    """

    def __init__(
        self,
        scenario: Scenarios,
        *,
        agents: int | None = None,
        max_cycles: int | None = None,
        map: str | os.PathLike[str] | None = None,
        faults: Sequence[str | Mapping[str, Any]] = (),
        overrides: Mapping[str, Any] | None = None,
        observation: str = "ports",
        radius: int | None = None,
        view: str | None = None,
        messages: int = 0,
        ports: int | None = None,
        facing: bool | None = None,
        beliefs: bool | None = None,
        reward: Mapping[str, float] | RewardFunction | None = None,
        allocator: Any = None,
        expert: str | Method | None = None,
        record: str | os.PathLike[str] | None = None,
    ) -> None:
        if allocator is not None and expert is not None:
            raise InputError("allocator: the expert hands out the jobs. Give an allocator or an expert.")
        self.options = PolicyOptions(observation, radius, allocator, view, messages, ports, facing, beliefs)
        self.has_expert = expert is not None
        self.method = job_source(self.options) if expert is None else expert
        self.reward_function = reward if callable(reward) else None
        self.weights = reward_weights(None if callable(reward) else reward)
        self.record = None if record is None else Path(record).absolute()
        if self.record and self.record.is_file():
            raise InputError(f"record: {record} is a file. Name a folder.")
        steps = None if max_cycles is None else whole_number(max_cycles, "max_cycles", MAX_STEPS)
        self.scenarios: list[Scenario] = []
        for each in _listed(scenario):
            loaded = load_scenario(
                each, agents=agents, steps=steps, map=map, faults=faults, overrides=overrides
            )
            if expert is not None:
                Simulation(loaded, deepcopy(expert))  # refuses a bad one
            elif loaded.spec.method:  # parameters for a method that is not there
                loaded = load_scenario(loaded, overrides={"method": {}})
            self.scenarios.append(loaded)
        drawn = [each.for_seed(0) for each in self.scenarios]
        self.format = self.options.format_for([(each.palace, each.rules) for each in drawn])
        self.agents = max(each.agents for each in self.scenarios)
        self.is_ragged = any(each.agents < self.agents for each in self.scenarios)
        self.nodes = max(_most_nodes(each) for each in self.scenarios)
        self.state_layout = overview_layout(self.nodes, self.agents)
        self.max_cycles = steps  # None leaves each scenario its own

    @property
    def longest_episode(self) -> int:
        return self.max_cycles or max(each.steps for each in self.scenarios)

    def index_of(self, named: Any, seed: int) -> int:
        """Of the scenario that an option names, by its place or its name, or else that the seed draws."""
        if named is None:
            return keys_of(seed).layout % len(self.scenarios) if len(self.scenarios) > 1 else 0
        if not isinstance(named, str):
            return whole_number(named, "options.scenario", len(self.scenarios) - 1, least=0)
        names = [each.name for each in self.scenarios]
        if named not in names:
            raise unknown("scenario", named, names, "options.scenario")
        return names.index(named)

    def scenario_for(self, index: int, seed: int) -> Scenario:
        if self.max_cycles not in (None, self.scenarios[index].steps):
            self.scenarios[index] = load_scenario(self.scenarios[index], steps=self.max_cycles)
        return self.scenarios[index].for_seed(seed)

    def is_compiled(self, scenario: Scenario) -> bool:
        """Whether its episodes need neither a method nor the bus."""
        options = self.options
        has_method = self.has_expert or options.is_local or options.allocator not in (None, "greedy")
        has_extras = options.messages or options.observation == "text" or self.record
        has_memory = scenario.library or scenario.inventory
        has_bus = has_radio(scenario) or not has_only_physical_faults(scenario)
        return not (has_method or has_extras or has_memory or has_bus)

    def identity(self) -> dict[str, Any]:
        """What a snapshot must agree on, by the names that an error uses."""
        method = self.method if isinstance(self.method, str) else type(self.method).__name__
        return {
            "observation": (self.format, self.options.is_local),
            "reward": (self.weights.tolist(), self.reward_function is None),
            "allocator or expert": (method, type(getattr(self.method, "allocator", None)).__name__),
        }


def has_only_physical_faults(scenario: Scenario) -> bool:
    return all(fault.name in PHYSICAL_FAULTS for fault in scenario.faults)


def _listed(scenario: Scenarios) -> list[ScenarioLike]:
    listed: list[Any] = list(scenario) if isinstance(scenario, list | tuple) else [scenario]
    if not listed:
        raise InputError("scenario: the list is empty. Give it one or more.")
    for each in listed:
        if not isinstance(each, str | os.PathLike | Scenario):
            raise InputError(
                f"scenario: {reprlib.repr(each)} is no scenario. Give a name, a file or a Scenario."
            )
    return listed


def _most_nodes(scenario: Scenario) -> int:
    return max(len(scenario.palace), scenario.episode_layout.most_nodes if scenario.episode_layout else 0)
