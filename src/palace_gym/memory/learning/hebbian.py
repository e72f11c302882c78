"""How use changes the graph: the Hebbian rule, new links, and the guards against a hairball."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.memory.learned_words import known_words, word_note
from palace_gym.memory.learning import hyperedges
from palace_gym.memory.retrieval.hits import Recall
from palace_gym.memory.settings import PHASES, Settings
from palace_gym.memory.storage.graph import Graph, Kind, Origin, Status
from palace_gym.palace.relations import Relation

_CUES_PER_ANSWER = 1
_FIRING_TOGETHER = 4  # the strongest nodes of a query, whose triples are counted


def learn(graph: Graph, recalled: Recall, answer: int | None, settings: Settings) -> Floats:
    """One cycle of learning. Returns the changes of weight."""
    phase = PHASES[settings.phase]
    graph.bookkeeping.cycle += 1
    energy = np.zeros(len(graph))
    known = {graph.number[name]: amount for name, amount in recalled.energies.items() if name in graph.number}
    active = np.array(list(known), np.int64)
    # With raw energies, which are small, even a link in constant use would fade away.
    energy[active] = np.array(list(known.values())) / max(known.values(), default=1)
    energy[graph.nodes["status"] != Status.LIVE] = 0
    active = active[energy[active] > 0]
    route = [] if answer is None else _route_to(graph, recalled, answer)
    energy[route + known_words(graph, recalled.terms, recalled.asker)] = 1

    changes = _adjust(graph, energy, route, settings.learning_rate * phase.plasticity, settings)
    if answer is not None:
        _mark_success(graph, route, recalled)
        if phase.may_grow:
            _tie(graph, recalled, active, route, settings)
    if settings.hyperedges:
        if phase.may_grow:
            members = active[np.isin(graph.nodes["kind"][active], (Kind.DRAWER, Kind.ENTITY))]
            hyperedges.count_firing(graph, members[:_FIRING_TOGETHER].tolist(), settings)
        if settings.cliques and graph.bookkeeping.cycle % settings.clique_every == 0:
            hyperedges.cluster_cliques(graph, settings)
        hyperedges.reinforce(graph, active, settings)
    prune(graph, settings)
    return changes


def reweigh(graph: Graph, links: Ints, weights: Floats, settings: Settings) -> Floats:
    """Set weights and return the changes. What the text itself says is weakened, but never forgotten."""
    table = graph.links
    before = table["weight"][links]
    learned = table["origin"][links] == Origin.LEARNED
    floor = np.where(learned, 0, np.minimum(before, settings.content_floor))
    # Only `Graph.cut` may set a weight to 0.
    table["weight"][links] = after = np.clip(weights, np.maximum(floor, 1e-9), 1)
    moved = after != before
    table["origin"][links[moved & ~learned]] = Origin.REWEIGHTED
    graph.touch_links(links[moved])
    return np.asarray(after - before)


def prune(graph: Graph, settings: Settings) -> int:
    """Cut weak links, and the longest unused of those over the limit. Returns how many went."""
    links = graph.links
    cut = graph.cut(
        (links["weight"] < settings.min_weight)
        & np.isin(links["origin"], (Origin.LEARNED, Origin.REWEIGHTED))
    )
    learned = np.flatnonzero((links["origin"] == Origin.LEARNED) & (links["weight"] > 0))
    surplus = len(learned) - settings.learned_links_per_drawer * np.count_nonzero(graph.live(Kind.DRAWER))
    if surplus > 0:
        cut += graph.cut(learned[np.argsort(links["cycle"][learned], kind="stable")[:surplus]])
    if cut:
        graph.set_status(
            np.flatnonzero(graph.live(Kind.WORD) & (np.diff(graph.adjacency().start) == 0)), Status.GONE
        )
    return cut


def _route_to(graph: Graph, recalled: Recall, answer: int) -> list[int]:
    path = next((hit.path for hit in recalled if hit.id == graph.notes[answer].id), [])
    return [graph.number[name] for name in path if name in graph.number] or [answer]


def _adjust(graph: Graph, energy: Floats, route: Sequence[int], rate: float, settings: Settings) -> Floats:
    """w += rate × (Ei Ej − w), over the links of active nodes."""
    start, edge, _ = graph.adjacency()
    spans = [edge[start[node] : start[node + 1]] for node in np.flatnonzero(energy)]
    links = np.unique(np.concatenate([edge[:0], *spans]))
    links = links[graph.links["origin"][links] != Origin.MEMBERSHIP]
    records = graph.links[links]
    source, target, weight = records["source"], records["target"], records["weight"]
    together = energy[source] * energy[target]
    if route:
        # A learned link lights its own far end, and would feed on that. It must lead to the answer.
        together *= (records["origin"] != Origin.LEARNED) | np.isin(source, route) | np.isin(target, route)
    unlike = np.flatnonzero(graph.nodes["type"][source] != graph.nodes["type"][target])
    cosines = np.einsum("ij,ij->i", graph.vectors[source[unlike]], graph.vectors[target[unlike]])
    together[unlike[cosines > settings.repel_similarity]] = 0
    used = links[together >= np.minimum(weight, settings.content_weight)]
    graph.links["cycle"][used] = graph.bookkeeping.cycle
    graph.touch_links(used)
    return reweigh(graph, links, weight + rate * (together - weight), settings)


def _mark_success(graph: Graph, route: Sequence[int], recalled: Recall) -> None:
    for position, pair in enumerate(pairwise(route)):
        if (link := graph.link_between(*pair)) is not None:
            graph.links["success"][link] += 1 - position / (len(route) - 1)
            graph.touch_links(link)
    for position in range(len(route) - 2):
        hyperedges.tally(graph.bookkeeping.trails, graph.ids(route[position : position + 3]))
    if recalled.now:
        graph.nodes["last_used"][route[-1]] = recalled.now.timestamp()
        graph.touch(route[-1])


def _tie(graph: Graph, recalled: Recall, active: Ints, route: list[int], settings: Settings) -> None:
    """Link the answer to the drawer that led to it or was mistaken for it, and to the rarest words asked."""
    bookkeeping = graph.bookkeeping
    answer = route[-1]
    now = recalled.now.timestamp() if recalled.now else None
    if now is None or abs(now - bookkeeping.sitting_time) >= settings.idle_seconds:
        bookkeeping.sitting_links = 0
    bookkeeping.sitting_time = now or 0.0
    allowance = max(min(settings.links_per_query, settings.links_per_sitting - bookkeeping.sitting_links), 0)

    tied = [
        node
        for link, node in graph.around(answer)
        if graph.links["relation"].item(link) == Relation.LINKED_BY
    ]
    cues = active[graph.nodes["kind"][active] == Kind.DRAWER][:_CUES_PER_ANSWER].tolist()
    if [graph.kind(node) for node in route[-3:-1]] == [Kind.DRAWER, Kind.ENTITY]:
        cues = [route[-3]]
    cues = [cue for cue in cues if cue not in (answer, *tied) and _within(graph, cue, answer, settings)]
    cues = cues[:allowance]
    words = [word_note(term, recalled.asker) for term in recalled.terms]
    notes = [word for word in words if graph.number.get(word.id) not in tied][: allowance - len(cues)]
    live = graph.live(Kind.WORD)
    missing = [note for note in notes if note.id not in graph.number or not live[graph.number[note.id]]]
    hyperedges.add_learned_nodes(graph, missing, Kind.WORD, settings)
    pairs = [(node, answer) for node in (*cues, *(graph.number[note.id] for note in notes))]
    bookkeeping.sitting_links += len(
        graph.connect(pairs, Relation.LINKED_BY, settings.content_weight, Origin.LEARNED)
    )


def _within(graph: Graph, first: int, second: int, settings: Settings) -> bool:
    """Whether at most `max_span` links of any relation lead from one node to the other."""
    links = graph.links[graph.links["weight"] > 0]
    source, target = links["source"], links["target"]
    passable = graph.nodes["status"] == Status.LIVE
    reached = np.arange(len(graph)) == first
    for _ in range(settings.max_span):
        crossing = reached[source] != reached[target]
        reached[source[crossing]] = reached[target[crossing]] = True
        reached &= passable
        if reached[second] or not crossing.any():
            break
    return bool(reached[second])
