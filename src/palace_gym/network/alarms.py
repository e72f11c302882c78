"""Scoring the detectors: only the simulation knows which alarms were true."""

from typing import Any

import numpy as np

from palace_gym.compiled import Ints

_NEVER = -(2**40)
_EXPLAINS_FOR = 12  # steps for which a false message can still be the cause of an alarm


class Alarms:
    def __init__(self, endpoints: int) -> None:
        self._first_false, self._last_false, self._first_caught = np.full((3, endpoints), _NEVER)
        self._true = self._false = 0
        self.raised: list[tuple[int, Ints]] = []  # this step's: the kind of event, and the agents

    def note_falsehood(self, names: Ints, step: int) -> None:
        """Something false went out under these names."""
        self._first_false[names[self._first_false[names] == _NEVER]] = step
        self._last_false[names] = step

    def flag(self, event: int, agents: Ints, step: int) -> None:
        agents = np.unique(agents)
        guilty = agents[step - self._last_false[agents] <= _EXPLAINS_FOR]
        self._first_caught[guilty[self._first_caught[guilty] == _NEVER]] = step
        self._true, self._false = self._true + len(guilty), self._false + len(agents) - len(guilty)
        self.raised.append((event, agents))

    def metrics(self) -> dict[str, Any]:
        caught = self._first_caught != _NEVER
        delays = (self._first_caught - self._first_false)[caught]
        return {
            "detections": self._true,
            "false_alarms": self._false,
            "time_to_detect": float(delays.mean()) if len(delays) else None,
            "senders_falsified": int((self._first_false != _NEVER).sum()),
            "senders_flagged": int(caught.sum()),
        }
