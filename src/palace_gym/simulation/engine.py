"""A world in motion. Runs and environments both drive this."""

from collections import Counter
from typing import TYPE_CHECKING

from palace_gym.compiled import Ints, Table, steady
from palace_gym.faults.aftermath import Aftermath
from palace_gym.record.codes import CLEAR, NONE
from palace_gym.record.writer import chain_hash
from palace_gym.scenario.scenario import Scenario
from palace_gym.search.distances import Distances, new_distances
from palace_gym.shield.recovery import new_baseline
from palace_gym.shield.rescue import Rescue
from palace_gym.simulation.step import advance, new_buffers
from palace_gym.world.inquiry import Chooser
from palace_gym.world.rules import Rules
from palace_gym.world.state import in_force, with_room
from palace_gym.world.view import View, full_view

if TYPE_CHECKING:
    from palace_gym.simulation.fleet_memory.runner import FleetMemory
    from palace_gym.simulation.inquiries import InquiryRunner


_advance = steady(advance)


class Engine:
    """Holds the state, and trusts its input: callers check proposals first."""

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        drives_to_chargers: bool = False,
        distances: Distances | None = None,
    ) -> None:
        """Runs on one floor may share their `distances`, one thread at a time."""
        self.scenario, self.fixed_rules = scenario, scenario.rules
        floor, agents = scenario.rules.floor, scenario.agents
        self.distances = distances or new_distances(len(scenario.palace), agents, floor=floor)
        self.buffers = new_buffers(floor, agents)
        self.baseline = new_baseline(scenario.rules, agents, drives_to_chargers)
        self.reset(seed)

    def reset(self, seed: int) -> None:
        self.seed = seed
        self.state = self.scenario.new_state(seed)
        self.decision_hash = ""
        self.rescue = Rescue()
        self.messages_struck = Counter[str]()  # by each fault, while there was work
        self.aftermath = Aftermath(self.scenario.faults, self.scenario.steps)
        self.starts = self.state.agents["node"].copy()
        self.inquiries = new_inquiry_runner(self.scenario, seed)
        self.texts = self.inquiries.texts if self.inquiries else self.scenario.new_texts(seed)
        self._advance(is_first=True)
        if self.inquiries:
            self.inquiries.attend(self.state, self.distances)
        self.fleet_memory = _new_fleet_memory(self.scenario, seed)
        if self.fleet_memory:
            self.fleet_memory.attend(self.state, self.distances)

    @property
    def rules(self) -> Rules:
        return in_force(self.fixed_rules, self.state)

    @property
    def is_finished(self) -> bool:
        """No work is left and none will come."""
        return bool(self.state.clock["finished"][0])

    @property
    def has_work(self) -> bool:
        return bool(self.state.clock["released"][0] > self.state.clock["completed"][0])

    @property
    def events(self) -> Table:
        """The last step's."""
        return self.state.events[: self.state.clock["events"][0]]

    def view(self) -> View:
        return full_view(self.fixed_rules, self.state, self.distances)

    def step(
        self, proposed: Ints, claims: Ints, choose: Chooser | None = None, causes: Ints | None = None
    ) -> None:
        """Shield and apply a decision and a claim for each agent. `buffers.verdict` says what happened."""
        buffers = self.buffers
        buffers.proposed[:], buffers.claims[:] = proposed, claims
        buffers.causes[:] = CLEAR if causes is None else causes
        self.before_advance()
        self._advance(is_first=False)
        self.after_advance(choose)

    def before_advance(self) -> None:
        """This and the next are the parts of a step that are not compiled."""
        if self.baseline:
            self.rescue.prepare(self.fixed_rules, self.state, self.distances, self.baseline)

    def after_advance(self, choose: Chooser | None = None) -> None:
        if self.baseline:
            self.rescue.release(self.baseline)
        self.decision_hash = chain_hash(self.decision_hash, self.buffers.verdict.decisions)
        self.aftermath.note_step(self.state)
        if self.inquiries:
            self.inquiries.attend(self.state, self.distances, choose)
        if self.fleet_memory:
            self.fleet_memory.attend(self.state, self.distances)

    def note(self, kind: int, agents: Ints) -> None:
        """Add to the last step's events one for each of these agents."""
        first = len(self.events)
        agents = agents[: len(self.state.events) - len(self.events)]
        events = self.state.events[first : first + len(agents)]
        events[:] = (self.state.step - 1, kind, NONE, NONE, NONE, 0)
        events["agent"] = agents
        self.state.clock["events"] += len(agents)

    def _advance(self, is_first: bool) -> None:
        if _advance(self.rules, self.state, self.distances, self.buffers, self.baseline, is_first):
            self.state = with_room(self.rules, self.state)


def new_inquiry_runner(scenario: Scenario, seed: int) -> "InquiryRunner | None":
    if scenario.library is None:
        return None
    from palace_gym.simulation.inquiries import InquiryRunner  # other runs do not pay for importing memory

    return InquiryRunner(scenario, scenario.library, seed)


def _new_fleet_memory(scenario: Scenario, seed: int) -> "FleetMemory | None":
    if scenario.inventory is None:
        return None
    from palace_gym.simulation.fleet_memory.runner import FleetMemory  # likewise

    return FleetMemory(scenario, scenario.inventory, seed)
