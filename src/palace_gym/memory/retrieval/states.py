"""Of dated drawers that tell one thing's state at different times, the later goes first."""

from collections.abc import Sequence

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.memory.retrieval.index import Index
from palace_gym.memory.retrieval.selection import best_first
from palace_gym.memory.settings import Settings
from palace_gym.memory.text.periods import ASKS_FOR_THE_FIRST, ASKS_FOR_THE_PAST, ASKS_FOR_THE_PRESENT, Period

_LEADERS = 3  # the best matches, whose other states are looked for
_MOST_STATES = 32
_LEEWAY = 0.1  # in how well two states fit the author and the date asked for
_LONG_AGO = 1e7  # days
_LEAST_MATCH = 0.5  # of the leader's score


def reorder(
    index: Index,
    question: str,
    terms: Sequence[str],
    period: Period | None,
    today: float | None,
    scores: Floats,
    parts: dict[str, Floats],
    settings: Settings,
) -> dict[int, float]:
    """Factors by slot. They deal the states' scores out anew in order of time, each a step under the last."""
    direction = _direction(question.lower(), period)
    if not (settings.later and direction and index.timeline.latest):
        return {}
    present = [found[0] for found in ASKS_FOR_THE_PRESENT.finditer(question.lower())]
    asked = [term for term in terms if term not in index.terms(" ".join(present))]
    overlap = settings.state_overlap / (2 if present else 1)
    times = direction * index.timeline.instants
    if today is not None and not period and direction == 1:
        times = np.where(times > today + 1, -times - _LONG_AGO, times)  # what is yet to come goes last
    factors: dict[int, float] = {}
    for leader in best_first(scores, _LEADERS).tolist():
        if leader in factors or np.isnan(times[leader]):
            continue
        slots = _candidates(index, leader, asked, scores, parts)
        slots = slots[np.argsort(-times[slots], kind="stable")[:_MOST_STATES]]
        states = [
            slot
            for slot in slots.tolist()
            if slot not in factors and _are_alike(index, leader, slot, overlap)
        ]
        states = sorted({leader, *states}, key=lambda slot: (-times[slot], -scores[slot], slot))
        steps = np.unique(-times[states], return_inverse=True)[1]
        if steps.any():
            dealt = np.sort(scores[states])[::-1] * (1 - settings.later * steps / (steps + 1))
            factors |= zip(states, (dealt / scores[states]).tolist(), strict=True)
    return factors


def _direction(question: str, period: Period | None) -> int:
    """1 if the later state is wanted, -1 for the earlier, and 0 if there is no telling."""
    if ASKS_FOR_THE_PRESENT.search(question):
        return 1
    if ASKS_FOR_THE_FIRST.search(question):
        return -1
    if period:
        return -1 if "since" not in question and any(span.end == np.inf for span in period.spans) else 1
    return 0 if ASKS_FOR_THE_PAST.search(question) else 1


def _candidates(
    index: Index, leader: int, asked: Sequence[str], scores: Floats, parts: dict[str, Floats]
) -> Ints:
    """The dated drawers that fit the question in every way that the leader does."""
    own = index.terms_in(leader)
    held = [term for term in asked if index.term_number(term) in own]
    if not held or 2 * len(held) < len(asked):
        return np.array([leader])
    slots = index.holders_of_all(held)
    slots = slots[(scores[slots] >= _LEAST_MATCH * scores[leader]) & ~np.isnan(index.timeline.days[slots])]
    for name in parts.keys() & {"author", "date", "when"}:
        slots = slots[np.abs(parts[name][slots] - parts[name][leader]) <= _LEEWAY * parts[name][leader]]
    return np.asarray(slots)


def _are_alike(index: Index, first: int, second: int, overlap: float) -> bool:
    notes = index.notes[first], index.notes[second]
    one, other = (set(index.lexicon.read(note.text).terms) for note in notes)
    is_statement = not any(note.text.endswith("?") for note in notes)
    return is_statement and len(one & other) >= overlap * min(len(one), len(other))
