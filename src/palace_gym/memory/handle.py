"""Opening, copying, saving and closing a memory."""

import copy
from pathlib import Path
from typing import Any, Self

import numpy as np

from palace_gym.errors import InputError
from palace_gym.memory.audience import Audience, visible_drawers
from palace_gym.memory.editing.excerpt import excerpt, take_in
from palace_gym.memory.retrieval.activation import Attentions
from palace_gym.memory.retrieval.index_cache import IndexCache
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage import packing
from palace_gym.memory.storage.graph import Graph, Status
from palace_gym.memory.storage.store import Store
from palace_gym.memory.storage.sync import StoreSync
from palace_gym.memory.text.embedders import make_embedder


class MemoryHandle:
    """What a `Memory` holds: its graph and store, its embedder and settings, and what it has in mind."""

    def __init__(
        self, *, embedder: str, model: str | Path | None = None, settings: Settings | None = None
    ) -> None:
        self.settings = settings or Settings()
        self.embedder = make_embedder(embedder, None if model is None else Path(model))
        self._sync = StoreSync()
        self._attention = Attentions()
        self._indexes = IndexCache()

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
        return cls._around(StoreSync(store), store.embedder, model, settings)

    @classmethod
    def _around(
        cls, sync: StoreSync, embedder: str, model: str | Path | None, settings: Settings | None
    ) -> Self:
        memory = cls(embedder=embedder, settings=settings)
        memory._sync = sync
        folder = None if model is None else Path(model)
        memory.embedder = make_embedder(embedder, folder, sync.read().bookkeeping.embedder_revision)
        return memory

    @classmethod
    def from_dict(
        cls, data: dict[str, Any], *, model: str | Path | None = None, place: str = "memory"
    ) -> Self:
        """The way back from `to_dict`. Errors name `place`."""
        graph = Graph()
        packing.unpack(data, graph, place)
        return cls._around(StoreSync(graph=graph), str(data.get("embedder")), model, None)

    def to_dict(self) -> dict[str, Any]:
        """All that a store would hold, as data for JSON. Unlike `export`, it keeps the vectors too."""
        return packing.pack(self._sync.read(), self.embedder)

    def copy(self, **settings: Any) -> Self:
        """An independent memory with no file and nothing on its mind, perhaps with changed settings."""
        twin = copy.copy(self)
        twin.settings = self.settings.changed(**settings)
        twin._sync = self._sync.copy()
        twin._attention = Attentions()
        twin._indexes = copy.copy(self._indexes)
        return twin

    def _seen_by(self, audience: Audience, in_recall: bool = False) -> Self:
        """A copy with no trace of what the audience may not see, nor, if asked, of what is out of recall."""
        graph = self._sync.read()
        if in_recall:
            kept = visible_drawers(graph, audience)
        else:
            kept = (graph.nodes["status"] < Status.REMOVED) & np.array(
                list(map(audience.may_see, graph.notes)), bool
            )
        twin = copy.copy(self)
        twin._sync = StoreSync(graph=excerpt(graph, kept, audience, self.settings), access=self._sync.access)
        twin._attention = Attentions()
        twin._indexes = IndexCache()
        return twin

    def excerpt(self, *, scope: str | None = None, user: str | None = None) -> Self:
        """A copy that can be handed on: it holds only what such a `recall` could return."""
        return self._seen_by(Audience(scope, user), in_recall=True)

    def take_in(self, before: "MemoryHandle", after: "MemoryHandle") -> None:
        """Adopt the ratings and learning of `after`, a copy of this memory's excerpt `before`."""
        with self._sync.write() as graph:
            take_in(graph, before._sync.read(), after._sync.read(), self.settings)

    def __getstate__(self) -> dict[str, Any]:
        """An index may remember words that have since been erased."""
        return vars(self) | {"_indexes": IndexCache()}

    def save(self, path: str | Path) -> None:
        """Write to a new store, or back to the one that this is a copy of, if that has not changed since."""
        self._sync.save(Path(path), self.embedder.name)

    def close(self) -> None:
        if self._sync.store:
            self._sync.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def configure(self, **settings: Any) -> None:
        self.settings = self.settings.changed(**settings)
