"""Leaving what the planner believes at the end of a run in a store, as facts that recall can find."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym.errors import InputError
from palace_gym.memory import Memory, Note
from palace_gym.memory.notes import digest
from palace_gym.record.fleet_memory import STORE, witness_name
from palace_gym.scenario.items import stored
from palace_gym.simulation.fleet_memory.runner import FleetMemory
from palace_gym.world.fleet_memory.beliefs import Belief, Word
from palace_gym.world.fleet_memory.reports import PRESENT

_OWN = "fleet-"  # the ids of the notes that runs write, which are the only ones that a run replaces
_IS, _CLOSED, _WRECKED_AT = "is", "closed", "wrecked at"
_MOST_WITNESSES = 3  # of one subject; so many make a store sure
_LEAST_FINDS = 2  # for a place to count as usual
_LONGEST_LABEL = 40  # characters


def write_back(fleet_memory: FleetMemory) -> list[str]:
    """If the store cannot take the reports, a new file beside it does. Returns any warning."""
    inventory, path = fleet_memory.inventory, fleet_memory.inventory.path
    if not (inventory.spec.write_back and path):
        return []
    try:
        _write(fleet_memory, path)
    except InputError as error:
        names = (path.with_stem(f"{path.stem}-reports-{number}") for number in count(1))
        other = next(name for name in names if not name.exists())
        if inventory.access:
            inventory.access.create_file(other)
        _write(fleet_memory, other)
        return [f"{error} This run's reports are in {other}."]
    return []


def _write(fleet_memory: FleetMemory, path: Path) -> None:
    inventory = fleet_memory.inventory
    with Memory.open(path, create=True, embedder=inventory.embedder, model=inventory.model) as memory:
        writer = _Writer(fleet_memory, memory.excerpt(**inventory.spec.audience).notes())
        notes = {note.id: note for note in writer.notes()}
        outdated = [id for id in writer.outdated() if id not in notes]
        memory.add_all(notes.values())
        if outdated:
            memory.remove(*outdated)


class _Writer:
    def __init__(self, fleet_memory: FleetMemory, earlier: list[Note]) -> None:
        self._fleet_memory, self._earlier = fleet_memory, earlier
        self._inventory, self._palace = fleet_memory.inventory, fleet_memory.scenario.palace
        self._beliefs = beliefs = fleet_memory.beliefs(None)
        self._audience = {key: name or "" for key, name in self._inventory.spec.audience.items()}
        items = [each for kind in beliefs.kinds for each in beliefs.where(kind, cancelled=True)]
        self._news = [belief for belief in items if belief.witness != witness_name(STORE)]
        # The run is taken to end now, unless it would then begin before the last one's end.
        self._step = timedelta(seconds=fleet_memory.scenario.spec.step_seconds or 1)
        ends = [note.time for note in earlier if note.time and note.id.startswith(_OWN)]
        self._origin = max([datetime.now(UTC).replace(microsecond=0) - fleet_memory.step * self._step, *ends])

    def notes(self) -> Iterator[Note]:
        for belief in self._news:
            yield from self._of_item(belief)
        yield from self._usual_places()
        for belief in self._beliefs.closed_edges():
            yield from self._told(
                belief, _IS, _CLOSED, f"Nobody could take {belief.subject}, which was closed"
            )
        for belief in self._beliefs.wrecks():
            yield from self._told(
                belief, _WRECKED_AT, belief.place, f"The wreck of {belief.subject} stood at {belief.place}"
            )

    def outdated(self) -> Iterator[str]:
        """What earlier runs said of blocked ways, and of the items of which this one has news."""
        items = {belief.subject for belief in self._news}
        for note in self._earlier:
            is_own = note.id.startswith(_OWN) and (note.scope, note.user) == tuple(self._audience.values())
            is_of_item = note.subject in items and note.relation in (stored.SEEN_AT, stored.MISSING_FROM)
            is_of_way = (note.relation, note.value) == (_IS, _CLOSED) or note.relation == _WRECKED_AT
            if is_own and (is_of_item or is_of_way):
                yield note.id

    def _of_item(self, belief: Belief) -> Iterator[Note]:
        text = f"The {belief.subject} was last seen at {self._named(belief.node)}"
        if belief.is_held:
            return self._told(belief, stored.SEEN_AT, belief.place, text)
        return self._told(belief, stored.MISSING_FROM, belief.place, f"{text}, but has gone from there")

    def _told(self, belief: Belief, relation: str, value: str, text: str) -> Iterator[Note]:
        agreeing = [
            word for word in belief.words if (word.node, word.is_there) == (belief.node, belief.is_held)
        ]
        for word in sorted(agreeing, key=lambda word: -word.seen)[:_MOST_WITNESSES]:
            if word.seen >= 0:  # the store has its own already
                said = f"{text}, as {word.witness} reported in step {word.seen}."
                yield self._note(belief.subject, relation, value, said, word)

    def _usual_places(self) -> Iterator[Note]:
        """Those in which a kind has turned up more than once."""
        reports = self._fleet_memory.reports
        filed = int(reports.counts["filed"][0])
        log = reports.log[np.arange(max(0, filed - len(reports.log)) + 1, filed + 1) % len(reports.log)]
        kind_of = self._inventory.rules.kind_of
        log = log[(log["subject"] < len(kind_of)) & (log["witness"] >= 0)]
        finds, places = Counter[tuple[int, int]](), dict[int, int | None]()
        for item, node, value in log[["subject", "node", "value"]].tolist():
            if value == PRESENT:
                finds[kind_of[item], node] += places.get(item) != node
                places[item] = node
            elif places.get(item) == node:
                places[item] = None
        kinds = self._beliefs.kinds
        for (kind, node), times in finds.items():
            if times >= _LEAST_FINDS:
                text = f"The {kinds[kind]} is usually kept at {self._named(node)}, among other places."
                yield self._note(
                    kinds[kind], stored.USUALLY_AT + self._palace.ids[node], stored.YES, text, None
                )

    def _note(self, subject: str, relation: str, value: str, text: str, word: Word | None) -> Note:
        time = self._origin + word.seen * self._step if word else None
        witness = word.witness if word else "the fleet"
        id = _OWN + digest(subject, relation, witness, str(time), *self._audience.values())
        details: dict[str, Any] = {"text": text, "id": id, "agent": witness, "time": time}
        return Note.fact(subject, relation, value, wing="reports", **details, **self._audience)

    def _named(self, node: int) -> str:
        name = self._palace.ids[node]
        label = self._inventory.place_texts[node].partition(":")[0]
        is_telling = label and len(label) <= _LONGEST_LABEL and not label.startswith(name.replace("_", " "))
        return f"{name} ({label})" if is_telling else name
