"""A method on a small floor, one step at a time, under a network that a test scripts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.errors import InputError, unknown
from palace_gym.methods.agents.agent import Agent
from palace_gym.network.history import SeenMessage, Watcher, endpoint_name
from palace_gym.network.topics import Topic
from palace_gym.record.codes import NONE, agent_name
from palace_gym.scenario.loading import DEFAULT_SCENARIO, ScenarioLike, load_scenario
from palace_gym.simulation.metrics.standard import measure
from palace_gym.simulation.simulation import MethodLike, Simulation

Endpoint = str | int  # "agent_3" or 3, "hub", "board", or "controller_0"
_EVERYWHERE = -1  # the side of an endpoint that no partition cuts off


@dataclass
class _Drop:
    sender: int | None
    recipient: int | None
    topic: str | None
    nth: int | None
    seen: int = 0

    def strikes(self, topic: Topic, messages: Table) -> Flags:
        fits = np.full(len(messages), self.topic in (None, topic.name))
        for column, endpoint in (("sender", self.sender), ("recipient", self.recipient)):
            if endpoint is not None:
                fits &= messages[column] == endpoint
        numbers = self.seen + fits.cumsum()
        self.seen += int(fits.sum())
        return fits if self.nth is None else fits & (numbers == self.nth)


class Harness:
    """The keywords are those of `load_scenario`, such as `agents`, `faults` and `overrides`."""

    def __init__(
        self, method: MethodLike, scenario: ScenarioLike = DEFAULT_SCENARIO, seed: int = 0, **keys: Any
    ) -> None:
        self.heal()
        self._simulation = Simulation(load_scenario(scenario, **keys), method, seed, script=self._losses)
        self._watcher = Watcher(self._simulation.bus)
        self._agents = self._simulation.scenario.agents
        self._names = [endpoint_name(each, self._agents) for each in range(self._simulation.bus.endpoints)]
        self.method = self._simulation.method
        self.claims: dict[str, int] = {}  # the id of the job that each agent last carried or asked for

    def step(self, count: int = 1) -> None:
        simulation = self._simulation
        for _ in range(count):
            state = simulation.engine.state
            if state.step >= simulation.scenario.steps:
                raise InputError(f"Harness: the scenario's {state.step:,} steps are taken. Give steps=MORE.")
            decisions, claims = simulation.propose()
            slots = np.where(state.agents["carrying"], state.agents["job"], claims).tolist()
            ids = state.jobs["id"]
            self.claims = {agent_name(n): int(ids[slot]) for n, slot in enumerate(slots) if slot != NONE}
            simulation.execute(decisions, claims)

    def drop(
        self,
        sender: Endpoint | None = None,
        to: Endpoint | None = None,
        topic: Topic | str | None = None,
        nth: int | None = None,
    ) -> None:
        """Lose every message that fits, until `heal`; or only the `nth` from now, counted from 1."""
        if nth is not None and nth < 1:
            raise InputError(f"Harness.drop: nth is {nth}. Count from 1.")
        source, target = (None if each is None else self._endpoint(each) for each in (sender, to))
        self._drops.append(_Drop(source, target, topic.name if isinstance(topic, Topic) else topic, nth))

    def partition(self, *groups: Iterable[Endpoint] | Endpoint) -> None:
        """Messages stay within each group, and the other agents form one more.

        The hub, the board and the controllers reach everyone, unless a group names them.
        """
        sides = np.full(len(self._names), _EVERYWHERE)
        sides[: self._agents] = 0
        for side, group in enumerate(groups, 1):
            for name in [group] if isinstance(group, str | int) else group:
                if sides[self._endpoint(name)] > 0:
                    raise InputError(f"Harness.partition: '{name}' is there twice. Put it in one group.")
                sides[self._endpoint(name)] = side
        self._sides: Ints | None = sides

    def heal(self) -> None:
        """End the partition and every drop."""
        self._drops: list[_Drop] = []
        self._sides = None

    @property
    def messages(self) -> list[SeenMessage]:
        """All of the method's own so far, in order."""
        own = [sighting for sighting in self._watcher.sightings if sighting.is_own]
        return [message for sighting in own for message in sighting.messages(self._agents)]

    @property
    def metrics(self) -> dict[str, Any]:
        return self._simulation.method_metrics() | measure(self._simulation.engine)

    @property
    def places(self) -> dict[str, str]:
        ids, nodes = self._simulation.scenario.palace.ids, self._simulation.engine.state.agents["node"]
        return {agent_name(agent): ids[node] for agent, node in enumerate(nodes.tolist())}

    @property
    def agents(self) -> dict[str, Any]:
        """Of an `Agent`: each one's own object, by name."""
        if not isinstance(self.method, Agent):
            raise AttributeError("only an Agent has an object for each agent; use `method`")
        return self.method.copies()

    def _endpoint(self, given: Endpoint) -> int:
        name = given if isinstance(given, str) else agent_name(given)
        if name not in self._names:
            raise unknown("endpoint", name, self._names, "Harness")
        return self._names.index(name)

    def _losses(self, topic: Topic, messages: Table) -> Flags:
        is_lost = np.zeros(len(messages), np.bool_)
        for drop in self._drops:
            is_lost |= drop.strikes(topic, messages)
        if self._sides is not None:
            source, target = self._sides[messages["sender"]], self._sides[messages["recipient"]]
            is_lost |= (source != target) & (source != _EVERYWHERE) & (target != _EVERYWHERE)
        return is_lost
