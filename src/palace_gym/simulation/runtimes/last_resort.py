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
    """One that is alone takes the nearest job in sight. With none, it goes back to where it started.

    One that has come free and has had no answer yet makes for such a job meanwhile. If it stood waiting, a
    poor link would cost more than none.
    """

    def __init__(self, starts: Ints) -> None:
        self.is_alone = np.zeros(len(starts), np.bool_)
        self.looks_for_work = np.zeros(len(starts), np.bool_)  # alone, or unanswered
        self._starts = starts.copy()
        self._missed = np.zeros(len(starts))
        self._unordered = np.zeros(len(starts), np.int64)
        self._busy_at = np.full(len(starts), -1)

    def review(self, step: int, agents: Table, has_heard: Flags, has_order: Flags, answered: Ints) -> None:
        """Call it in each step. An agent expects to hear the job board or, if it has one, its planner.

        `answered` is the step of its latest report that has had an answer.
        """
        self._missed += _WEIGHT_OF_A_STEP * (~has_heard - self._missed)
        is_free = are_available(agents) & ~has_order
        self._unordered = np.where(has_order, 0, self._unordered + is_free)
        self._busy_at[~is_free] = step
        self.is_alone = is_free & (self._unordered > _PATIENCE) & (self._missed > _POOR_LINK)
        self.looks_for_work = self.is_alone | (is_free & (answered <= self._busy_at))

    def find_work(self, board: Board, places: Ints, rows: Ints, targets: Ints) -> None:
        np.copyto(rows, board.sensed[:, 0], where=self.looks_for_work & (rows == NONE))
        np.copyto(targets, self._starts, where=self.is_alone & (places != self._starts))
