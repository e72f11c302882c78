"""Right of way in a hall for agents that have got nowhere for too long.

Escorts go one at a time through a jam, so they cannot bound the waits of a whole crowd. This can.
"""

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.palace.floor import Floor

_SHORTEST_LIMIT_STEPS = 300
_LIMIT_WHEN_FULL_STEPS = 2_500
_STEPS_A_CLASS = 100  # of delay. Within a class the order stays, since each change turns a queue round


def overdue_limit(floor: Floor, agents: int, patience: int, router_gives_way: bool) -> int:
    """Where the router has its own right of way, some wait long by design, the more so on a full floor."""
    if not router_gives_way:
        return patience
    filled = agents / int(floor.capacity.sum())
    return max(patience, _SHORTEST_LIMIT_STEPS, round(_LIMIT_WHEN_FULL_STEPS * filled))


class Overdue:
    """An agent stays overdue until its trip ends, or it would only fall back into the jam."""

    def __init__(self, agents: int, limit: int) -> None:
        self._limit = limit
        self._targets = np.zeros(agents, np.int32)  # for which each became overdue
        self.queue = np.zeros(0, np.int64)  # in order of their right of way

    def review(self, headway: Table) -> None:
        is_late = headway["delay"] > self._limit
        if not len(self.queue) and not np.count_nonzero(is_late):
            return
        is_under_way = (headway["target"] == self._targets) & (headway["best"] > 0)
        kept = self.queue[is_under_way[self.queue]]
        is_late[kept] = False
        self._targets[is_late] = headway["target"][is_late]
        queue = np.concatenate([kept, np.flatnonzero(is_late)])
        self.queue = queue[np.argsort(-(headway["delay"][queue] // _STEPS_A_CLASS), kind="stable")]

    def marked(self) -> Flags:
        is_overdue = np.zeros(len(self._targets), np.bool_)
        is_overdue[self.queue] = True
        return is_overdue

    def put_first(self, order: Ints) -> Ints:
        return np.concatenate([self.queue, order[~self.marked()[order]]], dtype=order.dtype)
