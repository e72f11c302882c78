"""What an agent does about work when its link is poor and its method gives it none."""

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.record.codes import NONE
from palace_gym.world.access import are_available
from palace_gym.world.board import Board

_PATIENCE = 5  # free steps without an order
_POOR_LINK = 0.3  # the share of the expected messages that it has lately missed
_WEIGHT_OF_A_STEP = 0.15  # in that share


class LastResort:
    """It takes the nearest job in sight. With none, it goes back to where it started."""

    def __init__(self, starts: Ints) -> None:
        self._starts = starts.copy()
        self._missed = np.zeros(len(starts))
        self._unordered = np.zeros(len(starts), np.int64)

    def find_alone(self, agents: Table, has_heard: Flags, has_order: Flags) -> Flags:
        """Call it in each step. An agent expects to hear the job board or, if it has one, its planner."""
        self._missed += _WEIGHT_OF_A_STEP * (~has_heard - self._missed)
        is_free = are_available(agents)
        self._unordered = np.where(has_order, 0, self._unordered + is_free)
        return np.asarray(is_free & (self._unordered > _PATIENCE) & (self._missed > _POOR_LINK))

    def find_work(self, board: Board, places: Ints, is_alone: Flags, rows: Ints, targets: Ints) -> None:
        np.copyto(rows, board.sensed[:, 0], where=is_alone & (rows == NONE))
        np.copyto(targets, self._starts, where=is_alone & (places != self._starts))
