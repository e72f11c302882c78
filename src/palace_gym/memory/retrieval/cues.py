"""Stage 1 of recall: how well each drawer matches the question itself."""

import math
import re
from datetime import datetime
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.memory.retrieval import bm25
from palace_gym.memory.retrieval.index import Index
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph
from palace_gym.memory.text.embedders import Embedder
from palace_gym.memory.text.periods import ASKS_WHEN, Period
from palace_gym.memory.text.terms import question_terms
from palace_gym.memory.text.words import stem, words

# In standard deviations, a rare word's match is hundreds high in a large store and under 2 in a tiny
# one. Holding the peak between these keeps one set of weights right for both.
_LOWEST_PEAK, _HIGHEST_PEAK = 4.0, 10.0
_LEAST_COSINE_SPREAD = 0.05
_ROOM_K1, _ROOM_B = 1.2, 0.75
_CATCHING_UP = 0.9
_GREETING = r"(?:, |\b(?:hey|hi|hello|dear|thanks|you) )"


class Cues(NamedTuple):
    parts: dict[str, Floats]  # by slot; a part that is nothing everywhere is left out
    terms: list[str]  # the question's, without the authors and dates that it names
    period: Period | None  # that the question asks about


def match(
    graph: Graph, index: Index, embedder: Embedder, question: str, now: datetime | None, settings: Settings
) -> Cues:
    dates = index.timeline.dates_in(question, now) if settings.date else []
    undated = _without_dates(index, question, dates, now)
    asked = question_terms(undated, index.lexicon.language)
    authors = _named_authors(index, asked) if settings.author else []
    names = [term for author in authors for term in index.terms(author)]
    topic = [term for term in asked if term not in names] or asked
    known = {term: index.term_number(term) for term in asked if len(index.holders(term))}
    numbers = np.array(list(known.values()), np.int64)
    emphasis = np.array([1.0 if term in topic else settings.author_as_word for term in known])

    k1, b = settings.bm25_k1, settings.bm25_b
    weights = emphasis * bm25.rarity(index.in_drawers, numbers)
    own = bm25.score(index.in_drawers, numbers, weights, k1, b)
    unnamed = " ".join(word for word in words(undated) if stem(word) not in names)
    vector = embedder.embed([question if embedder.reads_sentences else unnamed or question])[0]
    cosines = (graph.vectors[: index.drawers.max() + 1] @ vector)[index.drawers].astype(float)
    meaning = _meaning_weight(embedder, index, question) if settings.meaning is None else settings.meaning
    parts = {"words": settings.words * _scaled(own), "meaning": meaning * _scaled_cosines(cosines)}
    if settings.passage:
        passages = index.passages
        around = bm25.score(index.in_passages, numbers, weights, k1, b)
        alike = _scaled_cosines(passages.gather(cosines) / passages.norms)
        parts["passage"] = settings.passage * (settings.words * _scaled(around) + meaning * alike)
    if settings.room and len(index.in_rooms.lengths) > 1:
        parts["room"] = settings.room * _room_match(
            index, numbers, emphasis, parts["words"] + parts["meaning"]
        )
    named = _title_share(index, numbers[emphasis == 1], weights[emphasis == 1])
    if settings.title and named.any():
        parts["title"] = _title_lift(named, sum(parts.values(), np.zeros(len(index))), settings.title)
    if not (own.any() or authors or cosines.max() > embedder.chance_cosine):
        parts = {}
    if authors:
        parts["author"] = np.zeros(len(index))
        for author in authors:
            parts["author"][_by_or_about(index, author)] = settings.author
    matched = sum(parts.values(), np.zeros(len(index)))
    period = index.timeline.period(question, now, matched) if dates else None
    if period:
        # Where no word matches, as in "What happened yesterday?", the date outweighs all else.
        weight = settings.date + (0 if own.any() else matched.max())
        quoted = [] if now else [date for date in dates if not any(map(str.isdigit, date))]
        parts["date"] = weight * index.timeline.match(
            period, quoted, matched * own.any(), settings.date_slack_days
        )
    if settings.when and matched.any() and ASKS_WHEN.match(question.lower()):
        parts["when"] = settings.when * index.tells_time
    return Cues(parts, topic, period)


def _without_dates(index: Index, question: str, dates: list[str], now: datetime | None) -> str:
    """A date is matched as a date and not as words, since "3 March" is no match for "before 3 March"."""
    if not dates:
        return question
    is_dated = bool(index.timeline.latest)
    is_bounded = index.timeline.period(question, now, np.ones(len(index))).is_bounded
    # A bare number may be a locker's as well as a year.
    sure = [date for date in dates if (all if date.isdigit() else any)((is_dated, is_bounded))]
    wordings = "|".join(map(re.escape, [*sure, "happened"]))
    return re.sub(rf"\b({wordings})(?!\w)", "", " ".join(question.split()), flags=re.IGNORECASE)


def _meaning_weight(embedder: Embedder, index: Index, question: str) -> float:
    """An English model tells little about another language."""
    asked = words(question)
    is_in_latin_letters = 2 * sum(word < "\u0250" for word in asked) > len(asked)
    is_english = is_in_latin_letters and index.lexicon.language == "english"
    return embedder.weight if is_english else embedder.foreign_weight


def _scaled(scores: Floats) -> Floats:
    peak = scores.max()
    return scores / np.clip(scores.std(), peak / _HIGHEST_PEAK, peak / _LOWEST_PEAK) if peak > 0 else scores


def _scaled_cosines(cosines: Floats) -> Floats:
    """In a small store the mean may itself be a good match, so it is only trusted while it is low."""
    lifted = np.maximum(cosines - min(cosines.mean(), 0.2), 0)
    return np.asarray(lifted / max(cosines.std(), _LEAST_COSINE_SPREAD, lifted.max() / _HIGHEST_PEAK))


def _title_lift(named: Floats, matched: Floats, weight: float) -> Floats:
    """A share of the drawer's match; or of nearly the best match, where the title is all that is asked."""
    caught_up = _CATCHING_UP * np.square(np.square(named)) * (matched.max() - matched)
    return np.asarray(caught_up + weight * np.sqrt(named) * (matched + caught_up))


def _title_share(index: Index, numbers: Ints, weights: Floats) -> Floats:
    """Under a title that the question names in full: the share of the question that it is."""
    weight_of = dict(zip(numbers.tolist(), weights.tolist(), strict=True))
    match = np.zeros(len(index))
    for title in index.titles.within(frozenset(weight_of)):
        slots = index.titles.under(title)
        share = math.fsum(weight_of[number] for number in title) / math.fsum(weight_of.values())
        match[slots] = np.maximum(match[slots], share)
    return match


def _room_match(index: Index, numbers: Ints, emphasis: Floats, own: Floats) -> Floats:
    """A room matches by all its words together, and by its best drawer."""
    weights = emphasis * bm25.rarity(index.in_rooms, numbers)
    together = bm25.score(index.in_rooms, numbers, weights, _ROOM_K1, _ROOM_B)
    best = np.maximum.reduceat(own, np.flatnonzero(np.diff(index.room, prepend=-1)))
    matches = [_LOWEST_PEAK * scores / scores.max() for scores in (together, best) if scores.any()]
    match = sum(matches, np.zeros(len(best)))
    # A room that nobody named is only a stretch of the list, and means as much as the list's order does.
    meant = np.where(index.room_is_named, 1, index.passages.cohesion)
    return np.asarray((meant * match + (1 - meant) * match.mean())[index.room])


def _named_authors(index: Index, asked: list[str]) -> list[str]:
    """Named in full, or by a first or last name that no author who is named in full bears."""
    partly = list(dict.fromkeys(author for term in asked for author in index.authors_by_term.get(term, ())))
    fully = [author for author in partly if all(term in asked for term in index.terms(author))]
    free = [term for term in asked if not any(term in index.terms(author) for author in fully)]
    return fully + [
        author for author in partly if author.istitle() and any(term in free for term in index.terms(author))
    ]


def _by_or_about(index: Index, author: str) -> Ints:
    """The slots of what someone wrote or is spoken of in. "Thanks, Anna!" speaks to her, not of her."""
    if author not in index.about_author:
        slots = list(index.by_author[author])
        for word in author.split():
            name = re.escape(word)
            addressed = re.compile(rf"{_GREETING}{name}(?!['’]s| \w)|{name} ?[,!?]", re.IGNORECASE)
            for term in index.terms(word)[:1]:
                slots += [
                    slot for slot in index.holders(term) if not addressed.search(index.notes[slot].text)
                ]
        index.about_author[author] = np.array(slots)
    return index.about_author[author]
