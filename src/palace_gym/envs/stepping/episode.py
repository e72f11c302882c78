"""One world from a reset to its end."""

import copy
from dataclasses import dataclass
from typing import Any, TypeVar

from palace_gym.compiled import Floats, Ints, Table, steady
from palace_gym.envs.agents.actions import actions_of
from palace_gym.envs.config import Config
from palace_gym.envs.rewards import StepOutcome, score
from palace_gym.envs.stepping.learner_simulation import LearnerSimulation
from palace_gym.envs.stepping.recorder import Recorder
from palace_gym.methods.contract import Method
from palace_gym.scenario.scenario import Scenario
from palace_gym.search.distances import Distances
from palace_gym.simulation.engine import Engine

_Episode = TypeVar("_Episode", bound="Episode")

_score = steady(score)


@dataclass
class Episode:
    """By itself it is only an engine, which the compiled step drives."""

    engine: Engine
    index: int  # of its scenario in the list

    @property
    def scenario(self) -> Scenario:
        return self.engine.scenario

    def copy(self: _Episode, distances: Distances) -> _Episode:
        """It shares what never changes, and works with this cache."""
        shared = (self.scenario.palace, self.scenario.policy, self.scenario.rules)
        return copy.deepcopy(
            self, {id(part): part for part in shared} | {id(self.engine.distances): distances}
        )

    def close(self) -> None:
        """No more steps will come."""


class SimulatedEpisode(Episode):
    """With a method and a bus."""

    def __init__(
        self,
        config: Config,
        scenario: Scenario,
        index: int,
        seed: int,
        method: str | Method,
        distances: Distances,
    ) -> None:
        self.method = method
        self.simulation = LearnerSimulation(scenario, method, seed, config.format, config.options.is_local)
        super().__init__(self.simulation.engine, index)
        self.engine.distances = distances
        self.learners = self.simulation.learners
        self._recorder = Recorder(self.simulation, config, config.record) if config.record else None
        self.simulation.open_step()

    def __getstate__(self) -> dict[str, Any]:
        """A copy must not write to the original's record."""
        return vars(self) | {"_recorder": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.simulation.bus.observer = None

    def step(self, actions: Ints, messages: Floats | None, weights: Table, outcome: StepOutcome) -> None:
        engine = self.engine
        self.simulation.act(actions, messages)
        state, executed = engine.state, engine.buffers.verdict.decisions
        _score(weights, state.agents, state.jobs, engine.events, executed, self.learners.sight, outcome)
        if self._recorder:
            self._recorder.add_step(actions, messages)
            if self.simulation.is_over:
                self.close()
        self.simulation.open_step()

    def advice(self) -> Ints:
        return actions_of(self.learners.sight, self.simulation.advice)

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()
            self._recorder = None
