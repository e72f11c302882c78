"""Building into a store that may hold an earlier state of the same notes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from palace_gym.errors import InputError
from palace_gym.memory.editing import export
from palace_gym.memory.editing.erasure import erase, keep_hidden
from palace_gym.memory.ingest.batches import Batches
from palace_gym.memory.ingest.identity import Item, Pairs, carries_on, edited, unchanged, without
from palace_gym.memory.ingest.intake import Intake
from palace_gym.memory.ingest.readers import Reading, read_source, skipped_tables, some
from palace_gym.memory.notes import Note
from palace_gym.memory.storage.graph import Graph, Kind, Status
from palace_gym.memory.text.likeness import LEAST_FOR_AN_EDIT, fingerprint, likeness, tombstone

_HIDDEN = (Status.QUARANTINED, Status.REMOVED)


class Rebuild:
    """Works out what a build changes; `apply` then changes it."""

    def __init__(self, graph: Graph, readings: Mapping[Path, Reading], home: Path) -> None:
        self._batches = Batches(graph.bookkeeping, home, readings)
        self._stored: dict[int, list[Item]] = defaultdict(list)  # by batch
        drawers = np.flatnonzero(graph.nodes["kind"] == Kind.DRAWER)
        for drawer in drawers[np.argsort(graph.nodes["position"][drawers], kind="stable")].tolist():
            note = graph.notes[drawer]
            batch = graph.nodes["batch"].item(drawer)
            status = Status(graph.nodes["status"].item(drawer))
            if note.text:
                self._stored[batch].append(Item(note, self._batches.named_path(batch, note), drawer, status))
        self._all = [old for batch in self._stored.values() for old in batch]
        self.readings = {path: self._with_former_tables(path, read) for path, read in readings.items()}
        self._read = [
            Item(note, path, has_given_id=note.id in reading.given_ids)
            for path, reading in self.readings.items()
            for note in reading.notes
        ]
        self._files = {new.file for new in self._read}
        self._pairs: Pairs = {}
        self._pair_up()
        self._hidden = self._find_hidden()
        self._name(graph)

    @property
    def notes(self) -> list[Note]:
        """Those that will be stored."""
        return [new.note for new in self._read if self._hidden.get(new) != Status.REMOVED]

    def notices(self) -> Iterator[str]:
        if skipped := [str(file) for reading in self.readings.values() for file in reading.skipped]:
            yield f"files skipped, as they are not text or Markdown: {some(skipped)}."
        if ignored := [str(path) for reading in self.readings.values() for path in reading.ignored]:
            yield f"left out, as git ignores them: {some(ignored)}. Name them to read them."
        for path, reading in self.readings.items():
            yield from reading.notices(path)
        if held := [new.note.id for new in self._hidden if self._is_new_text(new)]:
            yield (
                f"held back, as they carry on a removed or quarantined memory: {some(held)}. "
                "'release' lets them in."
            )

    def apply(self, graph: Graph, intake: Intake) -> None:
        numbers = self._batches.enter(graph.bookkeeping)
        for old in self._own(self._left()):
            # What was hidden stays so if it ever comes back.
            graph.set_status([old.drawer], Status.GONE if old.status == Status.LIVE else Status.REMOVED)
            if old.status == Status.REMOVED:
                graph.set_note(old.drawer, tombstone(old.note, with_sketch=False))
        for new, old in self._pairs.items():
            if not old.path and new not in self._hidden:
                keep_hidden(graph, new.note, intake.settings)
            if old.note.id != new.note.id:
                graph.set_note(old.drawer, replace(graph.notes[old.drawer], id=new.note.id))
        by_path: dict[Path | None, list[Item]] = defaultdict(list)
        for new in self._read:
            by_path[new.path].append(new)
        for path, reading in self.readings.items():
            read = by_path[path]
            held = {new.note.id: self._hidden[new] for new in read if new in self._hidden}
            intake.commit(graph, [new.note for new in read], numbers[path], held=held)
            arrived = {new.note.id for new in read if new not in self._pairs or not self._pairs[new].path}
            export.restore(graph, reading.exported, arrived, intake.embedder, intake.settings)
        if self._all:
            erase(graph, intake.settings)

    def _with_former_tables(self, path: Path, reading: Reading) -> Reading:
        """A table that gave memories before is not skipped because a README has joined it."""
        former = [
            (old, old.note.source.partition("/")[0] == self._batches.paths[batch].name)
            for batch, stored in self._stored.items()
            for old in stored
            if reading.skipped
            and old.status != Status.GONE
            and (old.path == path or batch in self._batches.lost)
        ]
        if not former:
            return reading
        in_documents = {fingerprint(note.text) for note in reading.notes}
        missed = {old.fingerprint for old, _ in former} - in_documents
        # An export of this very store repeats the folder's own notes, and is no source of them.
        imported = missed - {old.fingerprint for old, is_native in former if is_native}
        for file, table in skipped_tables(path, reading, {old.note.source for old, _ in former}):
            wanted = imported if table.exported else missed
            is_known = not table.exported and any(
                old.note.source == f"{path.name}/{file.relative_to(path).as_posix()}" for old, _ in former
            )
            if is_known or any(fingerprint(note.text) in wanted for note in table.notes):
                reading = reading.joined(table, file)
        return reading

    def _pair_up(self) -> None:
        pairs = self._pairs
        by_id = {old.note.id: old for old in self._all}
        pairs |= {new: by_id[new.note.id] for new in self._read if new.has_given_id and new.note.id in by_id}
        pairs |= unchanged(self._own(self._left()), self._unpaired())
        self._adopt_lost_batches()
        self._pair_moved()
        self._changed = [  # the memories that are not there as they were
            *self._own(self._left()),
            *(old for batch in sorted(self._batches.lost) for old in self._stored[batch] if not old.path),
            *(old for new, old in pairs.items() if self._is_new_text(new)),
        ]
        pairs |= edited(self._own(self._left()), self._unpaired(), self._files)
        for new, old in pairs.items():
            if not old.path and old.status < Status.REMOVED and self._is_new_text(new):
                raise InputError(
                    f"{new.note.source}: the id '{new.note.id}' already names another memory, from "
                    f"{old.note.source or 'an earlier add'}. Change the id, or remove that memory first."
                )

    def _adopt_lost_batches(self) -> None:
        """A file or folder that is no longer there was renamed, if half of it turns up in this build."""
        lost = [
            [old for old in self._stored[batch] if old.status != Status.GONE and not old.path]
            for batch in sorted(self._batches.lost)
        ]
        texts = {new.fingerprint for new in self._read} if lost else set()
        for stored in sorted(
            filter(None, lost), key=lambda olds: -np.mean([o.fingerprint in texts for o in olds])
        ):
            members = set(stored)
            by_id = {new: old for new, old in self._pairs.items() if old in members}
            found = unchanged(without(stored, by_id.values()), self._unpaired())
            rest = without(stored, [*by_id.values(), *found.values()])
            found |= edited(rest, without(self._unpaired(), found), self._files)
            proofs = [
                new
                for new, old in (found | by_id).items()
                if old.fingerprint == new.fingerprint
                or (old.file == new.file and likeness(old.note.text, new.note.text) >= LEAST_FOR_AN_EDIT)
            ]
            if 2 * len(proofs) >= len(stored):
                self._pairs |= found
                for old in stored:
                    old.path = proofs[0].path

    def _pair_moved(self) -> None:
        """A text that has left another file or folder has moved here. One that is still there is a copy."""
        wanted = {(new.fingerprint, new.note.user, new.note.scope) for new in self._unpaired()}
        taken = set(self._pairs.values())
        free = []
        for batch, stored in self._stored.items():
            same = [
                old
                for old in stored
                if (old.fingerprint, old.note.user, old.note.scope) in wanted and old not in taken
            ]
            present = [old for old in same if old.status != Status.GONE]
            free += without(same, present)
            if present and batch in self._batches.paths:
                staying = self._texts_staying(batch)
                free += [old for old in present if old.fingerprint not in staying]
        self._pairs |= unchanged(sorted(free, key=lambda old: old.status == Status.GONE), self._unpaired())

    def _texts_staying(self, batch: int) -> set[str]:
        if batch in self._batches.lost:
            return set()
        try:
            notes = read_source(self._batches.paths[batch], may_be_empty=True).notes
        except InputError:
            return {old.fingerprint for old in self._stored[batch]}
        return {fingerprint(note.text) for note in notes}

    def _find_hidden(self) -> dict[Item, Status]:
        """A removal or a quarantine follows the text: through edits, and into copies, merges and splits."""
        copies = {
            (old.fingerprint, old.note.user, old.note.scope): old.status
            for old in self._all
            if old.status in _HIDDEN
        }
        changed = [old for old in self._changed if old.status in _HIDDEN]
        hidden = {}
        for new in self._read:
            old = self._pairs.get(new)
            statuses = [old.status] if old and old.status in _HIDDEN else []
            if self._is_new_text(new):
                is_reused_id = old and new.has_given_id and old.status == Status.REMOVED
                if old and is_reused_id and likeness(old.note.text, new.note.text) < LEAST_FOR_AN_EDIT:
                    statuses = []
                statuses.append(copies.get((new.fingerprint, new.note.user, new.note.scope), Status.LIVE))
                statuses += [each.status for each in changed if carries_on(each, new, self._files)]
            if any(statuses):
                hidden[new] = max(statuses)
        return hidden

    def _name(self, graph: Graph) -> None:
        """A note without an id of its own keeps its drawer's, or gets one that is free."""
        given: dict[str, Item] = {}
        for new in (new for new in self._read if new.has_given_id):
            if given.setdefault(new.note.id, new) is not new:
                sources = " and ".join(dict.fromkeys((given[new.note.id].note.source, new.note.source)))
                raise InputError(f"{sources}: the id '{new.note.id}' is used twice. Give each its own.")
        taken = {*graph.number, *given}
        for new in without(self._read, given.values()):
            name = self._pairs[new].note.id if new in self._pairs else new.note.id
            if new not in self._pairs and name in taken:
                name = next(each for n in count(2) if (each := f"{new.note.id}-{n}") not in taken)
            taken.add(name)
            if name != new.note.id:
                new.note = replace(new.note, id=name)

    def _is_new_text(self, new: Item) -> bool:
        return new not in self._pairs or self._pairs[new].fingerprint != new.fingerprint

    def _left(self) -> list[Item]:
        return without(self._all, self._pairs.values())

    def _unpaired(self) -> list[Item]:
        return without(self._read, self._pairs)

    @staticmethod
    def _own(stored: list[Item]) -> list[Item]:
        return [old for old in stored if old.path and old.status != Status.GONE]
