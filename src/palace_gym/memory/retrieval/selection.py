"""Stages 4 and 5 of recall: time and trust scale a score, and the best are chosen within a budget."""

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.memory import reliability
from palace_gym.memory.retrieval.index import Index
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph
from palace_gym.memory.text.dates import SECONDS_A_DAY
from palace_gym.palace.reliability import FALSE_FROM

_SAMPLED_PER_CHOICE = 200
_CHARACTERS_PER_TOKEN = 4
_OWNERS_DOUBT = 0.2  # that of a note with the two confirmations it was imported with
_LEAST_TRUST = 0.05  # a false memory sinks, but is not hidden


def best_first(scores: Floats, count: int) -> Ints:
    """The positions of the `count` largest positive scores. Of equal ones the earlier comes first."""
    if not count:
        return np.empty(0, np.int64)
    # Any sample's count-th best is a bar that the best of all must reach, and is quicker to find.
    sample = scores[:: max(len(scores) // (_SAMPLED_PER_CHOICE * count), 1)]
    bar = np.partition(sample, -count)[-count] if count < len(sample) else 0
    chosen = np.flatnonzero(scores >= bar if bar > 0 else scores > 0)
    return chosen[np.argsort(-scores[chosen], kind="stable")[:count]]


def freshness(graph: Graph, index: Index, slots: Ints, today: float | None, settings: Settings) -> Floats:
    """A share of the score fades with the days since a memory was written or last of use."""
    used = graph.nodes["last_used"][index.drawers[slots]] / SECONDS_A_DAY
    touched = np.fmax(index.timeline.instants[slots], np.where(used > 0, used, np.nan))
    if np.isnan(touched).all():
        return np.ones(len(slots))
    today = np.fmax(np.fmax.reduce(index.timeline.instants), np.nanmax(touched)) if today is None else today
    kept = np.nan_to_num(1 / (1 + settings.fading_per_day * np.maximum(today - touched, 0)))
    return np.asarray(1 - settings.recency + settings.recency * kept)


def form(index: Index, slots: Ints, settings: Settings) -> Floats:
    """Of a question and its reply that both match, the reply is the likelier answer."""
    return np.where(index.ends_asking[slots], 1 - settings.question_penalty * index.passages.cohesion, 1.0)


def trust(graph: Graph, drawers: Ints, testimony: reliability.Testimony | None, settings: Settings) -> Floats:
    """Witnesses against a memory only cast doubt on it: it takes ratings to make it sink."""
    _, indeterminacy, disputed = reliability.of_nodes(graph, drawers, testimony).T
    falsity = np.minimum(disputed, reliability.of_nodes(graph, drawers)[:, 2]) if disputed.any() else disputed
    doubt = np.maximum(indeterminacy + (disputed - falsity) - _OWNERS_DOUBT, 0) / (1 - _OWNERS_DOUBT)
    belief = np.maximum(1 - falsity / FALSE_FROM, _LEAST_TRUST)
    return np.asarray((1 - settings.doubt_penalty * doubt) * belief)


def select(
    graph: Graph, drawers: Ints, scores: Floats, count: int, tokens: int | None, diversity: float
) -> list[int]:
    """Positions in `drawers`, by relevance less their mean likeness to those already chosen."""
    chosen: dict[str, int] = {}
    relevance = (1 - diversity) * scores / max(scores.max(initial=0), 1e-12)
    likeness = np.zeros(len(drawers))
    left = scores > 0
    budget = np.inf if tokens is None else tokens
    while len(chosen) < count and left.any():
        position = int(
            np.where(left, relevance - diversity * likeness / max(len(chosen), 1), -np.inf).argmax()
        )
        left[position] = False
        text = graph.notes[drawers[position]].text
        size = -(-len(text) // _CHARACTERS_PER_TOKEN)
        if text not in chosen and size <= budget:
            chosen[text] = position
            budget -= size
            if diversity:
                likeness += graph.vectors[drawers] @ graph.vectors[drawers[position]]
    return list(chosen.values())
