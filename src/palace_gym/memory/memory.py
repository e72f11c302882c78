"""`Memory`: the one way in to storing, recalling and learning."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.errors import InputError, unknown
from palace_gym.memory.audience import EVERYONE, Audience
from palace_gym.memory.counts import counts
from palace_gym.memory.editing import export, status
from palace_gym.memory.editing.erasure import erase, keep_hidden
from palace_gym.memory.handle import MemoryHandle
from palace_gym.memory.ingest.intake import Intake, Progress
from palace_gym.memory.ingest.readers import read_source
from palace_gym.memory.ingest.rebuild import Rebuild
from palace_gym.memory.learning import hebbian
from palace_gym.memory.learning.consolidation import Consolidation, consolidate
from palace_gym.memory.lookup import find
from palace_gym.memory.notes import Note, in_utc, with_ids
from palace_gym.memory.paths import cheapest_path
from palace_gym.memory.reliability import Testimony, of_node
from palace_gym.memory.retrieval.activation import Attention
from palace_gym.memory.retrieval.hits import Recall
from palace_gym.memory.retrieval.index_cache import IndexCache
from palace_gym.memory.retrieval.recall import Query, recall
from palace_gym.memory.settings import PHASES, Settings
from palace_gym.memory.storage.graph import Graph, Kind, Status
from palace_gym.memory.storage.placement import Location, location
from palace_gym.memory.text.languages import LANGUAGES
from palace_gym.palace.reliability import Reliability
from palace_gym.search.semantic import MAX_ITERATIONS, SearchResult

_SIGNALS = {"confirm": "confirmations", "doubt": "doubts", "refute": "refutations"}
_TELEMETRY = ("focus", "stability", "mean_weight_change", "max_weight_change")


class Memory(MemoryHandle):
    """A palace of notes. `Memory(notes)` lives in this process; `open` and `build` keep one in a file.

    With a file, each method that writes is one transaction, and each one that reads sees all that
    any process has committed. `recall` never writes. No method reads the clock.
    """

    def __init__(
        self,
        notes: Iterable[Note | str] = (),
        *,
        embedder: str = "minilm",
        model: str | Path | None = None,
        settings: Settings | None = None,
    ) -> None:
        if isinstance(notes, str | Path):
            raise InputError(f"Memory() takes a list of notes. For a store, use Memory.open('{notes}').")
        super().__init__(embedder=embedder, model=model, settings=settings)
        self.add_all(notes)

    @classmethod
    def build(
        cls,
        sources: str | Path | Iterable[str | Path],
        out: str | Path | None = None,
        *,
        embedder: str | None = None,
        model: str | Path | None = None,
        settings: Settings | None = None,
        progress: Progress | None = None,
        notice: Callable[[str], None] = warnings.warn,
        language: str | None = None,
    ) -> Self:
        """Read files and folders into the store `out`, or into no file. Building again updates in place.

        The store keeps the `language` in which it stems words. With `auto` it goes by its notes again.
        """
        language = language and language.lower()
        if language not in (None, "auto", *LANGUAGES):
            raise unknown("language", language, ["auto", *LANGUAGES])
        paths = map(Path, [sources] if isinstance(sources, str | Path) else sources)
        readings = {path.resolve(): read_source(path) for path in paths}
        with_ids(note for read in readings.values() for note in read.notes if note.id in read.given_ids)
        if out is None:
            memory = cls(embedder=embedder or "minilm", model=model, settings=settings)
        else:
            memory = cls.open(out, create=True, embedder=embedder, model=model, settings=settings)
        sync = memory._sync
        intake = Intake(memory.embedder, memory.settings)
        graph = sync.read()
        rebuild = Rebuild(graph, readings, sync.home)
        edition = graph.edition
        intake.prepare(graph, rebuild.notes, progress)
        with sync.write() as graph:
            if graph.edition != edition:  # another process wrote while the notes were embedded
                rebuild = Rebuild(graph, readings, sync.home)
            rebuild.apply(graph, intake)
            if language:
                graph.bookkeeping.language = "" if language == "auto" else language
        for message in rebuild.notices():
            notice(message)
        return memory

    def __len__(self) -> int:
        return int(np.count_nonzero(self._sync.read().live(Kind.DRAWER)))

    def recall(
        self,
        text: str,
        k: int = 10,
        *,
        now: datetime | None = None,
        tokens: int | None = None,
        depth: int = 0,
        min_weight: float = 0.0,
        scope: str | None = None,
        user: str | None = None,
        fresh: bool = False,
        brief: bool = False,
    ) -> Recall:
        """The best `k` drawers, within `tokens`, each with its associates to `depth`.

        The asker's recent questions colour the answer a little, unless it is asked `fresh`. A `brief`
        answer is quicker: its hits have no `steps` and say nothing of their neighbours.
        """
        query = Query(text, k, now and in_utc(now), tokens, depth, min_weight, brief)
        graph = self._sync.read()
        audience = Audience(scope, user)
        index = self._indexes.index(graph, audience, self.settings)
        attention = Attention() if fresh else self._attention.of(audience)
        return recall(graph, index, self.embedder, attention, query, self.settings)

    def path(
        self,
        start: str,
        goal: str,
        *,
        context: str = "memory_recall",
        mode: str = "exact",
        max_iterations: int = MAX_ITERATIONS,
        scope: str | None = None,
        user: str | None = None,
    ) -> tuple[SearchResult, Reliability | None]:
        """The cheapest path between two ids or entities' names, and its reliability if there is one."""
        # A hidden memory also leaves links between entities that are not hidden.
        seen = self if (scope, user) == EVERYONE else self.excerpt(scope=scope, user=user)
        graph = seen._sync.read()
        testimony = seen._testimony(graph, EVERYONE)
        return cheapest_path(graph, start, goal, context, mode, max_iterations, self.settings, testimony)

    def notes(self) -> list[Note]:
        """The memories that recall can return, in the order in which they first came."""
        graph = self._sync.read()
        return [graph.notes[drawer] for drawer in np.flatnonzero(graph.live(Kind.DRAWER))]

    def layout(self) -> list[Location]:
        """Where each of `notes()` stands."""
        graph = self._sync.read()
        return [location(graph, int(drawer)) for drawer in np.flatnonzero(graph.live(Kind.DRAWER))]

    def embeddings(self, ids: Iterable[str]) -> Floats:
        """A row for each drawer, closet, room or wing."""
        graph = self._sync.read()
        return graph.vectors[[find(graph, name) for name in ids]]

    def reliability(self, id: str) -> Reliability:
        graph = self._sync.read()
        return of_node(graph, find(graph, id, Kind.DRAWER), self._testimony(graph, EVERYONE))

    def contradictions(self, *, scope: str | None = None, user: str | None = None) -> list[list[str]]:
        """The ids of each group of facts that give one subject and relation different values."""
        return self._indexes.facts(self._sync.read(), Audience(scope, user)).contradictions()

    def telemetry(self) -> dict[str, float | None]:
        """Focus and stability of the present heat, and the changes of weight at the last learning."""
        graph = self._sync.read()
        return (
            dict.fromkeys(_TELEMETRY) | graph.bookkeeping.telemetry | self._attention.latest.telemetry(graph)
        )

    def stats(self, *, scope: str | None = None, user: str | None = None) -> dict[str, Any]:
        if (scope, user) != EVERYONE:
            seen = self._seen_by(Audience(scope, user)).stats()
            return seen | {"contradictions": self.contradictions(scope=scope, user=user)}
        graph = self._sync.read()
        return {
            "embedder": self.embedder.name,
            "embedder_revision": self.embedder.revision,
            "language": graph.bookkeeping.language or None,
            **counts(graph, self._testimony(graph, EVERYONE)),
            "contradictions": self.contradictions(),
            **self.telemetry(),
        }

    def export(self, *, scope: str | None = None, user: str | None = None) -> Iterator[dict[str, Any]]:
        """JSON objects, to be written one a line. `build` reads them back."""
        seen = self if (scope, user) == EVERYONE else self._seen_by(Audience(scope, user))
        return export.export(seen._sync.read(), self.settings)

    def add(self, note: Note | str, *, into: str | None = None, **details: Any) -> str:
        """Add or update one memory, perhaps `into` a closet given by its id. Returns the memory's id."""
        return self.add_all([replace(Note(note) if isinstance(note, str) else note, **details)], into=into)[0]

    def add_all(self, notes: Iterable[Note | str], *, into: str | None = None) -> list[str]:
        if isinstance(notes, str):
            raise InputError("add_all takes a list of notes. For one, use add.")
        return self._add(with_ids(notes), into)

    def add_fact(
        self, subject: str, relation: str, value: str, *, replace: bool = False, **details: Any
    ) -> str:
        """With `replace`, it supersedes what was held of this subject and relation, in one step."""
        return self._add(with_ids([Note.fact(subject, relation, value, **details)]), replace=replace)[0]

    def remove(self, *ids: str, scope: str | None = None, user: str | None = None) -> None:
        """Erase memories, and what was derived from them alone."""
        with self._changing(ids, Audience(scope, user), or_removed=True) as (graph, drawers):
            graph.set_status(drawers, Status.REMOVED)
            erase(graph, self.settings)
            graph.has_erased = True
        self._indexes = IndexCache()

    def quarantine(self, *ids: str, scope: str | None = None, user: str | None = None) -> None:
        """Keep memories out of recall until they are released."""
        with self._changing(ids, Audience(scope, user)) as (graph, drawers):
            graph.set_status(drawers, Status.QUARANTINED)

    def release(self, *ids: str, scope: str | None = None, user: str | None = None) -> None:
        """Bring held or superseded memories back into recall; removed ones, at the next build."""
        with self._changing(ids, Audience(scope, user), or_removed=True) as (graph, drawers):
            status.release(graph, drawers)

    def rate(self, id: str, signal: str, *, scope: str | None = None, user: str | None = None) -> Reliability:
        """Record one `confirm`, `doubt` or `refute`."""
        if signal not in _SIGNALS:
            raise unknown("signal", signal, _SIGNALS)
        audience = Audience(scope, user)
        with self._sync.write() as graph:
            drawer = find(graph, id, Kind.DRAWER, audience)
            graph.nodes[_SIGNALS[signal]][drawer] += 1
            graph.touch(drawer)
        return of_node(graph, drawer, self._testimony(graph, audience))

    def resolve(
        self, winner: str, *losers: str, scope: str | None = None, user: str | None = None
    ) -> list[str]:
        """Take the losers, by default its rivals, from all who see the winner. Returns their ids."""
        audience = Audience(scope, user)
        with self._sync.write() as graph:
            best = find(graph, winner, Kind.DRAWER, audience)
            beaten = status.losers_to(graph, self._indexes.facts(graph, audience), best, losers, audience)
            for drawer in beaten:
                status.supersede(graph, drawer, best)
                self._attention.forget(graph, drawer)
        return graph.ids(beaten)

    def learn(self, recalled: Recall, answer: str | None = None) -> None:
        """Tie the `answer`, if one was found, to what led to it. With a `learning_rate`, reweigh links too.

        It does nothing in the inference phase, or with learning switched off.
        """
        drawer = None if answer is None else find(self._sync.read(), answer, Kind.DRAWER)
        if self.settings.learning and PHASES[self.settings.phase].plasticity:
            with self._sync.write() as graph:
                self._note_telemetry(graph, hebbian.learn(graph, recalled, drawer, self.settings))

    def consolidate(self) -> Consolidation:
        """Replay, add shortcuts, fade, normalise and prune. It too obeys the phase and the switch."""
        if not (self.settings.learning and PHASES[self.settings.phase].plasticity):
            return Consolidation()
        with self._sync.write(may_fail_midway=True) as graph:
            report, changes = consolidate(graph, self.settings)
            self._note_telemetry(graph, changes)
        return report

    def _testimony(self, graph: Graph, audience: Audience) -> Testimony | None:
        return self._indexes.facts(graph, audience).testimony if self.settings.witnesses else None

    def _note_telemetry(self, graph: Graph, changes: Floats) -> None:
        sizes = np.abs(changes) if len(changes) else np.zeros(1)
        graph.bookkeeping.telemetry |= self._attention.latest.telemetry(graph) | {
            "mean_weight_change": float(sizes.mean()),
            "max_weight_change": float(sizes.max()),
        }

    def _add(self, notes: list[Note], into: str | None = None, replace: bool = False) -> list[str]:
        if notes:
            intake = Intake(self.embedder, self.settings)
            intake.prepare(self._sync.read(), notes)
            with self._sync.write() as graph:
                closet = None if into is None else find(graph, into, Kind.CLOSET)
                status.check_may_write(graph, notes)
                rewrites = any(note.id in graph.number for note in notes)
                for note in notes:
                    keep_hidden(graph, note, self.settings)
                intake.commit(graph, notes, closet=closet)
                if replace:
                    status.supersede_former_values(graph, graph.number[notes[0].id])
                if rewrites:
                    erase(graph, self.settings)
        return [note.id for note in notes]

    @contextmanager
    def _changing(
        self, ids: Iterable[str], audience: Audience, or_removed: bool = False
    ) -> Iterator[tuple[Graph, list[int]]]:
        with self._sync.write() as graph:
            drawers = [status.own_drawer(graph, name, audience, or_removed) for name in ids]
            yield graph, drawers
            for drawer in drawers:
                self._attention.forget(graph, drawer)
