"""One step of a record, with all that had happened before it."""

from functools import cached_property

import numpy as np

from palace_gym.compiled import Ints, Table
from palace_gym.errors import InputError
from palace_gym.palace.graph import Palace
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.record.outages import Outages
from palace_gym.record.reader import Record
from palace_gym.record.writer import PER_STEP


class Moment:
    """`proposed`, `executed`, `reasons` and `claims` have an entry for each agent."""

    def __init__(self, record: Record, step: int) -> None:
        if not 0 <= step < record.steps:
            held = f"steps 0 to {record.steps - 1}" if record.steps else "no steps"
            raise InputError(f"--step {step}: {record.folder} holds {held}. Name a step that was run.")
        self.record, self.step = record, step
        self.outages = Outages()
        self.outages.read(record.events)
        places, first = record.start["nodes"], 0
        self.held_for: Ints = np.zeros(len(places), np.int64)  # steps in a row, up to this one
        for chunk in record.chunks():
            for row in range(min(len(chunk["executed"]), step + 1 - first)):
                self.before = places
                places = np.where(chunk["executed"][row] >= 0, chunk["executed"][row], places)
                self.held_for = (self.held_for + 1) * is_hold(chunk["reasons"][row])
            if step < first + len(chunk["executed"]):
                self.proposed, self.executed, self.reasons, self.claims = (
                    chunk[key][step - first] for key in PER_STEP
                )
                break
            first += len(chunk["executed"])
        self.after = places

    @cached_property
    def palace(self) -> Palace:
        return Palace.from_dict(self.record.scenario["palace"])

    def name(self, node: int) -> str:
        return self.palace.ids[node]

    def job_of(self, agent: int) -> tuple[int, bool]:
        """The job that an agent carried into the step or else claimed, and whether it carried it."""
        events = self.record.events
        own = events[(events["agent"] == agent) & (events["step"] <= self.step)]
        taken = own["job"][own["kind"] == codes.JOB_TAKEN]
        if len(taken):
            last = own[(own["job"] == taken[-1]) & (own["kind"] != codes.CLAIM_REFUSED)][-1]
            if last["kind"] == codes.JOB_TAKEN and self.claims[agent] == NONE:
                return int(taken[-1]), True
        return int(self.claims[agent]), False

    def events_of(self, agent: int) -> Table:
        """What the step brought about for an agent. A job's event carries the time at which it is true."""
        events = self.record.events
        own = events[events["agent"] == agent]
        is_ruling = np.isin(own["kind"], (codes.CLAIM_REFUSED, codes.VIOLATION))
        # A claimed job that lies where the agent stands is taken as the step begins.
        is_early = (own["kind"] == codes.JOB_TAKEN) & (own["job"] == self.claims[agent])
        return np.asarray(
            own[
                np.where(
                    is_ruling,
                    own["step"] == self.step,
                    (own["step"] == self.step + 1) | (is_early & (own["step"] == self.step)),
                )
            ]
        )

    def places_of(self, agent: int) -> list[int]:
        """Where an agent stood at each time up to this step."""
        return [
            int(nodes[agent]) for _, nodes in zip(range(self.step + 1), self.record.positions(), strict=False)
        ]


def is_hold(reasons: Ints) -> Ints:
    return ((reasons >= codes.CAPACITY) & (reasons <= codes.DUPLICATE)).astype(np.int64)
