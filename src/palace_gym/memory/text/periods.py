"""The period that a question asks about: on, before, after or between the dates that it names."""

import math
import re
from typing import NamedTuple

from palace_gym.memory.text.dates import (
    DAY,
    WEEKDAYS,
    Calendar,
    Mention,
    Span,
    day_of_month,
    mentions,
    with_day,
)

ASKS_WHEN = re.compile(r"\W*(when|how long|since when|((in|on) )?(what|which) (year|month|week|day|date))\b")
ASKS_FOR_THE_FIRST = re.compile(  # but not "the first aid kit"
    r"\b(originally|initially|earliest|at first|(was|were) the first|first(?= \w+ed\b|\W*$))\b"
)
ASKS_FOR_THE_PRESENT = re.compile(
    r"\b(now(adays)?|current(ly)?|latest|newest|most recent|these days|at present)\b"
)
ASKS_FOR_THE_PAST = re.compile(r"\b(used? to|previous(ly)?|former(ly)?|before|earlier|old|in the past)\b")

_PAST = re.compile(r"\b(did|was|were|had|since|came|went|got|took|made|left|broke|said|\w+(ed|ught))\b")
_PRESENT = re.compile(r"\b(is|are|do|does|will)\b")
_BOUND = re.compile(
    r"\b(?:(?P<until>on or before|no later than|not after|until|till|up to|through|by(?: the end of)?)"
    r"|(?P<since>on or after|no earlier than|not before|since|starting(?: from| on| in)?)"
    r"|(?P<before>before|prior to|earlier than|ahead of|older than|preceding|pre)"
    r"|(?P<after>after|later than|newer than|more recent(?:ly)? than|following|subsequent to|post))"
    r"[ -](?:the )?$"
)
_ONWARDS = re.compile(r" (onwards?|or later|or after|and later|on\W*$)")
_OR_EARLIER = re.compile(r" (or|and) (earlier|before)\W*$")
_TO = r"(?: (?:to|until|till|through) | ?[-\u2013] ?)(?:the )?"
_BETWEEN = re.compile(r"\bbetween (?:the )?$")
_FIRST_DAY = re.compile(rf"\bbetween (?:the )?({DAY}) and (?:the )?$|(?<![\w-])({DAY}){_TO}$")
_LAST_DAY = re.compile(rf"(?:{_TO}| and (?:the )?)({DAY})")


_DAY_AND_COMMA = re.compile(rf"{_LAST_DAY.pattern},? ")


class Period(NamedTuple):
    spans: list[Span]  # any of them; one may be open at an end
    is_bounded: bool  # by "before", "after" or "between", so that a day beside it will not do
    limits: list[str]  # as worded, such as "before 3 march"


def asked_dates(text: str, calendar: Calendar) -> list[Mention]:
    """ "What is collected on Monday?" asks about any Monday, and "What was?" about the last."""
    is_past = _PAST.search(text) and not _PRESENT.search(text)
    return [
        each for each in mentions(text, calendar) if is_past or text[each.begin : each.stop] not in WEEKDAYS
    ]


def asked_period(question: str, calendar: Calendar, likely: Span) -> Period:
    """`likely` are the days of the notes in question. They settle the year of a bound that names none."""
    text = " ".join(question.lower().split())
    named = asked_dates(text, calendar)
    spans: list[Span] = []
    bounds: list[Span] = []
    limits = []
    while named:
        mention = named.pop(0)
        lead = text[: mention.begin][-60:]
        if named and _joins(lead, text[mention.stop : named[0].begin]):
            bounds += _ranges(mention.spans, named.pop(0).spans)
        elif ranges := _days_of_one_month(lead, text[mention.stop :], mention):
            if named and _DAY_AND_COMMA.fullmatch(text[mention.stop : named[0].begin]):  # March 3 to 7, 2025
                year = named.pop(0).spans[0]
                ranges = [span for span in ranges if year.start <= span.start < year.end]
            bounds += ranges
        elif way := _way(lead, text[mention.stop :]):
            _narrow(bounds, _open_span(way, _likeliest(mention.spans, likely)))
            limits.append(f"{lead.split()[-1]} {text[mention.begin : mention.stop]}" if lead else text)
        else:
            spans += mention.spans
    return Period(spans + bounds, bool(bounds), limits)


def _joins(lead: str, between: str) -> bool:
    return bool(re.fullmatch(_TO, between) or (_BETWEEN.search(lead) and between in (" and ", " and the ")))


def _ranges(firsts: list[Span], lasts: list[Span]) -> list[Span]:
    """Both ends count. An end without a year takes the one that makes the range shortest."""
    if len(firsts) == len(lasts) == 1:
        return [Span(min(firsts[0].start, lasts[0].start), max(firsts[0].end, lasts[0].end))]
    ranges = [Span(first.start, last.end) for first in firsts for last in lasts if first.start < last.end]
    shortest = min((end - start for start, end in ranges), default=0)
    return [span for span in ranges if span.end - span.start <= shortest + 1]  # a leap day


def _days_of_one_month(lead: str, tail: str, mention: Mention) -> list[Span]:
    """As in "between 3 and 7 March" and "March 3 to 7"."""
    days = [span for span in mention.spans if span.end - span.start == 1]
    other = _FIRST_DAY.search(lead) or _LAST_DAY.match(tail)
    if not other or (other[0].startswith(" and") and not _BETWEEN.search(lead)):
        return []
    day = day_of_month(other[other.lastindex or 0])
    return [span for named in days for span in _ranges([named], [with_day(named, day)])]


def _way(lead: str, tail: str) -> str | None:
    if bound := _BOUND.search(lead):
        return bound.lastgroup
    return "since" if _ONWARDS.match(tail) else "until" if _OR_EARLIER.match(tail) else None


def _likeliest(spans: list[Span], likely: Span) -> Span:
    """The latest among the likely days, or else the nearest to them."""
    return min(reversed(spans), key=lambda span: max(likely.start - span.end, span.start - likely.end, 0))


def _open_span(way: str, date: Span) -> Span:
    if way in ("before", "until"):
        return Span(-math.inf, date.start if way == "before" else date.end)
    return Span(date.end if way == "after" else date.start, math.inf)


def _narrow(bounds: list[Span], span: Span) -> None:
    """ "After A and before B" is one period. Where the two do not meet, it is either."""
    if bounds and max(bounds[-1].start, span.start) < min(bounds[-1].end, span.end):
        bounds[-1] = Span(max(bounds[-1].start, span.start), min(bounds[-1].end, span.end))
    else:
        bounds.append(span)
