"""Keeps a graph in step with its store, if it has one: fresh for each read, all or nothing for each write."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from palace_gym.errors import InputError
from palace_gym.files.access import Access
from palace_gym.memory.storage.graph import Graph
from palace_gym.memory.storage.store import Store


class StoreSync:
    def __init__(
        self, store: Store | None = None, graph: Graph | None = None, access: Access | None = None
    ) -> None:
        self.store = store
        self.access = Access.of(store.path) if store else access  # of the store that the graph came from
        self._graph = Graph() if graph is None else graph
        self._copied_from: tuple[Path, int] | None = None  # a store, and its revision then

    def read(self) -> Graph:
        """The graph, with all that any process has committed."""
        if self.store:
            with self._reloaded_on_failure(), self.store.transaction(writing=False):
                self.store.pull(self._graph)
        return self._graph

    @contextmanager
    def write(self, may_fail_midway: bool = False) -> Iterator[Graph]:
        """Without a store there is nothing to reload, so a write that `may_fail_midway` works on a copy."""
        if not self.store:
            graph = self._graph.copy() if may_fail_midway else self._graph
            yield graph
            self._graph = graph
            return
        with self._reloaded_on_failure(), self.store.transaction(writing=True):
            self.store.pull(self._graph)
            yield self._graph
            self.store.push(self._graph, *self._graph.changes())
        has_erased = self._graph.has_erased
        self._graph.forget_changes()
        if has_erased:
            self.store.scrub()

    def copy(self) -> "StoreSync":
        twin = StoreSync(access=self.access)
        twin._graph = self.read().copy()
        twin._copied_from = (
            (self.store.path.resolve(), self.store.revision) if self.store else self._copied_from
        )
        return twin

    def save(self, path: Path, embedder: str) -> None:
        """Write to a new store, or back to the one that this was copied from."""
        graph = self.read()
        if self.access:
            self.access.create_file(path)
        with closing(Store(path, create_with=embedder)) as store:
            with store.transaction(writing=True):
                revision = store.latest_revision()
                writes_back = (path.resolve(), revision) == self._copied_from
                if store.embedder != embedder or (revision and not writes_back):
                    raise InputError(
                        f"{path}: the store holds changes that this copy lacks, and they would be lost. "
                        "Save to a new file."
                    )
                changes = (
                    graph.changes() if revision else (np.arange(len(graph)), np.arange(len(graph.links)))
                )
                store.push(graph, *changes)
            if revision and graph.has_erased:
                store.scrub()
        if not self.store and (writes_back or not self._copied_from):
            self._copied_from = path.resolve(), store.revision
            graph.forget_changes()

    @property
    def home(self) -> Path:
        """The folder from which the store sees its sources. Without a store, they are seen from the root."""
        return self.store.path.resolve().parent if self.store else Path(Path.cwd().anchor)

    @contextmanager
    def _reloaded_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            edition = self._graph.edition
            self._graph = Graph()
            self._graph.edition = edition + 1
            if self.store:
                self.store.revision = 0
            raise
