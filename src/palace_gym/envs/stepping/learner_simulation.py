"""A simulation in which learners choose the moves."""

from palace_gym.compiled import Floats, Ints
from palace_gym.envs.agents.jobs import BoardReader, Dispatcher
from palace_gym.envs.agents.learners import Learners
from palace_gym.envs.config import has_only_physical_faults
from palace_gym.methods.contract import Method
from palace_gym.record.reader import Record
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.runtimes.central import DirectRuntime
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.observations.layout import Format
from palace_gym.world.observations.sensing import UNLIMITED


class LearnerSimulation(Simulation):
    """The method proposes as each step opens, so that agents see its claims before they act.

    Its claims are executed. Its moves are only advice.
    """

    def __init__(
        self,
        scenario: Scenario,
        method: str | Method,
        seed: int,
        format: Format,
        is_local: bool,
        replayed: Record | None = None,
    ) -> None:
        super().__init__(scenario, method, seed, is_steering=False, replayed=replayed)
        if isinstance(method, Dispatcher) and has_only_physical_faults(scenario) and self.bus.is_perfect:
            self.runtime = DirectRuntime(self.bus)
        self.learners = Learners(self.method.setting, format, self.method)
        self._reach = scenario.spec.sensing_radius if is_local else UNLIMITED

    def open_step(self) -> None:
        self.advice, self.claims = self.propose()
        if isinstance(self.method, BoardReader):
            self.learners.look(self.method.view, self.method.rows, self._reach)
        else:
            self.learners.look(self.with_beliefs(self.engine.view()), self.claims, self._reach)

    def act(self, actions: Ints, messages: Floats | None) -> None:
        decisions = self.learners.act(actions, messages)
        self.execute(decisions, self.claims)
        self.plans = decisions[:, None]  # for the record, what was proposed is what the learners chose
