"""Reports on the bus: up to the board in one step, and out in its next edition."""

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.network.bus import BOARD, Bus
from palace_gym.network.topics import Topic
from palace_gym.record.codes import NONE
from palace_gym.world.fleet_memory.fleet import REPORT_FIELDS, Fleet
from palace_gym.world.fleet_memory.reports import Reports, file_reports
from palace_gym.world.state import State

SIGHTING = Topic("sighting", *REPORT_FIELDS)
BULLETIN = Topic("bulletin", "edition")

_CHANNEL = "memory_"
_WITHOUT_ENVELOPE = [0, *range(3, 3 + len(REPORT_FIELDS))]  # the sender, and the fields


class Exchange:
    """It has the end of each step, so that it takes neither ticks nor bandwidth from the method."""

    def __init__(self, reports: Reports, fleet: Fleet, tails: Ints) -> None:
        """`tails` are those of the edges that can close, which are the last subjects."""
        self.sent = self.filed = 0
        self._reports, self._fleet = reports, fleet
        self._tail_of = np.concatenate([np.full(len(reports.newest) - len(tails), NONE), tails])
        self._bulletins = BULLETIN.compose(0, np.arange(len(reports.editions)))

    def receive(self, bus: Bus, state: State) -> None:
        step = state.step
        if bus.step < step - 1:  # on a perfect network, a step with nothing to decide need not begin it
            bus.begin_step(step - 1, None, state.agents)
        bus.wait(bus.ticks_left)
        bulletins = bus.receive(BULLETIN)
        np.maximum.at(self._reports.editions, bulletins["recipient"], bulletins["edition"])
        sightings = bus.receive(SIGHTING)
        tails = self._tail_of[sightings["subject"]]
        is_sound = (tails == NONE) | (tails == sightings["node"])  # an edge is nowhere else
        rows = np.ascontiguousarray(SIGHTING.as_words(sightings)[is_sound][:, _WITHOUT_ENVELOPE])
        file_reports(self._reports, rows, step)
        self.filed += len(rows)

    def send(self, bus: Bus, step: int) -> None:
        tally = self._fleet.tally
        sightings = SIGHTING.blank(int(tally["outgoing"][0]))
        SIGHTING.as_words(sightings)[:, _WITHOUT_ENVELOPE] = self._fleet.outbox[: len(sightings)]
        sightings["recipient"] = bus.board
        bus.send(SIGHTING, sightings, _CHANNEL)
        tally["outgoing"] = 0
        self.sent += len(sightings)
        self._bulletins["sender"], self._bulletins["edition"] = bus.board, step
        bus.send(BULLETIN, self._bulletins, BOARD)
