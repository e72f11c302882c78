"""One world, stepped by an action for each agent."""

import copy
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.compiled import Ints, Table, steady
from palace_gym.envs.actions import actions_of, decisions_of
from palace_gym.envs.rewards import new_outcome, score
from palace_gym.methods.contract import Method, Setting
from palace_gym.methods.kernel import Kernel
from palace_gym.record.codes import NONE
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.engine import Engine
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.observations.senses import Senses
from palace_gym.world.observations.sensing import Sight
from palace_gym.world.view import View

_steady_score = steady(score)


class Episode(ABC):
    """Jobs are handed out at the start of each step, so that agents see them before they act."""

    engine: Engine
    claims: Ints
    sight: Sight

    def __init__(self, scenario: Scenario, senses: Senses, weights: Table) -> None:
        self.scenario, self.senses, self.weights = scenario, senses, weights

    def reset(self, seed: int) -> None:
        self._begin(seed)
        self.outcome = new_outcome(self.scenario.agents)
        self._open_step()

    def step(self, actions: Ints) -> None:
        engine, self.outcome = self.engine, new_outcome(len(actions))
        engine.step(decisions_of(self.sight, actions), self.claims)
        state, executed = engine.state, engine.desk.verdict.decisions
        _steady_score(
            self.weights, state.agents, state.jobs, engine.events, executed, self.sight, self.outcome
        )
        self._open_step()

    def look_again(self) -> None:
        """The last observations are the caller's, who may have written to them."""
        self.sight = self.senses.look(self.engine.view(), self.claims)

    def copy(self, host: "Episode") -> Self:
        """It shares what never changes, and works with the host's scratch and cache of distances."""
        shared = (self.scenario.palace, self.scenario.policy, self.scenario.rules)
        lent = {id(self.senses): host.senses, id(self.engine.distances): host.engine.distances}
        return copy.deepcopy(self, {id(part): part for part in shared} | lent)

    @abstractmethod
    def source_of_jobs(self) -> str:
        """The name of whoever hands them out."""

    def _open_step(self) -> None:
        view = self.engine.view()
        self.claims = self._hand_out(view)
        self.sight = self.senses.look(view, self.claims)

    @abstractmethod
    def _begin(self, seed: int) -> None:
        """Set `engine` at the start of a run."""

    @abstractmethod
    def _hand_out(self, view: View) -> Ints:
        """Each agent's claim for this step."""


class AllocatedEpisode(Episode):
    """An allocator hands out the jobs."""

    def __init__(self, scenario: Scenario, senses: Senses, weights: Table, allocator: Any) -> None:
        super().__init__(scenario, senses, weights)
        self.kernel = Kernel(allocator=allocator, router="direct")
        self.engine = Engine(scenario, 0)
        self._no_claims = np.full(scenario.agents, NONE, np.int32)

    def _begin(self, seed: int) -> None:
        scenario, rng = self.scenario, np.random.default_rng(keys_of(seed).method)
        self.engine.reset(seed)
        self.kernel.begin(Setting(scenario.palace, scenario.policy, scenario.rules, scenario.agents, rng))

    def _hand_out(self, view: View) -> Ints:
        return self.kernel.claim(view) if np.count_nonzero(view.jobs["open"]) else self._no_claims

    def source_of_jobs(self) -> str:
        return type(self.kernel.allocator).__name__


class TutoredEpisode(Episode):
    """An expert method hands out the jobs, and says what it would do."""

    def __init__(self, scenario: Scenario, senses: Senses, weights: Table, expert: str | Method) -> None:
        super().__init__(scenario, senses, weights)
        self.expert = copy.deepcopy(expert)
        self.simulation = Simulation(scenario, self.expert)
        self.engine = self.simulation.engine

    def advice(self) -> Ints:
        return actions_of(self.sight, self._proposed)

    def _begin(self, seed: int) -> None:
        self.simulation = Simulation(self.scenario, self.expert, seed)
        self.simulation.engine.distances = self.engine.distances
        self.engine = self.simulation.engine

    def _hand_out(self, view: View) -> Ints:
        self._proposed, claims = self.simulation.propose()
        return claims

    def source_of_jobs(self) -> str:
        return self.simulation.method_id
