"""The five stages of recall, in order. Nothing here writes to the graph."""

import math
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.errors import InputError
from palace_gym.memory.arithmetic import log
from palace_gym.memory.learned_words import known_words
from palace_gym.memory.notes import check_text
from palace_gym.memory.retrieval import cues, selection, states
from palace_gym.memory.retrieval.activation import (
    LEARNED,
    SHARED,
    SIMILAR,
    TOGETHER,
    Activation,
    Attention,
    activate,
    context,
)
from palace_gym.memory.retrieval.hits import Describer, Recall
from palace_gym.memory.retrieval.index import Index
from palace_gym.memory.retrieval.passages import REACH
from palace_gym.memory.retrieval.walk import Hop, first_hop, name_hop
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph
from palace_gym.memory.text.dates import SECONDS_A_DAY
from palace_gym.memory.text.embedders import Embedder
from palace_gym.memory.text.words import stems, words

MAX_DEPTH = 3

_SPARE_CANDIDATES = 100  # beyond those asked for, since later stages reorder and drop some
_LINKS_WHEN_FULL = 4  # per drawer


@dataclass(frozen=True)
class Query:
    text: str
    count: int
    now: datetime | None
    tokens: int | None
    depth: int
    min_weight: float
    brief: bool = False

    def __post_init__(self) -> None:
        check_text(self.text, "the question")
        if self.count < 1 or (self.tokens is not None and self.tokens < 1):
            raise InputError("recall needs room for a hit. Give k, and any budget of tokens, as 1 or more.")
        if not 0 <= self.depth <= MAX_DEPTH:
            raise InputError(f"the depth is {self.depth}. Use 0 to {MAX_DEPTH}.")
        if not 0 <= self.min_weight <= 1:
            raise InputError(f"the least weight is {self.min_weight}. Use 0 to 1.")


def recall(
    graph: Graph, index: Index, embedder: Embedder, attention: Attention, query: Query, settings: Settings
) -> Recall:
    today = query.now.timestamp() / SECONDS_A_DAY if query.now else None
    if not len(index) or not words(query.text):
        return Recall(query.text, query.now, [], [], {}, index.audience)
    graph = index.view(graph)
    parts, terms, period = cues.match(graph, index, embedder, query.text, query.now, settings)
    testimony = index.facts.testimony if settings.witnesses else None
    is_open = index.open_nodes(graph)

    matched = np.zeros(len(index))
    for scores in parts.values():
        matched += scores
    sources = _sources(graph, index, matched, _learnable(query.text, terms, index), settings)
    hop = name_hop(graph, index, terms, matched, settings)
    lingering = attention.cues(settings) | dict.fromkeys(index.goals, settings.goal_energy) if sources else {}
    for node, energy in lingering.items():
        sources[node] = max(sources.get(node, 0.0), energy)
    activation = activate(graph, sources, is_open, settings)
    parts["hop"] = hop.lift
    total = matched + hop.lift
    if settings.walk:
        parts["walk"] = settings.walk * first_hop(index, terms)
        total += parts["walk"]
    reached, linked = _from_links(index, activation, settings)
    for name, scores in linked.items():
        parts[name] = np.zeros(len(index))
        parts[name][reached] = scores
        total[reached] += scores

    reordered = states.reorder(index, query.text, terms, period, today, total, parts, settings)

    in_mind = context(graph, lingering, is_open, settings)

    def choose(pool: Ints) -> tuple[dict[str, Floats], list[int]]:
        drawers = index.drawers[pool]
        factors = {"heat": 1 + settings.heat_bias * attention.heat(graph)[drawers]}
        factors["form"] = selection.form(index, pool, settings)
        if not period:  # a question about the past must find what is old
            factors["time"] = selection.freshness(graph, index, pool, today, settings)
        if in_mind:
            factors["context"] = 1 + np.array([in_mind.get(drawer, 0.0) for drawer in drawers.tolist()])
        if reordered:
            factors["later"] = np.array([reordered.get(slot, 1.0) for slot in pool.tolist()])
        if settings.reliability:
            factors["trust"] = selection.trust(graph, drawers, testimony, settings)
        scores = total[pool] * np.prod(list(factors.values()), axis=0)
        picked = selection.select(graph, drawers, scores, query.count, query.tokens, settings.diversity)
        return factors, picked

    pool = selection.best_first(total, query.count + _SPARE_CANDIDATES)
    pool = np.array(list(dict.fromkeys([*pool.tolist(), *reordered])), np.int64)
    factors, chosen = choose(pool)
    if len(chosen) < query.count < len(pool) and query.tokens is None:  # duplicates filled the pool
        pool = selection.best_first(total, len(total))
        factors, chosen = choose(pool)

    describer = Describer(
        graph, index, is_open, settings, query.depth, query.min_weight, query.brief, testimony
    )
    direct = sum((parts[name] for name in ("words", "meaning") if name in parts), np.zeros(len(index)))
    hits = []
    for position in chosen:
        slot = int(pool[position])
        own_parts = {name: float(scores[slot]) for name, scores in parts.items() if scores[slot]}
        own_factors = {name: float(values[position]) for name, values in factors.items()}
        route = _route(index, slot, parts, direct, hop, activation)
        hits.append(describer.hit(*route, own_parts, own_factors))
    attention.absorb(graph, activation, index.goals, settings)
    order = np.argsort(-activation.energy, kind="stable")
    energies = dict(zip(graph.ids(activation.fired[order]), activation.energy[order].tolist(), strict=True))
    rarest_first = sorted(terms, key=lambda term: len(index.holders(term)))
    return Recall(query.text, query.now, hits, rarest_first, energies, index.audience)


def _learnable(question: str, terms: list[str], index: Index) -> list[str]:
    """A word may have been learned by its English stem, before the store was read in its own language."""
    is_english = index.lexicon.language == "english"
    return terms + [stem for stem in stems(question) if not (is_english and stem.isascii())]


def _sources(
    graph: Graph, index: Index, matched: Floats, terms: list[str], settings: Settings
) -> dict[int, float]:
    """Where energy enters: the best matches, and the question's words that earlier answers were tied to."""
    best = selection.best_first(matched, settings.cue_count)
    # A cue with half the best score gets a sixteenth of its energy.
    energies = np.square(np.square(matched[best] / matched.max()))
    sources = dict(zip(index.drawers[best].tolist(), energies.tolist(), strict=True))
    start = graph.adjacency().start
    for word in known_words(graph, terms, index.audience):
        if start[word + 1] > start[word]:
            # A word says little if many drawers hold it, or if it is tied to many.
            rarity = 1 - log(1 + len(index.holders(graph.notes[word].text))) / log(1 + 2 * len(index))
            sources[word] = float(rarity / np.sqrt(start[word + 1] - start[word]))
    return sources


def _from_links(index: Index, activation: Activation, settings: Settings) -> tuple[Ints, dict[str, Floats]]:
    """The slots that energy reached, and what it adds to their scores."""
    nodes = np.flatnonzero(activation.traces.helped_by[: len(index.slot)] >= 0)
    nodes = nodes[index.slot[nodes] >= 0]
    received = activation.traces.received[:, nodes]
    # Links count for little against the cues while the graph is sparse, and for more as it fills.
    fullness = min(index.links_per_drawer / _LINKS_WHEN_FULL, 1)
    share = settings.cold_link_share + fullness * (settings.full_link_share - settings.cold_link_share)
    support = share / (1 - share) * received / (1 + received)
    return index.slot[nodes], {
        "similar": settings.similar * support[SIMILAR],
        "shared": settings.shared * support[SHARED],
        "together": settings.together * support[TOGETHER],
        "learned": settings.learned * received[LEARNED] ** 2,  # several ties must agree to count for much
    }


def _route(
    index: Index, slot: int, parts: dict[str, Floats], direct: Floats, hop: Hop, activation: Activation
) -> tuple[list[int], bool]:
    """The nodes by which most of a drawer's score came, and whether they are its neighbours in a passage."""
    drawer = int(index.drawers[slot])

    def part(*names: str) -> float:
        return math.fsum([parts[name].item(slot) for name in names if name in parts])

    nearby = range(max(slot - REACH, 0), min(slot + REACH + 1, len(index)))
    shares = index.passages.shares[slot].tolist()
    lender = max(nearby, key=lambda other: (shares[REACH + other - slot] * direct.item(other), other == slot))
    from_passage = direct.item(slot) + part("passage")
    from_links = part("similar", "shared", "together", "learned")
    from_bridge = part("hop")
    if max(from_links, from_bridge) > from_passage:
        return (activation.route_to(drawer) if from_links > from_bridge else hop.bridges[slot]), False
    way = 1 if slot >= lender else -1
    return [int(index.drawers[other]) for other in range(lender, slot + way, way)], True
