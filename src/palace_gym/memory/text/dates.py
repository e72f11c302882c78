"""The days, months and years that a question names."""

import re
from calendar import monthrange
from datetime import date
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.memory.arithmetic import exp

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
TIME_WORDS = re.compile(
    r"\b(yesterday|today|tomorrow|tonight|ago|last|next|recently|(week|weekend|month|year|hour|minute)s?|days"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)days?|(dai|night|week|month|year)ly|spring|summer|autumn|winter"
    rf"|(1\d|20)\d\ds?|century|\d?\d:\d\d|\d?\d ?[ap]m|noon|{'|'.join(MONTHS).replace('may|', '')})\b"
)
ASKS_WHEN = re.compile(r"\W*(when|how long|since when|((in|on) )?(what|which) (year|month|week|day|date))\b")

_SHORT_MONTHS = [month[:3] for month in MONTHS]
_DAY = r"(?:([12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?\b)"
_YEAR = r"((?:19|20)\d\d)\b"
_DATE = re.compile(
    rf"\b{_YEAR}-(0[1-9]|1[0-2])(?:-([0-3]\d))?(?!\d)"
    rf"|\b(?:{_DAY} (?:of )?)?({'|'.join([*MONTHS, 'sept', *_SHORT_MONTHS])})\b\.?(?: {_DAY})?"
    rf"(?:,? ?(?:of )?{_YEAR})?"
    rf"|\b{_YEAR}"
)
_LEADS_TO_A_DATE = re.compile(r"\b(in|of|during|since|until|early|late|mid|last|this)[ -]$")
_RELATIVE = re.compile(r"\b(today|yesterday|last week|last month)\b")
_DAYS_BACK = {"today": (0, 1), "yesterday": (1, 0), "last week": (14, 0), "last month": (62, 0)}
SECONDS_A_DAY = 86_400


class Span(NamedTuple):
    """Days since 1970; the end is not included."""

    start: float
    end: float
    wording: str = ""  # as the question has it, where that means the same on any day


def named_spans(question: str, years: range, today: float | None) -> list[Span]:
    """A date without a year stands for that date in each of `years`."""
    text = question.lower()
    spans = []
    for found in _DATE.finditer(text):
        iso_year, iso_month, iso_day, day_before, name, day_after, year, lone_year = found.groups()
        if lone_year:
            spans.append(Span(*_days(int(lone_year)), lone_year))
            continue
        day, year = iso_day or day_before or day_after, iso_year or year
        # "May" and "March" are words too, and "Jan" and "April" are people.
        if day or year or _LEADS_TO_A_DATE.search(text, max(found.start() - 8, 0), found.start()):
            month = int(iso_month) if iso_month else _SHORT_MONTHS.index(name[:3]) + 1
            for each in [int(year)] if year else years:
                spans.append(Span(*_days(each, month, int(day or 0)), found[0]))
    if today is not None:
        for phrase in _RELATIVE.findall(text):
            back, ahead = _DAYS_BACK[phrase]
            spans.append(Span(today // 1 - back, today // 1 + ahead))
    return spans


def closeness(days: Floats, spans: list[Span], slack: float) -> Floats:
    """1 inside a span, fading over `slack` days after it, and 0 before it or without a date (NaN)."""
    match = np.zeros(len(days))
    for start, end, _ in dict.fromkeys(spans):
        near = np.flatnonzero((days >= start) & (days < end + 5 * slack))
        if not len(near):
            continue
        late = days[near] - end
        match[near] = np.maximum(
            match[near], np.where(late < 0, 1, 0.6 * exp(-np.maximum(late, 0) / (slack or 1)))
        )
    return match


def _days(year: int, month: int | None = None, day: int | None = None) -> tuple[int, int]:
    if month is None:
        return _days(year, 1)[0], _days(year, 12)[1]
    first = (date(year, month, 1) - date(1970, 1, 1)).days
    return (first + day - 1, first + day) if day else (first, first + monthrange(year, month)[1])
