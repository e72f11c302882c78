"""When the faults of the floor and the fleet were in force, as a record's events tell it."""

from collections import defaultdict

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.record import codes

FOR_GOOD = 2**31 - 1

_BEGINS_OF_ENDS = {
    codes.EDGES_OPENED: codes.EDGES_CLOSED,
    codes.ZONE_THAWED: codes.ZONE_FROZEN,
    codes.DEVICE_UP: codes.DEVICE_DOWN,
    codes.TOKENS_RESTORED: codes.TOKENS_REVOKED,
}
_KINDS = (codes.AGENT_CRASHED, *_BEGINS_OF_ENDS, *_BEGINS_OF_ENDS.values())


class Outages:
    """An outage goes by the event that begins it, and its subject: edges, a zone, device or agent."""

    def __init__(self) -> None:
        self._spells: dict[int, dict[int, list[list[int]]]] = defaultdict(dict)

    def read(self, events: Table) -> None:
        for step, kind, subject in events[np.isin(events["kind"], _KINDS)][
            ["step", "kind", "value"]
        ].tolist():
            spells = self._spells[_BEGINS_OF_ENDS.get(kind, kind)].setdefault(subject, [])
            if kind not in _BEGINS_OF_ENDS:
                spells.append([step, FOR_GOOD])
            elif lasting := [spell for spell in spells if spell[1] == FOR_GOOD]:
                lasting[0][1] = step

    def since(self, kind: int, subject: int, step: int) -> int | None:
        """The step at which an outage that is in force began."""
        spells = self._spells[kind].get(subject, ())
        return min((start for start, end in spells if start <= step < end), default=None)

    def subjects(self, kind: int) -> list[int]:
        return list(self._spells[kind])

    def is_on(self, kind: int, subject: int, step: int) -> bool:
        return subject in self._spells[kind] and self.since(kind, subject, step) is not None

    def during(self, kind: int, subject: int, steps: Ints) -> Flags:
        is_on = np.zeros(steps.shape, np.bool_)
        for start, end in self._spells[kind].get(subject, ()):
            is_on |= (start <= steps) & (steps < end)
        return is_on
