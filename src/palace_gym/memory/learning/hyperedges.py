"""Hyperedges: a hub node joined to members that belong together, for as long as it stays salient."""

import json
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.memory.arithmetic import power
from palace_gym.memory.notes import Note, digest
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind, Origin, Status
from palace_gym.memory.text.extraction import Subtype
from palace_gym.palace.relations import Relation

_MOST_TALLIES = 1024
_LARGEST_CLIQUE = 6
_CLIQUE_SEEDS = 1000


def add_learned_nodes(graph: Graph, notes: Sequence[Note], kind: Kind, settings: Settings) -> list[int]:
    """Add hubs or words. They take the places of forgotten ones, so that the graph stays bounded."""
    forgotten = (graph.nodes["kind"] == kind) & (graph.nodes["status"] == Status.GONE)
    forgotten[[graph.number[note.id] for note in notes if note.id in graph.number]] = False
    places = iter(np.flatnonzero(forgotten).tolist())
    return [
        graph.add_node(note, kind, settings.threshold, graph.number.get(note.id) or next(places, None))
        for note in notes
    ]


def add_hubs(graph: Graph, groups: Sequence[Sequence[int]], subtype: Subtype, settings: Settings) -> int:
    """A hub for each group that has none. Returns how many were made."""
    named = {_hub_id(graph, members): members for members in groups}
    fresh = {name: members for name, members in named.items() if not _is_live(graph, name)}
    if fresh:
        notes = [Note(subtype.name.lower().replace("_", " "), name) for name in fresh]
        hubs = add_learned_nodes(graph, notes, Kind.HUB, settings)
        nodes = graph.nodes
        nodes["subtype"][hubs] = subtype
        nodes["salience"][hubs] = 1
        nodes["cycle"][hubs] = graph.bookkeeping.cycle
        pairs = [
            (hub, member) for hub, members in zip(hubs, fresh.values(), strict=True) for member in members
        ]
        graph.connect(pairs, Relation.LINKED_BY, settings.content_weight, Origin.MEMBERSHIP)
    return len(fresh)


def drop_hubs(graph: Graph, hubs: Ints) -> int:
    if len(hubs):
        graph.set_status(hubs, Status.GONE)
        graph.cut(graph.touching(hubs))
    return len(hubs)


def drop_hubs_of(graph: Graph, members: Sequence[int] | Ints) -> int:
    held = graph.touching(members) & (graph.links["origin"] == Origin.MEMBERSHIP)
    return drop_hubs(graph, np.unique(graph.links["source"][held]))


def salience(graph: Graph, hubs: Ints, settings: Settings) -> Floats:
    """Decay is worked out on reading, so that a cycle rewrites no idle hub."""
    idle = graph.bookkeeping.cycle - graph.nodes["cycle"][hubs]
    return np.asarray(graph.nodes["salience"][hubs] * power(settings.salience_kept, idle))


def reinforce(graph: Graph, active: Ints, settings: Settings) -> None:
    """Hubs whose members all fired gain salience; those with too little, or one too many, go."""
    fired = np.zeros(len(graph), bool)
    fired[active] = True
    links = graph.links
    held = np.flatnonzero((links["origin"] == Origin.MEMBERSHIP) & (links["weight"] > 0))
    silent = np.bincount(links["source"][held], ~fired[links["target"][held]], len(graph))
    hubs = np.flatnonzero(graph.live(Kind.HUB))
    whole = hubs[silent[hubs] == 0]
    graph.nodes["salience"][whole] = np.minimum(salience(graph, whole, settings) + settings.salience_gain, 1)
    graph.nodes["cycle"][whole] = graph.bookkeeping.cycle
    graph.touch(whole)
    levels = salience(graph, hubs, settings)
    surplus = len(hubs) - np.count_nonzero(graph.live(Kind.DRAWER))
    drop_hubs(
        graph, hubs[np.argsort(levels, kind="stable")[: max(surplus, np.sum(levels < settings.min_salience))]]
    )


def count_firing(graph: Graph, strongest: Sequence[int], settings: Settings) -> None:
    """Three nodes that keep firing together get a hub."""
    firings = graph.bookkeeping.firings
    ripe = []
    for members in combinations(strongest, 3):
        names = sorted(graph.ids(members))
        if (
            not _is_live(graph, _hub_id(graph, members))
            and tally(firings, names) > settings.firings_for_hyperedge
        ):
            del firings[json.dumps(names)]
            ripe.append(members)
    add_hubs(graph, ripe, Subtype.FIRED_TOGETHER, settings)


def tally(counts: dict[str, int], names: Sequence[str]) -> int:
    """Count one more sighting. When the table is full, the entry seen longest ago makes way."""
    key = json.dumps(names)
    counts[key] = counts.pop(key, 0) + 1
    if len(counts) > _MOST_TALLIES:
        del counts[next(iter(counts))]
    return counts[key]


def cluster_cliques(graph: Graph, settings: Settings) -> int:
    """Grow a dense group around each of the strongest links, and give it a hub."""
    links = graph.links
    eligible = graph.live(Kind.DRAWER) | graph.live(Kind.ENTITY)
    seeds = np.unique(graph.adjacency().edge)
    seeds = seeds[eligible[links["source"][seeds]] & eligible[links["target"][seeds]]]
    groups: list[list[int]] = []
    for link in seeds[np.argsort(-links["weight"][seeds], kind="stable")[:_CLIQUE_SEEDS]]:
        members = [int(links["source"][link]), int(links["target"][link])]
        if len(groups) < settings.cliques_per_pass and eligible[members].all():
            _grow(graph, members, eligible.nonzero()[0], settings.clique_density)
            if len(members) >= 3:
                eligible[members] = False
                groups += [] if _is_live(graph, _hub_id(graph, members)) else [members]
    return add_hubs(graph, groups, Subtype.CLIQUE, settings)


def _grow(graph: Graph, members: list[int], eligible: Ints, density: float) -> None:
    start, _, other = graph.adjacency()
    link_count = 1
    while len(members) < _LARGEST_CLIQUE:
        nearby = np.concatenate([np.unique(other[start[node] : start[node + 1]]) for node in members])
        nodes, ties = np.unique(
            nearby[np.isin(nearby, eligible) & ~np.isin(nearby, members)], return_counts=True
        )
        if not len(nodes) or link_count + ties.max() <= density * len(members) * (len(members) + 1) / 2:
            return
        members.append(int(nodes[ties.argmax()]))
        link_count += int(ties.max())


def _hub_id(graph: Graph, members: Sequence[int]) -> str:
    return f"@hub/{digest(*sorted(graph.ids(members)))}"


def _is_live(graph: Graph, name: str) -> bool:
    return name in graph.number and graph.nodes["status"][graph.number[name]] == Status.LIVE
