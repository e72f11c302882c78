"""Faults of the network, as the conditions that the bus works under at each step."""

from collections.abc import Callable, Sequence

import numpy as np

from palace_gym.compiled import Flags, Table
from palace_gym.faults.catalogue import Fault, fault_cards
from palace_gym.faults.physical import victims_of
from palace_gym.network.bus import Bus
from palace_gym.network.conditions import LINK, Conditions
from palace_gym.world.rules import NEVER

# What a fault does at intensity 1 to the links of all its targets.
_LEVELS = {
    "COMMS-DELAY": {"delay": 20.0},
    "COMMS-DROP": {"loss": 1.0},
    "COMMS-REORDER": {"reorder": 0.5, "duplicate": 0.25},
    "ID-SPOOF": {"spoof": 0.25},
    "REPLAY": {"replay": 0.25},
}
# And what a fault makes of the share of them that it strikes.
_TRAITS = {"COMMS-POISON": "poisons", "BID-SPOOF": "underbids"}


class NetworkFaults:
    def __init__(self, faults: Sequence[Fault], key: int, nodes: int) -> None:
        cards = fault_cards()
        self._faults = {
            number: fault
            for number, fault in enumerate(faults)
            if fault.intensity and cards[f"INJ-{fault.name}-001"].network
        }
        self._key, self._nodes = key, nodes
        self._leaders: dict[int, int] = {}  # who led when each hub crash began
        self._situation: tuple[tuple[int, ...], int] = ((), 0)
        self._conditions: Conditions | None = None

    @property
    def is_empty(self) -> bool:
        return not self._faults

    def conditions(self, step: int, bus: Bus, bodies: Table, leader: Callable[[], int]) -> Conditions | None:
        """None while no fault is on. `leader` gives the endpoint that leads now."""
        if not self._faults:
            return None
        crashed: Flags = bodies["down_until"] == NEVER
        active = tuple(number for number, fault in self._faults.items() if fault.start <= step < fault.end)
        if (active, int(crashed.sum())) != self._situation:
            self._situation = (active, int(crashed.sum()))
            links = np.zeros(bus.endpoints, LINK)
            links["silent"][: len(crashed)] = crashed
            for number in active:
                self._impair(links, number, leader)
            self._conditions = Conditions(links, self._nodes) if active or crashed.any() else None
        return self._conditions

    def _impair(self, links: Table, number: int, leader: Callable[[], int]) -> None:
        fault = self._faults[number]
        endpoints = fault.targets if fault.is_aimed else slice(None)
        for field, level in _LEVELS.get(fault.name, {}).items():
            links[field][endpoints] = np.maximum(links[field][endpoints], level * fault.intensity)
        if fault.name in _TRAITS:
            links[_TRAITS[fault.name]][victims_of(fault, number, self._key)] = True
        elif fault.name == "NET-PARTITION":
            links["side"][victims_of(fault, number, self._key)] |= 1 << number % 63
        elif fault.name == "HUB-CRASH":
            victims = fault.targets if fault.is_aimed else self._leaders.setdefault(number, leader())
            links["silent"][victims] = links["is_hub_down"][victims] = True
