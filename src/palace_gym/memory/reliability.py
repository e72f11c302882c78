"""Truth, indeterminacy and falsity of nodes, links and paths."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import add
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.memory.storage.graph import Graph, Kind
from palace_gym.palace.relations import TRAITS, Relation
from palace_gym.palace.reliability import Reliability

OWNERS_CONFIRMATIONS = 2
_SIGNALS_TO_BE_SURE = 3
_DOUBT_PER_MISSING_SIGNAL = 0.25
_DOUBT_ACROSS_AGENTS = 0.2
_DOUBT_BY_DEPTH = (0.0, 0.05, 0.12, 0.20)
_DOUBT_PER_FURTHER_HOP = 0.10
_EVEN_ODDS_COSINE = 0.85


class Signals(NamedTuple):
    confirmations: int
    doubts: int
    refutations: int


Testimony = Callable[[Graph, int], Signals | None]  # what other memories add to a drawer's own ratings


@lru_cache(maxsize=4096)
def _of_signals(confirmations: int, doubts: int, refutations: int) -> Reliability:
    count = confirmations + doubts + refutations
    truth, doubt, falsity = (signals / max(count, 1) for signals in (confirmations, doubts, refutations))
    doubt += _DOUBT_PER_MISSING_SIGNAL * max(_SIGNALS_TO_BE_SURE - count, 0)
    total = truth + doubt + falsity
    return Reliability(truth / total, doubt / total, falsity / total)


def of_nodes(graph: Graph, nodes: Ints | Sequence[int], testimony: Testimony | None = None) -> Floats:
    """A row of T, I and F for each node, from its signals."""
    numbers = np.asarray(nodes, np.int64)
    ratings = graph.nodes[numbers][list(Signals._fields)].tolist()
    rows = [
        _with(own, testimony and testimony(graph, node))
        for node, own in zip(numbers.tolist(), ratings, strict=True)
    ]
    return np.array(rows).reshape(-1, 3)


def of_node(graph: Graph, node: int, testimony: Testimony | None = None) -> Reliability:
    record = graph.nodes[node]
    return _with([int(record[name]) for name in Signals._fields], testimony and testimony(graph, node))


def _with(ratings: Sequence[int], more: Signals | None) -> Reliability:
    return _of_signals(*(map(add, ratings, more) if more else ratings))


def of_link(relation: Relation, cosine: float, across_agents: bool, raw_similarity: bool) -> Reliability:
    fixed = TRAITS[relation].reliability
    if fixed is None:
        # Raw, a link close enough to be made could never lower a verdict.
        rescaled = 0.5 + 0.5 * (cosine - _EVEN_ODDS_COSINE) / (1 - _EVEN_ODDS_COSINE)
        keeps_cosine = raw_similarity or relation != Relation.SIMILAR_TO
        truth = min(max(cosine if keeps_cosine else rescaled, 0.0), 1.0)
        fixed = (truth, 1 - truth, 0.0)
    shift = _DOUBT_ACROSS_AGENTS * across_agents
    return Reliability(max(fixed[0] - shift, 0.0), min(fixed[1] + shift, 1.0), fixed[2])


def of_path(
    graph: Graph,
    nodes: Sequence[int],
    relations: Sequence[int],
    raw_similarity: bool,
    testimony: Testimony | None = None,
) -> Reliability:
    """Only drawers count among the nodes, and a hop runs from one drawer to the next.

    A false end makes its link false; the greatest F over the nodes already says so.
    """
    is_drawer = [graph.kind(node) == Kind.DRAWER for node in nodes]
    drawers = [node for node, counts in zip(nodes, is_drawer, strict=True) if counts]
    depth = max(len(drawers) - 1, 0)
    further = max(depth - len(_DOUBT_BY_DEPTH) + 1, 0)
    result = Reliability(
        1.0, min(_DOUBT_BY_DEPTH[depth - further] + _DOUBT_PER_FURTHER_HOP * further, 1.0), 0.0
    )
    for drawer in drawers:
        result = result.along(of_node(graph, drawer, testimony))
    writer = None
    for step, relation in enumerate(relations):
        tail, head = nodes[step], nodes[step + 1]
        writer = graph.notes[tail].agent if is_drawer[step] else writer
        across = is_drawer[step + 1] and writer not in (None, graph.notes[head].agent)
        cosine = float(graph.vectors[tail] @ graph.vectors[head])
        result = result.along(of_link(Relation(relation), cosine, across, raw_similarity))
    return result
