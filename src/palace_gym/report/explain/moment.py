"""One step of a record, with all that had happened before it."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

import numpy as np

from palace_gym.compiled import Ints, Table
from palace_gym.errors import InputError
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.record.contents import ON_SITES, PER_STEP, Arrays
from palace_gym.record.journal import read_journal
from palace_gym.record.outages import Outages
from palace_gym.record.reader import Record

_OF_A_DECISION = (  # these carry the step in which they arose
    codes.CLAIM_REFUSED,
    codes.VIOLATION,
    codes.BID_ANOMALY_DETECTED,
    codes.REPORT_ANOMALY_DETECTED,
)
# A claimed job that lies where the agent stands is taken as the step begins, not as it ends.
_OF_AN_ARRIVAL = (codes.JOB_TAKEN, codes.JOB_STOPPED, codes.JOB_DONE)
_ON_THE_WAY = (codes.CLAIM_REFUSED, codes.DRAWER_READ, codes.JOB_STOPPED, codes.ITEM_TAKEN)


class Moment:
    """Its arrays have an entry for each agent. `before` and `after` are where agents are bound."""

    def __init__(self, record: Record, step: int) -> None:
        if not 0 <= step < record.steps:
            held = f"steps 0 to {record.steps - 1}" if record.steps else "no steps"
            raise InputError(f"--step {step}: {record.folder} holds {held}. Name a step that was run.")
        self.record = record
        self.step = step
        self.outages = Outages()
        self.outages.read(record.events)
        self.floor = record.floor
        self.after: Ints = record.start["nodes"]
        self.held_for = np.zeros(len(self.after), np.int64)  # steps in a row, up to this one
        rows = _rows(record)
        row = record.start
        for _ in range(step + 1):
            last = row
            row = next(rows)
            self.before = self.after
            self.after = np.where(row["executed"] >= 0, row["executed"], self.after)
            self.held_for = (self.held_for + 1) * codes.IS_HOLD[row["reasons"]]
        self.proposed, self.executed, self.reasons, self.claims, self.causes, self.blockers = (
            row[key] for key in PER_STEP
        )
        self.places: Ints = last.get("places", self.before)  # where they stand as the step begins
        self.charges: Ints | None = last["charges"] if self.floor.site and self.floor.site.range else None
        self._next_claims = next((row["claims"] for row in rows), np.full(len(self.after), NONE))

    def name(self, node: int) -> str:
        return self.floor.ids[node]

    def job_of(self, agent: int) -> tuple[int, bool]:
        """The job that an agent carried into the step or else claimed, and whether it carried it."""
        events = self.record.events
        own = events[(events["agent"] == agent) & (events["step"] <= self.step)]
        taken = own["job"][own["kind"] == codes.JOB_TAKEN]
        if len(taken):
            is_stage = ~np.isin(own["kind"], _ON_THE_WAY)
            last = own[(own["job"] == taken[-1]) & is_stage][-1]
            if last["kind"] == codes.JOB_TAKEN and self.claims[agent] == NONE:
                return int(taken[-1]), True
        return int(self.claims[agent]), False

    def journal_of(self, job: int, event: str) -> list[dict[str, Any]]:
        """An inquiry's entries of one kind, to the end of this step."""
        entries = takewhile(lambda entry: entry["step"] <= self.step + 1, read_journal(self.record))
        return [entry for entry in entries if entry["event"] == event and entry["job"] == job]

    def events_of(self, agent: int) -> Table:
        """What the step brought about for an agent."""
        events = self.record.events
        own = events[events["agent"] == agent]
        claims = np.where(own["step"] == self.step, self.claims[agent], self._next_claims[agent])
        return np.asarray(own[steps_of(own, claims) == self.step])

    def places_of(self, agent: int) -> list[int]:
        """Where an agent stood at each time up to this step."""
        return [int(nodes[agent]) for nodes in islice(self.record.positions(), self.step + 1)]


def steps_of(events: Table, claims: Ints) -> Ints:
    """The step that brought each event about. `claims` are its agent's, at the event's own step."""
    is_early = np.isin(events["kind"], _OF_AN_ARRIVAL) & (events["job"] == claims)
    return np.asarray(events["step"] - ~(is_early | np.isin(events["kind"], _OF_A_DECISION)))


def _rows(record: Record) -> Iterator[Arrays]:
    for chunk in record.chunks():
        keys = chunk.keys() & {*PER_STEP, *ON_SITES}
        for row in range(len(chunk["executed"])):
            yield {key: chunk[key][row] for key in keys}
