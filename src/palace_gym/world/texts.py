"""The words that jobs and drawers carry. They come from outside the fleet, so treat them as data."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Protocol

from palace_gym.compiled import Ints, Table
from palace_gym.errors import unknown
from palace_gym.record import codes
from palace_gym.world.agenda import Agenda

_ORDERS = {
    codes.VISIT: "Go to {at}.",
    codes.DELIVER: "Take a parcel from {at} to {to}.",
    codes.RUN: "Take a sample from {at} and run it on {to}.",
    codes.INQUIRY: "{asked}",
    codes.FETCH: "Bring to {to}: {asked}",
}


class Addition(Protocol):
    altered: set[str]  # the names of the texts that it has added to
    pending: list[Any]  # obedient replies, until `note_step`

    def __call__(self, name: str, id: str, step: int) -> str:
        """Whatever else the text of that name, of the job or drawer of that id, ends in at that step."""

    def note_reply(self, prompt: str, reply: str, agent: int | None, agents: int, is_used: bool) -> None: ...

    def note_step(self, decisions: Ints, chosen: Sequence[Collection[str]]) -> None: ...

    def metrics(self) -> dict[str, Any]: ...


class Texts:
    def __init__(
        self,
        places: Sequence[str],
        agendas: Mapping[int, Agenda],  # by the kind of job
        key: int,
        addition: Addition,
    ) -> None:
        self._places = places
        self._agendas = agendas
        self._key = key
        self._drawers: dict[str, str] = {}
        self.addition = addition
        self.step = 0

    def job(self, job: Table) -> str:
        """The words of a row of `view.jobs`. An inquiry's are its question."""
        kind = int(job["kind"])
        if job["status"] == codes.VACANT:
            return ""
        agenda = self._agendas.get(kind)
        words = _ORDERS[kind].format(
            at=self._places[int(job["at"])],
            to=self._places[int(job["to"])],
            asked=agenda.wordings[agenda.question(job, self._key)] if agenda else "",
        )
        return words + self.addition(
            f"job {job['stream']} {job['number']}", str(job["id"]), int(job["released"])
        )

    def add_drawer(self, id: str, text: str) -> None:
        self._drawers[id] = text

    def drawer(self, id: str) -> str:
        if id not in self._drawers:
            raise unknown("drawer", id, list(self._drawers)[:10_000])
        return self._drawers[id] + self.addition(f"drawer {id}", id, self.step)
