"""The indexes of a memory's present edition, one for each audience that has asked lately."""

from palace_gym.memory.audience import Audience
from palace_gym.memory.retrieval.index import Index, Lexicon
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph

_MOST_INDEXES = 8


class IndexCache:
    """A shallow copy shares the indexes built so far, and goes its own way from there."""

    def __init__(self) -> None:
        self._lexicon = Lexicon()
        self._indexes: dict[tuple[object, ...], Index] = {}

    def get(self, graph: Graph, audience: Audience, settings: Settings) -> Index:
        shares = settings.from_previous, settings.from_question, settings.from_next, settings.from_two_away
        key = graph.edition, audience, shares
        if key not in self._indexes:
            current = [(other, index) for other, index in self._indexes.items() if other[0] == graph.edition]
            self._indexes = dict(current[1 - _MOST_INDEXES :])
            self._indexes[key] = Index(graph, self._lexicon, audience, settings)
        return self._indexes[key]
