"""The cheapest path between two nodes of a memory, and how far to trust it."""

import numpy as np

from palace_gym.memory import reliability
from palace_gym.memory.audience import EVERYONE, visible_nodes
from palace_gym.memory.lookup import find
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph
from palace_gym.palace.links import link_graph
from palace_gym.palace.reliability import Reliability
from palace_gym.search.semantic import EdgePheromones, SearchResult, find_path


def cheapest_path(
    graph: Graph,
    start: str,
    goal: str,
    context: str,
    mode: str,
    max_iterations: int,
    settings: Settings,
    testimony: reliability.Testimony | None,
) -> tuple[SearchResult, Reliability | None]:
    links = graph.links[graph.links["weight"] > 0]
    source, target = links["source"], links["target"]
    both_ways = link_graph(
        len(graph), np.r_[source, target], np.r_[target, source], np.tile(links["relation"], 2)
    )
    none = np.zeros(2 * len(links))
    result = find_path(
        both_ways,
        find(graph, start),
        find(graph, goal),
        embeddings=graph.vectors,
        pheromones=EdgePheromones(np.tile(links["success"], 2), none, none),
        context=context,
        mode=mode,
        # Words and hubs have no embedding, and would make every path through them look cheap.
        open_nodes=visible_nodes(graph, EVERYONE),
        max_iterations=max_iterations,
        names=[note.id for note in graph.notes],
    )
    if result.status != "found":
        return result, None
    relations = both_ways.relation[result.edges].tolist()
    return result, reliability.of_path(graph, result.path, relations, settings.raw_similarity, testimony)
