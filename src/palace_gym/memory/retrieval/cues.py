"""Stage 1 of recall: how well each drawer matches the question itself."""

import re
from functools import reduce
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, kernel
from palace_gym.memory.arithmetic import log
from palace_gym.memory.retrieval.index import Index, Postings
from palace_gym.memory.retrieval.passages import REACH
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph
from palace_gym.memory.text.dates import ASKS_WHEN, Span, closeness, named_spans
from palace_gym.memory.text.embedders import Embedder
from palace_gym.memory.text.words import stem, terms, words

# In standard deviations, a rare word's match is hundreds high in a large store and under 2 in a tiny
# one. Holding the peak between these keeps one set of weights right for both.
_LOWEST_PEAK, _HIGHEST_PEAK = 4.0, 10.0
_LEAST_COSINE_SPREAD = 0.05
_ROOM_K1, _ROOM_B = 1.2, 0.75
_GREETING = r"(?:, |\b(?:hey|hi|hello|dear|thanks|you) )"


class Cues(NamedTuple):
    parts: dict[str, Floats]  # by slot; a part that is nothing everywhere is left out
    terms: list[str]  # the question's, without the authors that it names
    names_a_date: bool


def match(
    graph: Graph, index: Index, embedder: Embedder, question: str, today: float | None, settings: Settings
) -> Cues:
    asked = list(dict.fromkeys(terms(question)))
    authors = _named_authors(index, asked) if settings.author else []
    names = [term for author in authors for term in terms(author)]
    topic = [term for term in asked if term not in names] or asked
    known = {term: number for term in asked if (number := index.term_number(term)) is not None}
    numbers = np.array(list(known.values()), np.int64)
    emphasis = np.array([1.0 if term in topic else settings.author_as_word for term in known])
    spans = named_spans(question, index.years, today) if settings.date else []
    dated = _date_match(index, spans, settings.date_slack_days)

    k1, b = settings.bm25_k1, settings.bm25_b
    weights = emphasis * _rarity(index.in_drawers, numbers)
    own = _bm25(index.in_drawers, numbers, weights, k1, b)
    unnamed = " ".join(word for word in words(question) if stem(word) in topic)
    vector = embedder.embed([question if embedder.reads_sentences else unnamed or question])[0]
    cosines = (graph.vectors[: index.drawers.max() + 1] @ vector)[index.drawers].astype(float)
    if not (own.any() or authors or dated.any() or cosines.max() > embedder.chance_cosine):
        return Cues({}, topic, False)

    meaning = embedder.weight if settings.meaning is None else settings.meaning
    parts = {"words": settings.words * _scaled(own), "meaning": meaning * _scaled_cosines(cosines)}
    if settings.passage:
        passages = index.passages
        around = _bm25(index.in_passages, numbers, weights, k1, b, passages.shares)
        alike = _scaled_cosines(passages.gather(cosines) / passages.norms)
        parts["passage"] = settings.passage * (settings.words * _scaled(around) + meaning * alike)
    if settings.room and len(index.in_rooms.lengths) > 1:
        parts["room"] = settings.room * _room_match(
            index, numbers, emphasis, parts["words"] + parts["meaning"]
        )
    if authors:
        parts["author"] = np.zeros(len(index))
        for author in authors:
            parts["author"][_by_or_about(index, author)] = settings.author
    if dated.any():
        parts["date"] = settings.date * dated
    if settings.when and ASKS_WHEN.match(question.lower()):
        parts["when"] = settings.when * index.tells_time
    return Cues(parts, topic, bool(spans))


def _scaled(scores: Floats) -> Floats:
    peak = scores.max()
    return scores / np.clip(scores.std(), peak / _HIGHEST_PEAK, peak / _LOWEST_PEAK) if peak > 0 else scores


def _scaled_cosines(cosines: Floats) -> Floats:
    """In a small store the mean may itself be a good match, so it is only trusted while it is low."""
    lifted = np.maximum(cosines - min(cosines.mean(), 0.2), 0)
    return np.asarray(lifted / max(cosines.std(), _LEAST_COSINE_SPREAD, lifted.max() / _HIGHEST_PEAK))


def _date_match(index: Index, spans: list[Span], slack: float) -> Floats:
    dated = closeness(index.days, spans, slack)
    for wording in dict.fromkeys(span.wording for span in spans):
        # A note may speak of a date other than the one it was written on.
        if dated.any() and (held := [index.holders(term) for term in terms(wording)]):
            dated[reduce(np.intersect1d, held)] = 1
    return dated


def _room_match(index: Index, numbers: Ints, emphasis: Floats, own: Floats) -> Floats:
    """A room matches by all its words together, and by its best drawer."""
    together = _bm25(index.in_rooms, numbers, emphasis * _rarity(index.in_rooms, numbers), _ROOM_K1, _ROOM_B)
    best = np.maximum.reduceat(own, np.flatnonzero(np.diff(index.room, prepend=-1)))
    matches = [_LOWEST_PEAK * scores / scores.max() for scores in (together, best) if scores.any()]
    match = sum(matches, np.zeros(len(best)))
    # A room that nobody named is only a stretch of the list, and means as much as the list's order does.
    meant = np.where(index.room_is_named, 1, index.passages.cohesion)
    return np.asarray((meant * match + (1 - meant) * match.mean())[index.room])


def _named_authors(index: Index, asked: list[str]) -> list[str]:
    """Named in full, or by a first or last name that no author who is named in full bears."""
    partly = list(dict.fromkeys(author for term in asked for author in index.authors_by_term.get(term, ())))
    fully = [author for author in partly if all(term in asked for term in terms(author))]
    free = [term for term in asked if not any(term in terms(author) for author in fully)]
    return fully + [
        author for author in partly if author.istitle() and any(term in free for term in terms(author))
    ]


def _by_or_about(index: Index, author: str) -> Ints:
    """The slots of what someone wrote or is spoken of in. "Thanks, Anna!" speaks to her, not of her."""
    if author not in index.about_author:
        slots = list(index.by_author[author])
        for word in author.split():
            name = re.escape(word)
            addressed = re.compile(rf"{_GREETING}{name}(?!['’]s| \w)|{name} ?[,!?]", re.IGNORECASE)
            for term in terms(word)[:1]:
                slots += [
                    slot for slot in index.holders(term) if not addressed.search(index.notes[slot].text)
                ]
        index.about_author[author] = np.array(slots)
    return index.about_author[author]


def _rarity(postings: Postings, numbers: Ints) -> Floats:
    holders = postings.start[numbers + 1] - postings.start[numbers]
    return log(1 + (len(postings.lengths) - holders + 0.5) / (holders + 0.5))


@kernel
def _bm25(
    postings: Postings, numbers: Ints, weights: Floats, k1: float, b: float, shares: Floats | None = None
) -> Floats:
    """Okapi BM25. Given `shares`, each holder also counts that much of its neighbours' terms."""
    size = len(postings.lengths)
    scores, counts = np.zeros(size), np.zeros(size)
    reached = np.empty(size, np.int32)
    mean_length = max(postings.lengths.mean(), 1e-9)
    for position, term in enumerate(numbers):
        reached_count = 0
        for entry in range(postings.start[term], postings.start[term + 1]):
            holder = postings.holder[entry]
            reach = 0 if shares is None else REACH
            for slot in range(max(holder - reach, 0), min(holder + reach + 1, size)):
                share = 1.0 if shares is None else shares[slot, REACH + holder - slot]
                if share > 0 and counts[slot] == 0:
                    reached[reached_count] = slot
                    reached_count += 1
                counts[slot] += share * postings.frequency[entry]
        for slot in reached[:reached_count]:
            damping = k1 * (1 - b + b * postings.lengths[slot] / mean_length)
            scores[slot] += weights[position] * counts[slot] * (k1 + 1) / (counts[slot] + damping)
            counts[slot] = 0
    return scores
