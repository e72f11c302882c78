"""One world from a reset to its end."""

import copy
from dataclasses import dataclass
from typing import Any, TypeVar

from palace_gym.compiled import Floats, Ints, Table, steady
from palace_gym.envs.agents.actions import actions_of
from palace_gym.envs.agents.jobs import BoardReader, Dispatcher
from palace_gym.envs.agents.learners import Learners
from palace_gym.envs.config import Config, has_only_physical_faults
from palace_gym.envs.rewards import StepOutcome, score
from palace_gym.envs.stepping.recorder import Recorder
from palace_gym.methods.contract import Method
from palace_gym.scenario.scenario import Scenario
from palace_gym.search.distances import Distances
from palace_gym.simulation.engine import Engine
from palace_gym.simulation.runtimes.central import DirectRuntime
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.observations.sensing import UNLIMITED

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
    """With a method and a bus. The method proposes as each step opens, so that agents see its claims.

    Its claims are executed. Its moves are only advice.
    """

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
        self.simulation = simulation = Simulation(scenario, method, seed, is_steering=False)
        super().__init__(simulation.engine, index)
        self.engine.distances = distances
        if (
            isinstance(method, Dispatcher)
            and has_only_physical_faults(scenario)
            and simulation.bus.is_perfect
        ):
            simulation.runtime = DirectRuntime(simulation.bus)
        self.learners = Learners(simulation.method.setting, config.format, simulation.method)
        self._reach = scenario.spec.sensing_radius if config.options.is_local else UNLIMITED
        self._recorder = Recorder(simulation, config.record) if config.record else None
        self._open_step()

    def __getstate__(self) -> dict[str, Any]:
        """A copy must not write to the original's record."""
        return vars(self) | {"_recorder": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.simulation.bus.observer = None

    def step(self, actions: Ints, messages: Floats | None, weights: Table, outcome: StepOutcome) -> None:
        engine, sight = self.engine, self.learners.sight
        decisions = self.learners.act(actions, messages)
        self.simulation.execute(decisions, self.claims)
        state = engine.state
        _score(
            weights, state.agents, state.jobs, engine.events, engine.buffers.verdict.decisions, sight, outcome
        )
        if self._recorder:
            self._recorder.add_step(decisions)
            if self.simulation.is_over:
                self.close()
        self._open_step()

    def advice(self) -> Ints:
        return actions_of(self.learners.sight, self._proposed)

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()
            self._recorder = None

    def _open_step(self) -> None:
        self._proposed, self.claims = self.simulation.propose()
        if isinstance(self.method, BoardReader):
            self.learners.look(self.method.view, self.method.rows, self._reach)
        else:
            self.learners.look(self.engine.view(), self.claims, self._reach)
