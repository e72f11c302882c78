"""Stage 2 of recall: drawers that hold the question's words, and those one rare name further."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints
from palace_gym.memory.arithmetic import log
from palace_gym.memory.retrieval.index import Index, is_among
from palace_gym.memory.retrieval.selection import best_first
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind

_SHORTEST_WORD = 3
_MOST_LIFT = 0.95  # of the gap, so that the best match stays ahead


class Hop(NamedTuple):
    lift: Floats  # by slot
    bridges: dict[int, list[int]]  # for a lifted slot: the drawer, entity and drawer that led to it


class _Name(NamedTuple):
    entity: int
    holders: Ints  # slots
    is_title: Flags  # of each


def first_hop(index: Index, terms: Sequence[str]) -> Floats:
    """A point for each of the question's words that a drawer holds."""
    points = np.zeros(len(index))
    for term in terms:
        if len(term) >= _SHORTEST_WORD or not term.isascii():
            points[index.holders(term)] += 1
    return points


def name_hop(graph: Graph, index: Index, terms: Sequence[str], matched: Floats, settings: Settings) -> Hop:
    """Lift the drawers that share a rare name with a best match, part of the way to the best score.

    "Who founded the firm that makes X?" needs a second passage, which may share no word with the question.
    """
    hop = Hop(np.zeros(len(index)), {})
    best = matched.max()
    for hit in best_first(matched, settings.hop_sources if settings.second_hop else 0).tolist():
        names = list(_names(graph, index, hit, terms, settings.hop_most_holders))
        if not names:
            continue
        sizes = [len(name.holders) for name in names]
        slots = np.concatenate([name.holders for name in names])
        entities = np.repeat([name.entity for name in names], sizes)
        # Against a name that only the hit and one other drawer hold.
        rarity = np.repeat(np.square(_rarity(index, sizes) / _rarity(index, [2])), sizes)
        share = settings.second_hop + settings.hop_rest * _rest_of_question(index, hit, slots, terms)
        share += settings.hop_title * np.concatenate([name.is_title for name in names])
        strength = np.square(np.square(matched[hit] / best))
        lifts = np.minimum(strength * rarity * share, _MOST_LIFT) * (best - matched[slots]) * (slots != hit)
        for at in best_first(lifts, settings.second_hop_kept).tolist():
            slot = slots.item(at)
            if lifts[at] > hop.lift[slot]:
                hop.lift[slot] = lifts[at]
                hop.bridges[slot] = [index.drawers.item(hit), entities.item(at), index.drawers.item(slot)]
    return hop


def _names(graph: Graph, index: Index, hit: int, asked: Sequence[str], most_holders: int) -> Iterator[_Name]:
    """The hit's names that the question lacks. Of a common one, only the drawers that it is the title of."""
    for _, entity in graph.around(index.drawers.item(hit)):
        terms = index.terms(graph.notes[entity].text) if graph.kind(entity) == Kind.ENTITY else []
        if all(term in asked for term in terms):
            continue
        titled = index.titles.under(index.numbers(terms))
        holders = index.holders_of_all(terms)
        if len(holders) > most_holders:
            holders = titled
        if 0 < len(holders) <= most_holders:
            yield _Name(entity, holders, is_among(holders, titled))


def _rarity(index: Index, holder_counts: Sequence[int]) -> Floats:
    return log(1 + len(index) / np.maximum(holder_counts, 2))


def _rest_of_question(index: Index, hit: int, slots: Ints, terms: Sequence[str]) -> Floats:
    """The share that each drawer holds of the question's terms that the hit lacks, by their rarity."""
    own = index.terms_in(hit)
    lacking = [index.holders(term) for term in terms if index.term_number(term) not in own]
    rarities = _rarity(index, [len(holders) for holders in lacking]).tolist()
    held = np.zeros(len(slots))
    for holders, rarity in zip(lacking, rarities, strict=True):
        held += rarity * is_among(slots, holders)
    return held / (math.fsum(rarities) or 1)
