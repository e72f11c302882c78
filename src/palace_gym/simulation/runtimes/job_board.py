"""The job board in a run: posting the offers, and what each agent senses of them."""

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, frozen, read_only, tight_kernel
from palace_gym.methods.contract import Setting
from palace_gym.methods.kernel.errands import Errands
from palace_gym.methods.kernel.schedulers import EarliestDeadlineFirst
from palace_gym.network.topics import Topic
from palace_gym.record.codes import NONE
from palace_gym.routing.trips import Trips
from palace_gym.world.board import MEMORY, MOST_SENSED, NO_EDITION, Board, new_rows, post, sense
from palace_gym.world.rules import NEVER
from palace_gym.world.view import View

ANNOUNCEMENT = Topic("announcement")


class JobBoard:
    def __init__(self, setting: Setting, radius: int) -> None:
        self.editions = np.full(setting.agents, NO_EDITION, np.int64)  # the last that reached each agent
        self._radius = radius
        self._jobs, self._listings = new_rows(64)
        self._serial = 0
        self._row_of = np.zeros(0, np.int32)
        self._sensed = np.full((setting.agents, MOST_SENSED), NONE, np.int32)
        self._scratch = np.full((3, len(setting.palace)), NONE, np.int32)
        self._urgency: Floats = np.zeros(0)
        self._scheduler = EarliestDeadlineFirst()
        self._scheduler.begin(setting)

    def read(self, truth: View) -> Board:
        """The board as it is in this step."""
        self._post(truth)
        # A listing matters for as long as anyone could hold an edition that has it.
        oldest = max(int(self.editions.min()), truth.step - MEMORY)
        queue = np.flatnonzero((self._listings["closed"] > oldest) & (self._jobs["owner"] == NONE))
        self._urgency = self._scheduler.rate(read_only(self._jobs), truth.step)
        queue = queue[np.lexsort((self._listings["serial"][queue], -self._urgency[queue]))]
        board = Board(
            self._jobs, self._listings, queue, self.editions, self._sensed, self._radius, truth.step
        )
        sense(truth.floor, truth.agents, board, *self._scratch)
        return frozen(Board, *board)

    def hand_out_goals(self, rows: Ints) -> None:
        """A job for one agent alone is handed to it, as its lifelong goals are, unless it claims another."""
        _hand_out(self._jobs, self._listings, rows)

    def rows_of(self, slots: Ints) -> Ints:
        """The rows on which the jobs in these slots are on offer, or NONE."""
        rows = np.flatnonzero(self._listings["closed"] == NEVER)
        row_of = np.full(len(self._row_of) + 1, NONE, np.int32)  # the last is for the slot NONE
        row_of[self._listings["slot"][rows]] = rows
        return row_of[slots]

    def slots_of(self, rows: Ints) -> Ints:
        """A claim on a job that has gone leads its agent there, and no further."""
        is_live = (rows != NONE) & (self._listings["closed"][rows] == NEVER)
        return np.where(is_live, self._listings["slot"][rows], NONE)

    def trips(self, truth: View, errands: Errands, rows: Ints, targets: Ints) -> Trips:
        """Each agent makes for the job that it carries or claims, else for its node in `targets`."""
        carried = self._scheduler.urgency(truth)
        trips = errands.update(truth, read_only(self._jobs), rows, self._urgency, carried)
        np.copyto(trips.targets, targets, where=(trips.targets == NONE) & ~truth.agents["charging"])
        return trips

    def _post(self, truth: View) -> None:
        offered = np.sort(truth.shortlist)
        needed = np.count_nonzero(self._listings["closed"] >= truth.step - MEMORY) + len(offered)
        if needed > len(self._listings):
            jobs, listings = new_rows(2 * int(needed))
            jobs[: len(self._jobs)], listings[: len(self._jobs)] = self._jobs, self._listings
            self._jobs, self._listings = jobs, listings
        if len(self._row_of) != len(truth.jobs):
            self._row_of = np.full(len(truth.jobs), NONE, np.int32)
        self._serial = post(
            truth.jobs, offered, truth.step, self._serial, self._jobs, self._listings, self._row_of
        )


@tight_kernel
def _hand_out(jobs: Table, listings: Table, rows: Ints) -> None:
    for row in range(len(listings)):
        owner = jobs[row].owner
        if listings[row].closed == NEVER and owner != NONE and rows[owner] == NONE:
            rows[owner] = row
