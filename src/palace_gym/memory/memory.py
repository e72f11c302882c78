"""`Memory`: the one way in to storing, recalling and learning."""

import copy
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.errors import InputError, unknown
from palace_gym.memory import exchange, learning, overview, packing
from palace_gym.memory.activation import Attention
from palace_gym.memory.consolidation import Consolidation, consolidate
from palace_gym.memory.embedders import make_embedder
from palace_gym.memory.graph import Graph, Kind, Status
from palace_gym.memory.hits import Recall
from palace_gym.memory.index import Audience, Index
from palace_gym.memory.index_cache import IndexCache
from palace_gym.memory.ingest import Intake, Progress, supersede, supersede_former_values
from palace_gym.memory.keeper import Keeper
from palace_gym.memory.layout import Location, location
from palace_gym.memory.notes import Note, in_utc, with_ids
from palace_gym.memory.readers import read_source
from palace_gym.memory.recall import Query, recall
from palace_gym.memory.reliability import Reliability, of_node
from palace_gym.memory.settings import PHASES, Settings
from palace_gym.memory.store import Store
from palace_gym.search.semantic import MAX_ITERATIONS, SearchResult

_SIGNALS = {"confirm": "confirmations", "doubt": "doubts", "refute": "refutations"}


class Memory:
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
        self.settings = settings or Settings()
        self.embedder = make_embedder(embedder, None if model is None else Path(model))
        self._keeper = Keeper()
        self._attention = Attention()
        self._indexes = IndexCache()
        self.add_all(notes)

    @classmethod
    def open(
        cls,
        path: str | Path,
        *,
        create: bool = False,
        embedder: str | None = None,
        model: str | Path | None = None,
        settings: Settings | None = None,
    ) -> Self:
        """Open a store, with the embedder that it records. A new one gets `embedder`, or MiniLM."""
        if create and not Path(path).exists():
            # A store must not be left behind for an embedder that cannot be had.
            make_embedder(embedder or "minilm", None if model is None else Path(model)).embed(["ready"])
        store = Store(Path(path), create_with=(embedder or "minilm") if create else None)
        if embedder not in (None, store.embedder):
            store.close()
            raise InputError(
                f"{path}: the store holds vectors of '{store.embedder}', which cannot be mixed with "
                f"'{embedder}'. Leave the embedder out, or build a new store."
            )
        memory = cls(embedder=store.embedder, model=model, settings=settings)
        memory._keeper = Keeper(store)
        memory._keeper.read()
        return memory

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
    ) -> Self:
        """Read files and folders into the store `out`, or into no file. Building again updates in place."""
        paths = map(Path, [sources] if isinstance(sources, str | Path) else sources)
        readings = {path.resolve(): read_source(path) for path in paths}
        with_ids(note for reading in readings.values() for note in reading.notes)
        if skipped := [str(file) for reading in readings.values() for file in reading.skipped]:
            notice(
                f"files skipped, as they are not text or Markdown: {len(skipped)} ({', '.join(skipped[:5])})."
            )
        if out is None:
            memory = cls(embedder=embedder or "minilm", model=model, settings=settings)
        else:
            memory = cls.open(out, create=True, embedder=embedder, model=model, settings=settings)
        intakes = {
            path: Intake(read.notes, memory.embedder, memory.settings) for path, read in readings.items()
        }
        for intake in intakes.values():
            intake.prepare(memory._keeper.read(), progress)
        with memory._keeper.write() as graph:
            for path, intake in intakes.items():
                intake.commit(graph, memory._keeper.name_for(path))
                exchange.restore(graph, readings[path].exported, memory.embedder, memory.settings)
        return memory

    @classmethod
    def from_dict(
        cls, data: dict[str, Any], *, model: str | Path | None = None, place: str = "memory"
    ) -> Self:
        """The way back from `to_dict`. Errors name `place`."""
        graph = Graph()
        packing.unpack(data, graph, place)
        memory = cls(embedder=str(data.get("embedder")), model=model)
        memory._keeper = Keeper(graph=graph)
        return memory

    def to_dict(self) -> dict[str, Any]:
        """All that a store would hold, as data for JSON. Unlike `export`, it keeps the vectors too."""
        return packing.pack(self._keeper.read(), self.embedder.name)

    def copy(self, **settings: Any) -> Self:
        """An independent memory with no file and nothing on its mind, perhaps with changed settings."""
        twin = copy.copy(self)
        twin.settings = self.settings.changed(**settings)
        twin._keeper, twin._attention, twin._indexes = (
            self._keeper.copy(),
            Attention(),
            copy.copy(self._indexes),
        )
        return twin

    def save(self, path: str | Path) -> None:
        """Write to a new store, or back to the one that this is a copy of, if that has not changed since."""
        self._keeper.save(Path(path), self.embedder.name)

    def close(self) -> None:
        if self._keeper.store:
            self._keeper.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __len__(self) -> int:
        return int(np.count_nonzero(self._keeper.read().live(Kind.DRAWER)))

    def configure(self, **settings: Any) -> None:
        self.settings = self.settings.changed(**settings)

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

        Recent questions colour the answer a little, unless it is asked `fresh`. A `brief` answer is
        quicker: its hits have no `steps` and say nothing of their neighbours.
        """
        query = Query(text, k, now and in_utc(now), tokens, depth, min_weight, brief)
        graph = self._keeper.read()
        index = self._index(graph, Audience(scope, user))
        return recall(
            graph, index, self.embedder, Attention() if fresh else self._attention, query, self.settings
        )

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
        graph, audience = self._keeper.read(), Audience(scope, user)
        return overview.path(graph, start, goal, audience, context, mode, max_iterations, self.settings)

    def notes(self) -> list[Note]:
        """The memories that recall can return, in the order in which they first came."""
        graph = self._keeper.read()
        return [graph.notes[drawer] for drawer in np.flatnonzero(graph.live(Kind.DRAWER))]

    def layout(self) -> list[Location]:
        """Where each of `notes()` stands."""
        graph = self._keeper.read()
        return [location(graph, int(drawer)) for drawer in np.flatnonzero(graph.live(Kind.DRAWER))]

    def embeddings(self, ids: Iterable[str]) -> Floats:
        """A row for each drawer, closet, room or wing."""
        graph = self._keeper.read()
        return graph.vectors[[overview.find(graph, name) for name in ids]]

    def reliability(self, id: str) -> Reliability:
        graph = self._keeper.read()
        return of_node(graph, overview.find(graph, id, Kind.DRAWER))

    def contradictions(self) -> list[list[str]]:
        """The ids of each group of facts that give one subject and relation different values."""
        return self._index(self._keeper.read(), Audience()).contradictions()

    def telemetry(self) -> dict[str, float | None]:
        """Focus and stability of the present heat, and the changes of weight at the last learning."""
        graph = self._keeper.read()
        return dict.fromkeys(overview.TELEMETRY) | graph.ledger.telemetry | self._attention.telemetry(graph)

    def stats(self) -> dict[str, Any]:
        counts = overview.counts(self._keeper.read())
        return {
            "embedder": self.embedder.name,
            **counts,
            "contradictions": self.contradictions(),
            **self.telemetry(),
        }

    def export(self) -> Iterator[dict[str, Any]]:
        """JSON objects, to be written one a line. `build` reads them back."""
        return exchange.export(self._keeper.read(), self.settings)

    def add(self, note: Note | str, *, into: str | None = None, **details: Any) -> str:
        """Add or update one memory, perhaps `into` a closet given by its id. Returns the memory's id."""
        return self.add_all([replace(Note(note) if isinstance(note, str) else note, **details)], into=into)[0]

    def add_all(self, notes: Iterable[Note | str], *, into: str | None = None) -> list[str]:
        intake = Intake(with_ids(notes), self.embedder, self.settings)
        if intake.notes:
            closet = None if into is None else overview.find(self._keeper.read(), into, Kind.CLOSET)
            intake.prepare(self._keeper.read())
            with self._keeper.write() as graph:
                intake.commit(graph, closet=closet)
        return [note.id for note in intake.notes]

    def add_fact(
        self, subject: str, relation: str, value: str, *, replace: bool = False, **details: Any
    ) -> str:
        """With `replace`, it supersedes what was held of this subject and relation, in one step."""
        (note,) = with_ids([Note.fact(subject, relation, value, **details)])
        intake = Intake([note], self.embedder, self.settings)
        intake.prepare(self._keeper.read())
        with self._keeper.write() as graph:
            intake.commit(graph)
            if replace:
                supersede_former_values(graph, graph.number[note.id])
        return note.id

    def remove(self, *ids: str) -> None:
        self._set_status(ids, Status.REMOVED)

    def quarantine(self, *ids: str) -> None:
        """Keep memories out of recall until they are released."""
        self._set_status(ids, Status.QUARANTINED)

    def release(self, *ids: str) -> None:
        """Bring quarantined or superseded memories back into recall."""
        self._set_status(ids, Status.LIVE)

    def rate(self, id: str, signal: str) -> Reliability:
        """Record one `confirm`, `doubt` or `refute`."""
        if signal not in _SIGNALS:
            raise unknown("signal", signal, _SIGNALS)
        drawer = overview.find(self._keeper.read(), id, Kind.DRAWER)
        with self._keeper.write() as graph:
            graph.nodes[_SIGNALS[signal]][drawer] += 1
            graph.touch(drawer)
        return of_node(graph, drawer)

    def resolve(self, winner: str, *losers: str) -> list[str]:
        """Take the losers out of recall and return their ids. By default they are the winner's rivals."""
        graph = self._keeper.read()
        best = overview.find(graph, winner, Kind.DRAWER)
        beaten = [overview.find(graph, name, Kind.DRAWER) for name in losers]
        beaten = beaten or list(self._index(graph, Audience()).rivals(graph.notes[best]))
        if graph.nodes["status"][best] != Status.LIVE:
            raise InputError(f"'{winner}' is itself out of recall. Release it first.")
        if not beaten or best in beaten:
            raise InputError(
                f"nothing else is known to contradict '{winner}'. Name the memories that lose to it."
            )
        with self._keeper.write() as graph:
            for drawer in beaten:
                supersede(graph, drawer, best)
                self._attention.forget(graph, drawer)
        return graph.ids(beaten)

    def learn(self, recalled: Recall, answer: str | None = None) -> None:
        """Strengthen what fired together, and what led to the `answer` if one was found.

        It does nothing in the inference phase, or with learning switched off.
        """
        drawer = None if answer is None else overview.find(self._keeper.read(), answer, Kind.DRAWER)
        if self.settings.learning and PHASES[self.settings.phase].plasticity:
            with self._keeper.write() as graph:
                self._note_telemetry(graph, learning.learn(graph, recalled, drawer, self.settings))

    def consolidate(self) -> Consolidation:
        """Replay, add shortcuts, fade, normalise and prune. It too obeys the phase and the switch."""
        if not (self.settings.learning and PHASES[self.settings.phase].plasticity):
            return Consolidation()
        with self._keeper.write(may_fail_midway=True) as graph:
            report, changes = consolidate(graph, self.settings)
            self._note_telemetry(graph, changes)
        return report

    def _note_telemetry(self, graph: Graph, changes: Floats) -> None:
        sizes = np.abs(changes) if len(changes) else np.zeros(1)
        graph.ledger.telemetry |= self._attention.telemetry(graph) | {
            "mean_weight_change": float(sizes.mean()),
            "max_weight_change": float(sizes.max()),
        }

    def _set_status(self, ids: Iterable[str], status: Status) -> None:
        drawers = [overview.find(self._keeper.read(), name, Kind.DRAWER) for name in ids]
        with self._keeper.write() as graph:
            graph.set_status(drawers, status)
            for drawer in drawers:
                self._attention.forget(graph, drawer)
            if status == Status.LIVE:
                graph.nodes["successor"][drawers] = -1

    def _index(self, graph: Graph, audience: Audience) -> Index:
        return self._indexes.get(graph, audience, self.settings)
