"""Stage 2 of recall: facts that hold the question's words, and those one shared entity further."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.memory.retrieval.index import Index
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind

_SHORTEST_WORD = 3


class Walk(NamedTuple):
    points: Floats  # by slot
    bridges: dict[
        int, list[int]
    ]  # for a drawer of the second hop: the drawer, entity and drawer that led to it


def walk(graph: Graph, index: Index, terms: Sequence[str], best: Sequence[int], settings: Settings) -> Walk:
    """The second hop sets out from the `best` drawers of the first, and shuns names that are everywhere."""
    points = np.zeros(len(index))
    for term in terms:
        if len(term) >= _SHORTEST_WORD or not term.isascii():
            points[index.holders(term)] += 1
    crossed: dict[int, int] = {}
    for drawer in best:
        if points[index.slot[drawer]]:
            for _, node in graph.around(drawer):
                if graph.kind(node) == Kind.ENTITY:
                    crossed.setdefault(node, drawer)
    start = graph.adjacency().start
    routes: dict[int, list[list[int]]] = {}
    for entity, drawer in crossed.items():
        if start[entity + 1] - start[entity] <= settings.max_fan:
            for _, node in graph.around(entity):
                if node < len(index.slot) and index.slot[node] >= 0 and not points[index.slot[node]]:
                    routes.setdefault(node, []).append([drawer, entity, node])
    kept = sorted(routes, key=lambda node: -len(routes[node]))[: settings.second_hop_kept]
    for node in kept:
        points[index.slot[node]] = settings.second_hop * len(routes[node])
    return Walk(points, {node: routes[node][0] for node in kept})
