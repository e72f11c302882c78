"""The indexes of a memory's present edition, one for each audience that has asked lately."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from palace_gym.memory.audience import Audience, visible_drawers
from palace_gym.memory.facts import Facts
from palace_gym.memory.retrieval.index import Index
from palace_gym.memory.retrieval.lexicon import Lexicon
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph

_MOST_KEPT = 16
_SETTINGS_INDEXED = ("from_previous", "from_question", "from_next", "from_two_away", "language", "headings")

_Built = TypeVar("_Built")


class IndexCache:
    """A shallow copy shares the indexes built so far, and goes its own way from there."""

    def __init__(self) -> None:
        self._lexicons: dict[str, Lexicon] = {}  # by language
        self._built: dict[tuple[object, ...], Any] = {}

    def index(self, graph: Graph, audience: Audience, settings: Settings) -> Index:
        key = audience, graph.bookkeeping.language, *(getattr(settings, name) for name in _SETTINGS_INDEXED)
        return self._kept(
            graph, key, lambda: Index(graph, self._lexicons, audience, self.facts(graph, audience), settings)
        )

    def facts(self, graph: Graph, audience: Audience) -> Facts:
        return self._kept(
            graph, (audience,), lambda: Facts(graph, np.flatnonzero(visible_drawers(graph, audience)))
        )

    def _kept(self, graph: Graph, key: tuple[object, ...], build: Callable[[], _Built]) -> _Built:
        key = graph.edition, *key
        if key not in self._built:
            current = [(other, built) for other, built in self._built.items() if other[0] == graph.edition]
            self._built = dict(current[1 - _MOST_KEPT :])
            fresh = build()
            self._built[key] = fresh
        built: _Built = self._built[key]
        return built
