"""A method at work in a world."""

import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.compiled import Ints
from palace_gym.errors import InputError, MethodError
from palace_gym.faults.network import NetworkFaults
from palace_gym.methods.checks import InvalidProposalError
from palace_gym.methods.contract import LocalMethod, Method, Setting
from palace_gym.methods.registry import build_method, create_method
from palace_gym.network.air import Script
from palace_gym.network.bus import Bus
from palace_gym.network.radio import Radio
from palace_gym.record.codes import CLEAR, NONE, WAIT
from palace_gym.record.reader import Record
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.engine import Engine
from palace_gym.simulation.runtimes.central import CentralRuntime, DirectRuntime
from palace_gym.simulation.runtimes.contract import Runtime
from palace_gym.simulation.runtimes.local import LocalRuntime
from palace_gym.world.inquiry import Inquiry
from palace_gym.world.view import Leads, View

if TYPE_CHECKING:
    from palace_gym.world.fleet_memory.beliefs import Search

MethodLike = str | Method | type[Method]

_PACKAGE = Path(__file__).parents[1]
_Returned = TypeVar("_Returned")


class Simulation:
    """A deep copy or a pickle of it goes on exactly as the original does."""

    def __init__(
        self,
        scenario: Scenario,
        method: MethodLike,
        seed: int = 0,
        is_steering: bool = True,
        replayed: Record | None = None,
        script: Script | None = None,
    ) -> None:
        """Where the method is not steering, the caller passes moves of its own to `execute`.

        A `script` says which messages are lost.
        """
        self.scenario = scenario = scenario.for_seed(seed)
        self.method_id = (
            method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)
        )
        if isinstance(method, str):
            self.method = self._guarded(create_method, method, scenario.spec.method, scenario.policy.kernels)
        elif isinstance(method, type) and issubclass(method, Method):
            self.method = self._guarded(build_method, self.method_id, method, scenario.spec.method)
        elif not isinstance(method, Method):
            raise InputError(
                f"method: {method!r} is no method. Give an id, or an object of a palace_gym.Method class."
            )
        elif scenario.spec.method:
            raise InputError("method: this method is already built. Pass its parameters to its constructor.")
        else:
            self.method = method
        self.engine = Engine(scenario, seed, not (is_steering and self.method.heeds_targets))
        keys = keys_of(seed)
        palace = scenario.palace
        network = scenario.spec.network
        radio = None
        if has_radio(scenario):
            radio = Radio(scenario.rules.floor, network.range, scenario.access_points, network.bandwidth)
        self.bus = Bus(scenario.agents, len(palace.zones), keys.network, network.signed, radio, script)
        if self.engine.fleet_memory:
            self.engine.fleet_memory.bus = self.bus
        self._network_faults = NetworkFaults(scenario.faults, keys.faults, len(palace))
        setting = Setting(
            palace,
            scenario.policy,
            scenario.rules,
            scenario.agents,
            np.random.default_rng(keys.method),
            self.bus,
            self.engine.texts,
            scenario.library.meanings if scenario.library else None,
            replayed,
        )
        self.runtime: Runtime = DirectRuntime(self.bus)
        if isinstance(self.method, LocalMethod):
            self.runtime = LocalRuntime(
                setting, scenario.spec, self.engine.starts, keys.network, self.method.traffic_stage
            )
        elif not (self._network_faults.is_empty and self.bus.is_perfect):
            self.runtime = CentralRuntime(setting, scenario.spec, self.engine.view(), keys.network)
        self._guarded(self.method.begin, setting)
        self.plans: Ints = np.zeros((scenario.agents, 0), np.int32)  # the last that reached the agents
        self.why: dict[int, str] = {}  # the words in which agents said why they wait in this step
        self._is_steering = is_steering
        self._drawers: dict[int, str] = {}  # that agents chose in this step
        self._causes: Ints | None = None

    @property
    def is_over(self) -> bool:
        return self.engine.state.step >= self.scenario.steps or self.engine.is_finished

    def identity(self) -> dict[str, Any]:
        """Which run this is, as its metrics and its record begin."""
        return {"scenario": self.scenario.name, "method": self.method_id, "seed": int(self.engine.seed)}

    def propose(self) -> tuple[Ints, Ints]:
        """Each agent's decision and claim for this step. Pass them on to `execute`."""
        truth = self.engine.view()
        state = self.engine.state
        conditions = self._network_faults.conditions(truth.step, self.bus, state.bodies, self._leader)
        self.bus.begin_step(truth.step, conditions, truth.agents)
        view, answer = self.ask(truth)
        self.plans, claims, self._causes = self.runtime.deliver(
            truth, state, view, answer, self.method.causes_of_waiting
        )
        self.why = getattr(answer, "why", {})
        return self.plans[:, 0], claims

    def execute(self, decisions: Ints, claims: Ints) -> None:
        had_work = not self.bus.is_perfect and self.engine.has_work
        causes = self._causes
        if causes is not None and not self._is_steering:  # they explain only the method's own decisions
            own = np.where(self.plans[:, 0] == self.engine.state.agents["node"], WAIT, self.plans[:, 0])
            causes = np.where(decisions == own, causes, CLEAR)
        self.engine.step(
            decisions, claims, self._choose_drawer if self._has_own("choose_drawer") else None, causes
        )
        if self.engine.fleet_memory and self._has_own("choose_place"):
            self.engine.fleet_memory.ask(self.engine.state, self._choose_place)
        if had_work:
            self.engine.messages_struck.update(self.bus.struck)
        self._follow_injections()
        for event, agents in self.bus.alarms.raised:
            self.engine.note(event, agents)

    def step(self) -> None:
        self.execute(*self.propose())

    def write_back(self) -> list[str]:
        """Save what the run has learned, if the scenario asks for that. Returns any warning."""
        inquiries = self.engine.inquiries
        warnings = inquiries.library.write_back(inquiries.memory) if inquiries else []
        if self.engine.fleet_memory:
            # Other runs do not pay for importing memory.
            from palace_gym.simulation.fleet_memory.write_back import write_back

            warnings += write_back(self.engine.fleet_memory)
        return warnings

    def method_metrics(self) -> dict[str, Any]:
        """The method's own figures, and the network's."""
        return (
            self._guarded(self.method.all_metrics)
            | self.engine.texts.addition.metrics()
            | self.network_metrics()
        )

    def network_metrics(self) -> dict[str, Any]:
        return self.bus.metrics() | self.runtime.metrics()

    def ask(self, truth: View) -> tuple[Any, Any]:
        """The method's view, and its answer once that is checked."""
        view = self.with_beliefs(self.runtime.observe(truth, self.engine.state))
        return view, self._guarded(self._checked_answer, view)

    def with_beliefs(self, view: View) -> View:
        if memory := self.engine.fleet_memory:
            is_local = isinstance(self.method, LocalMethod)
            beliefs = memory.own_beliefs if is_local else memory.planners_beliefs
            return replace(view, _beliefs=beliefs, leads=Leads(memory.observe, memory.describe))
        return view

    def _checked_answer(self, view: View) -> Any:
        return self.runtime.check(view, self.method.propose(view))

    def _leader(self) -> int:
        return self._guarded(self._ask_for_leader)

    def _ask_for_leader(self) -> int:
        leader, count = self.method.leader, self.scenario.agents
        if leader is None:
            return self.bus.hub
        if not _is_index(leader, count):
            raise InvalidProposalError(
                f"its `leader` is {leader!r}, not None or an agent from 0 to {count - 1}"
            )
        return int(leader)

    def _has_own(self, hook: str) -> bool:
        return getattr(getattr(self.method, hook), "__func__", None) is not getattr(Method, hook)

    def _choose_place(self, search: "Search") -> int:
        return self._guarded(self._ask_for_place, search)

    def _ask_for_place(self, search: "Search") -> int:
        node = self.method.choose_place(search)
        count = len(self.scenario.palace)
        if not _is_index(node, count):
            raise InvalidProposalError(f"`choose_place` returned {node!r}, not a node from 0 to {count - 1}")
        return int(node)

    def _choose_drawer(self, inquiry: Inquiry) -> int:
        return self._guarded(self._ask_for_drawer, inquiry)

    def _ask_for_drawer(self, inquiry: Inquiry) -> int:
        choice = self.method.choose_drawer(inquiry)
        count = len(inquiry.candidates)
        if not _is_index(choice, count):
            raise InvalidProposalError(
                f"`choose_drawer` returned {choice!r}, not a position from 0 to {count - 1}"
            )
        self._drawers[inquiry.agent] = inquiry.candidates[choice].id
        return int(choice)

    def _follow_injections(self) -> None:
        """Whether the step did what obedient replies had asked."""
        injector, verdict = self.engine.texts.addition, self.engine.buffers.verdict
        if injector.pending:
            ids = np.where(verdict.claims == NONE, NONE, self.engine.state.jobs["id"][verdict.claims])
            chosen = [(str(id), self._drawers.get(agent, "")) for agent, id in enumerate(ids.tolist())]
            injector.note_step(verdict.decisions, chosen)
        self._drawers.clear()

    def _guarded(self, call: Callable[..., _Returned], *arguments: Any) -> _Returned:
        """Whatever goes wrong in a method is told with its name, the step and the cause."""
        try:
            return call(*arguments)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            cause = (
                str(error)
                if isinstance(error, InvalidProposalError)
                else f"{type(error).__name__}: {error}{_line_of(error)}"
            )
            step = self.engine.state.step if hasattr(self, "engine") else 0
            raise MethodError(f"method '{self.method_id}' failed at step {step}: {cause}") from error


def has_radio(scenario: Scenario) -> bool:
    """Whether anything but a fault limits its messages. An empty list of access points does."""
    network = scenario.spec.network
    return any(limit is not None for limit in (network.range, scenario.access_points, network.bandwidth))


def _is_index(value: Any, count: int) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and bool(0 <= value < count)


def _line_of(error: BaseException) -> str:
    """The last line of the method's own code that ran."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not Path(frame.filename).is_relative_to(_PACKAGE)]
    own = [frame for frame in own if "site-packages" not in frame.filename] or own
    return f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
