"""Looking at a memory's graph: finding a node by name, paths between nodes, and counts."""

from collections import Counter
from typing import Any

import numpy as np

from palace_gym.errors import InputError, unknown
from palace_gym.memory import reliability
from palace_gym.memory.audience import EVERYONE, Audience, visible_nodes
from palace_gym.memory.notes import Type
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind, Origin, Status
from palace_gym.memory.text.words import exact_key, name_key
from palace_gym.palace.links import link_graph
from palace_gym.palace.relations import Relation
from palace_gym.palace.reliability import Reliability
from palace_gym.search.semantic import EdgePheromones, SearchResult, find_path

TELEMETRY = ("focus", "stability", "mean_weight_change", "max_weight_change")

_MOST_SUGGESTED_FROM = 5000


def find(graph: Graph, name: str, kind: Kind | None = None, audience: Audience = EVERYONE) -> int:
    """The node with this id; or, where any kind will do, the entity of this name.

    A drawer that the audience may not see is unknown to it.
    """
    node = graph.number.get(name)
    if node is None and kind is None:
        node = _entity_named(graph, name)
    if node is not None and not audience.may_see(graph.notes[node]):
        node = None
    if node is not None and graph.nodes["status"][node] >= Status.REMOVED:
        raise InputError(f"'{name}' has been removed. Add it again if it is wanted.")
    if node is None or kind not in (None, graph.nodes["kind"][node]):
        kind = Kind.DRAWER if kind is None else kind
        known = np.flatnonzero(graph.live(kind) & visible_nodes(graph, audience))
        raise unknown(kind.name.lower(), name, graph.ids(known[:_MOST_SUGGESTED_FROM]))
    return node


def _entity_named(graph: Graph, name: str) -> int | None:
    """In format 1, an entity's id left out signs and what parts two digits."""
    found = (graph.number.get(f"@entity/{key(name)}") for key in (exact_key, name_key))
    return next(
        (node for node in found if node and exact_key(graph.notes[node].text) == exact_key(name)), None
    )


def path(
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


def counts(graph: Graph, testimony: reliability.Testimony | None) -> dict[str, Any]:
    nodes = graph.nodes
    present = visible_nodes(graph, EVERYONE) | graph.live(Kind.WORD) | graph.live(Kind.HUB)
    links = graph.links[graph.links["weight"] > 0]
    links = links[present[links["source"]] & present[links["target"]]]
    by_kind = np.bincount(nodes["kind"][present], minlength=len(Kind)).tolist()
    by_status = np.bincount(nodes["status"][nodes["kind"] == Kind.DRAWER], minlength=len(Status)).tolist()
    drawers = np.flatnonzero(graph.live(Kind.DRAWER))
    verdicts = Counter(
        Reliability(*row).verdict for row in reliability.of_nodes(graph, drawers, testimony).tolist()
    )
    return {
        "wings": by_kind[Kind.WING],
        "rooms": by_kind[Kind.ROOM],
        "closets": by_kind[Kind.CLOSET],
        "drawers": by_kind[Kind.DRAWER],
        "entities": by_kind[Kind.ENTITY],
        "learned_words": by_kind[Kind.WORD],
        "hyperedges": by_kind[Kind.HUB],
        "nodes": sum(by_kind),
        "links": len(links),
        "learned_links": int(np.count_nonzero(links["origin"] == Origin.LEARNED)),
        "quarantined": by_status[Status.QUARANTINED],
        "superseded": by_status[Status.SUPERSEDED],
        "questions_learned_from": graph.bookkeeping.cycle,
        "relations": {
            Relation(code).name: count for code, count in sorted(Counter(links["relation"].tolist()).items())
        },
        "types": {
            Type(code).name.lower(): count
            for code, count in sorted(Counter(nodes["type"][drawers].tolist()).items())
        },
        "verdicts": dict(sorted(verdicts.items())),
    }
