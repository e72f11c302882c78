"""The timetable of a floor's narrow places, kept from step to step."""

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.record.codes import NONE
from palace_gym.routing.traffic.admission.groups import admit
from palace_gym.routing.traffic.admission.progress import follow_plans, read_plans
from palace_gym.routing.traffic.admission.timetable import FOREVER, new_timetable, with_spare_rows
from palace_gym.routing.traffic.admission.windows import new_drafts
from palace_gym.routing.traffic.limits import batteries_of, blocks_of
from palace_gym.routing.trips import Trips
from palace_gym.world.rules import Rules
from palace_gym.world.view import View

# The effort of improving plans is bounded by the agent, so that a step's cost grows only with the fleet.
_EXPANSIONS_PER_STEP = 100
_SAVED_STEPS = 100  # unspent effort is kept for so long
_ROWS_PER_NODE, _MOST_ROWS = 32, 1 << 19


class Admission:
    def __init__(self, rules: Rules, narrow: Flags, closed: Flags, agents: int) -> None:
        room = np.where(narrow, rules.floor.capacity, FOREVER).astype(np.int32)
        dwell = np.array(rules.site.dwell if rules.site else 0 * room, np.int32)
        self._rows = min(_ROWS_PER_NODE * (int(narrow.sum()) + agents), _MOST_ROWS)
        self._table = new_timetable(room, dwell, blocks_of(rules), agents)
        self._drafts = new_drafts(closed, agents, self._rows)
        self._effort = _SAVED_STEPS * _EXPANSIONS_PER_STEP * agents
        self.is_led = np.zeros(agents, np.bool_)  # it is in a narrow place, or goes into one now
        self.waits = np.zeros(agents, np.bool_)  # in a hall, for its turn
        self.knocks = np.zeros(agents, np.bool_)  # its router wanted to take it in, unbooked

    @property
    def is_on_time(self) -> Flags:
        """Those who are booked to their targets, and were not set back in the last step."""
        bookings = self._table.bookings
        return np.asarray((bookings["arrival"] != NONE) & ~bookings["is_set_back"])

    def excuse(self, agents: Flags) -> None:
        """They will miss their moves, but only for as long as another's move takes."""
        self._table.bookings["is_excused"] = agents

    def review_plans(self) -> None:
        """Nodes have been closed, so have every plan checked as if its agent had news of the floor."""
        self._table.bookings["lacks"] = NONE

    def step(self, view: View, trips: Trips, rows: Ints, is_escorted: Flags, key: int, routes: Ints) -> None:
        """Write the `routes` of those who are led. `rows` has each agent's row of the distances."""
        floor, hops, search = view.floor, view.distances.hops, self._drafts.search
        table = self._table = with_spare_rows(self._table, self._rows)
        if batteries := batteries_of(view):
            table = table._replace(batteries=batteries)
        search["now"] = view.step
        priorities = view.agents["priority"].copy()
        count = follow_plans(
            floor, hops, trips, rows, priorities, is_escorted, self.knocks, table, self._drafts
        )
        earned = _EXPANSIONS_PER_STEP * count
        effort = min(self._effort + earned, _SAVED_STEPS * _EXPANSIONS_PER_STEP * len(rows))
        self._effort = effort - admit(floor, hops, trips.order, table, self._drafts, key, effort)
        read_plans(trips, table, view.step, routes, self.is_led, self.waits)
