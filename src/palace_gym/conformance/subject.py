"""The method under test, and the floors that it is tested on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from palace_gym.conformance.trials import BreachError, Trial
from palace_gym.errors import InputError, MethodError
from palace_gym.faults.catalogue import fault_cards
from palace_gym.files.shipped import shipped
from palace_gym.methods.cards import Card
from palace_gym.methods.contract import Method
from palace_gym.methods.registry import card_of, known_methods
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.rules import TOKEN_BITS

LASTING_FAULTS = ("AGENT-CRASH",)  # what they do outlasts their window


@dataclass(frozen=True)
class Subject:
    method: str
    seed: int
    scenario: str | None  # in place of the floors that come with the package

    @cached_property
    def card(self) -> Card:
        """A kernel that a scenario's policy puts together has none."""
        return card_of(self.method) if self.method in known_methods() else Card()

    @cached_property
    def trials(self) -> list[Trial]:
        """One on each floor, under `hold` and without faults."""
        return self._trials_on("scenarios/conformance")

    @cached_property
    def sparse_trials(self) -> list[Trial]:
        """Likewise, on floors of single lanes and dead ends."""
        return self._trials_on("scenarios/conformance/sparse")

    def seeded_trials(self, seeds: int) -> list[Trial]:
        return [replace(trial, seed=self.seed + more) for more in range(seeds) for trial in self.trials]

    @cached_property
    def faulty_trials(self) -> list[Trial]:
        """One on each floor, with every fault at once."""
        return [
            trial.changed({"faults": [{"id": name} for name in possible_faults(trial)]})
            for trial in self.trials
        ]

    def build(self, trial: Trial) -> Method:
        try:
            return Simulation(trial.scenario, self.method, trial.seed).method
        except MethodError as error:
            raise BreachError(str(error), trial) from error

    def _trials_on(self, folder: str) -> list[Trial]:
        floors = [self.scenario] if self.scenario else map(str, shipped(folder).values())
        return [_calm(Trial(floor, self.method, self.seed)) for floor in floors]


def possible_faults(trial: Trial, among: Iterable[str] | None = None) -> list[str]:
    """The short names of the faults that a trial's scenario takes, and has something to strike with."""
    ids = list(fault_cards() if among is None else among)
    try:
        scenario = trial.changed({"faults": [{"id": id} for id in ids]}).scenario
    except InputError:
        return [name for id in ids for name in possible_faults(trial, [id])] if len(ids) > 1 else []
    has_its_object = {
        "MEMORY-POISON": scenario.library is not None,
        "FALSE-WITNESS": scenario.inventory is not None,
        "BID-SPOOF": not all(stream.is_lifelong for stream in scenario.jobs),
        "TOKEN-REVOKE": bool(scenario.rules.floor.all_bars & TOKEN_BITS),
    }
    return [
        fault.name for fault in scenario.faults if len(fault.targets) and has_its_object.get(fault.name, True)
    ]


def _calm(trial: Trial) -> Trial:
    spec = trial.scenario.spec
    settings: dict[str, Any] = {"faults": []} if spec.faults else {}
    return trial.changed(settings if spec.shield.mode == "hold" else settings | {"shield.mode": "hold"})
