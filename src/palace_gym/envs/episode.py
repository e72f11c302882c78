"""One world, stepped by an action for each agent."""

import copy
from typing import Any

import numpy as np

from palace_gym.compiled import Ints, Table, steady
from palace_gym.envs.actions import actions_of, decisions_of
from palace_gym.envs.rewards import new_outcome, score
from palace_gym.methods.contract import Method, Proposal
from palace_gym.methods.kernel.kernel import Kernel
from palace_gym.record.codes import NONE, WAIT
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.runtimes.central import DirectRuntime
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.observations.senses import Senses
from palace_gym.world.view import View

# Under these alone an allocator knows the true state, in one environment as in a batch.
PHYSICAL_FAULTS = ("AGENT-STALL", "AGENT-CRASH", "DOOR-CLOSE", "ZONE-FREEZE", "DEVICE-FAIL", "TOKEN-REVOKE")

_steady_score = steady(score)


class Dispatcher(Kernel):
    """It hands out jobs, and leaves the moves to someone else."""

    def __init__(self, allocator: Any) -> None:
        super().__init__(allocator=allocator, router="direct")

    def propose(self, view: View) -> Proposal:
        return Proposal(np.full(len(view.agents), WAIT, np.int32), self.claim(view))


class Episode:
    """A method proposes at the start of each step, so that agents see its claims before they act.

    Its claims are executed. Its moves are only advice.
    """

    def __init__(self, scenario: Scenario, method: str | Method, senses: Senses, weights: Table) -> None:
        self.scenario, self.senses, self.weights = scenario, senses, weights
        self.method = copy.deepcopy(method)
        self.simulation = Simulation(scenario, self.method)
        self.engine = self.simulation.engine
        self._no_claims = np.full(scenario.agents, NONE, np.int32)

    def reset(self, seed: int) -> None:
        self.simulation = Simulation(self.scenario, self.method, seed, is_steering=False)
        self.simulation.engine.distances = self.engine.distances  # the cache holds for any seed
        is_physical = all(fault.name in PHYSICAL_FAULTS for fault in self.scenario.faults)
        if is_physical and self.simulation.bus.is_perfect and isinstance(self.method, Dispatcher):
            self.simulation.runtime = DirectRuntime(self.simulation.bus)
        self.engine, self.outcome = self.simulation.engine, new_outcome(self.scenario.agents)
        self._open_step()

    def step(self, actions: Ints) -> None:
        engine, self.outcome = self.engine, new_outcome(len(actions))
        self.simulation.execute(decisions_of(self.sight, actions), self.claims)
        state, executed = engine.state, engine.buffers.verdict.decisions
        _steady_score(
            self.weights, state.agents, state.jobs, engine.events, executed, self.sight, self.outcome
        )
        self._open_step()

    def advice(self) -> Ints:
        return actions_of(self.sight, self._proposed)

    def look(self) -> None:
        """Observe into fresh arrays: the last ones are the caller's, who may have written to them."""
        engine = self.engine
        self.sight = self.senses.look_at_truth(engine.rules, engine.state, engine.distances, self.claims)

    def copy(self, host: "Episode") -> "Episode":
        """It shares what never changes, and works with the host's scratch and cache of distances."""
        shared = (self.scenario.palace, self.scenario.policy, self.scenario.rules)
        lent = {id(self.senses): host.senses, id(self.engine.distances): host.engine.distances}
        return copy.deepcopy(self, {id(part): part for part in shared} | lent)

    def _open_step(self) -> None:
        clock, simulation = self.engine.state.clock, self.simulation
        is_quiet = type(simulation.runtime) is DirectRuntime and not simulation.bus.alarms.raised
        if is_quiet and isinstance(self.method, Dispatcher) and not clock["shortlisted"][0]:
            self.claims = self._no_claims  # as at every step of lifelong path finding
        else:
            self._proposed, self.claims = simulation.propose()
        self.look()
