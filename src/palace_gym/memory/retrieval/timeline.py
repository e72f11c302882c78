"""When each drawer was written and which days it speaks of, and how well that fits a question."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.memory.arithmetic import exp
from palace_gym.memory.notes import Note
from palace_gym.memory.text.dates import SECONDS_A_DAY, Calendar, Span, local_day, told_spans
from palace_gym.memory.text.periods import Period, asked_dates, asked_period

_MOST_YEARS = 50
_A_LEAP_YEAR = range(2000, 2001)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_IN_QUESTION = 0.6  # of the best match: such notes settle which year a question means
_JUST_AFTER = 0.6
_OF_ANOTHER_DAY = 0.8


class Timeline:
    """Arrays are by slot, with NaN for a note without a time."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self._notes = notes
        self.instants = np.array([n.time.timestamp() / SECONDS_A_DAY if n.time else np.nan for n in notes])
        self.days = np.array([local_day(note.time) if note.time else np.nan for note in notes])
        self.latest = max((note.time for note in notes if note.time), default=None)

    def dates_in(self, question: str, now: datetime | None) -> list[str]:
        """The question's wordings of dates."""
        text = " ".join(question.lower().split())
        return [
            text[each.begin : each.stop]
            for each in asked_dates(text, Calendar(now or self.latest, _A_LEAP_YEAR))
        ]

    def period(self, question: str, now: datetime | None, matched: Floats) -> Period:
        """Without `now`, the present is the time of the latest note."""
        now = now or self.latest
        first, last = self._years
        last = max(last, now.year if now else 0)
        years = range(max(first - 1, last - _MOST_YEARS), last + 2)
        in_question = matched >= _IN_QUESTION * matched.max()
        slots, starts, _ = self._told
        days = self.days[in_question & ~np.isnan(self.days)]
        days = days if len(days) else starts[in_question[slots]]
        today = local_day(now) if now else 0
        likely = Span(days.min(), days.max()) if len(days) else Span(today, today)
        return asked_period(question, Calendar(now, years), likely)

    def match(self, period: Period, quoted: Sequence[str], matched: Floats, slack: float) -> Floats:
        """From 0 to 1: whether a drawer was written in the period, or speaks of a day in it.

        `quoted` are wordings that the question may have taken from a note, such as "last weekend".
        """
        slots, starts, ends = self._told
        written, told = np.zeros((2, len(self.days)))
        for start, end in dict.fromkeys(period.spans):
            written[(self.days >= start) & (self.days < end)] = 1
            shared = np.minimum(ends, end) - np.maximum(starts, start)
            np.maximum.at(told, slots, np.sqrt(np.maximum(shared, 0) / (ends - starts)))
        for limit in period.limits:  # "Send it before 3 March" answers "What is due before 3 March?"
            told[self.saying(limit)] = 1
        relevance = matched / matched.max() if matched.any() else np.ones(len(matched))
        plain = written.copy()
        plain[slots] = 0
        sure = np.maximum(plain, told)
        # Looser fits count only as far as no good match fits outright. A note written that day may speak
        # of another, and things are often written down a little later.
        unanswered = 1 - np.square(np.square(relevance[sure == 1].max(initial=0)))
        match = np.maximum(sure, written * (_OF_ANOTHER_DAY + (1 - _OF_ANOTHER_DAY) * unanswered))
        for wording in quoted:
            said = self.saying(wording)
            match[said] = np.maximum(match[said], unanswered * _OF_ANOTHER_DAY)
        if period.is_bounded:
            # So many notes fall in such a period that it only tells apart those that match otherwise.
            return np.asarray(match * np.minimum(relevance / _IN_QUESTION, 1))
        return np.asarray(np.maximum(match, unanswered * self._just_after(period, slack)))

    def saying(self, wording: str) -> list[int]:
        """The slots of the notes that word a date just so."""
        return [slot for slot in self._told[0].tolist() if wording in self._notes[slot].text.lower()]

    def _just_after(self, period: Period, slack: float) -> Floats:
        match = np.zeros(len(self.days))
        for _, end in dict.fromkeys(period.spans):
            near = np.flatnonzero((self.days >= end) & (self.days < end + 5 * slack))
            if len(near):
                match[near] = np.maximum(match[near], _JUST_AFTER * exp((end - self.days[near]) / slack))
        return match

    @cached_property
    def _years(self) -> tuple[int, int]:
        """The first and the last in which a note was written; where none has a time, that one names."""
        years = [note.time.year for note in self._notes if note.time] or [
            int(year) for note in self._notes for year in _YEAR.findall(_with_headings(note))
        ]
        return min(years or _A_LEAP_YEAR), max(years or _A_LEAP_YEAR)

    @cached_property
    def _told(self) -> tuple[Ints, Floats, Floats]:
        """Slots, starts and ends. The notes are only read for dates once a question names one."""
        rows = [
            (slot, *span)
            for slot, note in enumerate(self._notes)
            for span in told_spans(_with_headings(note), note.time, self._years[1])
            if self.latest or span.end - span.start == 1  # undated prose is full of years
        ]
        slots, starts, ends = np.array(rows, float).reshape(-1, 3).T
        return slots.astype(np.int64), starts, ends


def _with_headings(note: Note) -> str:
    return f"{note.title}\n{note.closet}\n{note.text}"
