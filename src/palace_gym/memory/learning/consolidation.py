"""Tidying up between spells of work. It changes associative links only: no text, and not the floor."""

import json
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.memory.learning import hyperedges
from palace_gym.memory.learning.hebbian import prune, reweigh
from palace_gym.memory.settings import PHASES, Settings
from palace_gym.memory.storage.graph import ASSOCIATIVE, Graph, Kind, Origin, Status
from palace_gym.palace.relations import Relation


@dataclass(frozen=True)
class Consolidation:
    paths_replayed: int = 0
    shortcuts_added: int = 0
    links_faded: int = 0
    links_pruned: int = 0
    hyperedges_added: int = 0
    hyperedges_removed: int = 0


def consolidate(graph: Graph, settings: Settings) -> tuple[Consolidation, Floats]:
    """Returns what was done, and the changes of weight."""
    before = graph.links["weight"].copy()
    trails = _live_trails(graph)
    _replay(graph, trails, settings)
    faded = _fade_unused(graph, settings)
    _normalise(graph, settings)
    changes = graph.links["weight"] - before

    frequent = [trail for trail, uses in trails.items() if uses >= settings.uses_for_shortcut]
    pairs = [(first, last) for first, _, last in frequent if graph.link_between(first, last) is None]
    shortcuts = graph.connect(pairs, Relation.LINKED_BY, settings.content_weight, Origin.LEARNED)
    rare = {trail: uses for trail, uses in trails.items() if uses < settings.uses_for_shortcut}
    graph.bookkeeping.trails = {json.dumps(graph.ids(trail)): uses for trail, uses in rare.items()}

    removed = np.flatnonzero((graph.nodes["kind"] == Kind.DRAWER) & (graph.nodes["status"] >= Status.REMOVED))
    hubs_removed = hyperedges.drop_hubs_of(graph, removed)
    dangling = graph.cut(graph.touching(removed) & ASSOCIATIVE[graph.links["relation"]])
    pruned = dangling + prune(graph, settings)
    hubs_added = (
        hyperedges.cluster_cliques(graph, settings) if settings.hyperedges and settings.cliques else 0
    )
    graph.bookkeeping.consolidated_at = graph.bookkeeping.cycle
    report = Consolidation(len(trails), len(shortcuts), faded, pruned, hubs_added, hubs_removed)
    return report, changes[changes != 0]


def _live_trails(graph: Graph) -> dict[tuple[int, ...], int]:
    trails = {}
    for key, uses in graph.bookkeeping.trails.items():
        nodes = [graph.number.get(name, -1) for name in json.loads(key)]
        if min(nodes) >= 0 and np.all(graph.nodes["status"][nodes] == Status.LIVE):
            trails[tuple(nodes)] = uses
    return trails


def _replay(graph: Graph, trails: dict[tuple[int, ...], int], settings: Settings) -> None:
    """The Hebbian rule with both ends fully active, once for each link of a path that led to an answer."""
    found = [graph.link_between(*pair) for trail in trails for pair in pairwise(trail)]
    links = np.unique(np.array([link for link in found if link is not None], np.int64))
    links = links[graph.links["origin"][links] != Origin.MEMBERSHIP]
    weight = graph.links["weight"][links]
    rate = settings.learning_rate * PHASES["consolidate"].plasticity
    reweigh(graph, links, weight + rate * (1 - weight), settings)


def _fade_unused(graph: Graph, settings: Settings) -> int:
    """Where nothing was asked since the last time, no link had the chance to be used."""
    links = graph.links
    bookkeeping = graph.bookkeeping
    if bookkeeping.cycle == bookkeeping.consolidated_at:
        return 0
    idle = (links["cycle"] <= bookkeeping.consolidated_at) & (links["weight"] > 0)
    successful = np.flatnonzero(idle & (links["success"] > 0))
    links["success"][successful] *= settings.unused_kept
    graph.touch_links(successful)
    unused = np.flatnonzero(idle & (links["origin"] == Origin.LEARNED))
    reweigh(graph, unused, links["weight"][unused] * settings.unused_kept, settings)
    return len(unused)


def _normalise(graph: Graph, settings: Settings) -> None:
    """No node may draw so much learned weight that it answers everything."""
    learned = np.flatnonzero((graph.links["origin"] == Origin.LEARNED) & (graph.links["weight"] > 0))
    source, target, weight = (graph.links[name][learned] for name in ("source", "target", "weight"))
    load = np.bincount(source, weight, len(graph)) + np.bincount(target, weight, len(graph))
    scale = np.minimum(settings.max_learned_weight / np.maximum(load[source], load[target]), 1)
    reweigh(graph, learned, weight * scale, settings)
