"""The days that a text speaks of, in English. Days count from 1970, each in its writer's own time zone."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator
from datetime import MAXYEAR, MINYEAR, date, datetime, timedelta
from typing import NamedTuple

SECONDS_A_DAY = 86_400
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
TIME_WORDS = re.compile(
    r"\b(yesterday|today|tomorrow|tonight|ago|last|next|recently|(week|weekend|month|year|hour|minute)s?|days"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)days?|(dai|night|week|month|year)ly|spring|summer|autumn|winter"
    rf"|(1\d|20)\d\ds?|century|\d?\d:\d\d|\d?\d ?[ap]m|noon|{'|'.join(MONTHS).replace('may|', '')})\b"
)

_EPOCH = date(1970, 1, 1)
_SHORT_MONTHS = [month[:3] for month in MONTHS]
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: number for number, word in enumerate(f"{_UNITS} {_TEENS}".split(), 1)}
_NUMBERS |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_NUMBERS |= {"couple": 2, "few": 3, "several": 4}
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
_ORDINALS += [*(f"twenty-{word}" for word in _ORDINALS[:9]), "thirtieth", "thirty-first"]
_DAYS_IN = {"day": 1, "night": 1, "week": 7, "fortnight": 14, "month": 30, "year": 365}
_DAYS_OFF = {"yesterday": -1, "last night": -1, "tomorrow": 1}

DAY = rf"(?:(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?|{'|'.join(reversed(_ORDINALS))})\b"
_MONTH = "|".join([*MONTHS, "sept", *_SHORT_MONTHS])
_YEAR = r"(?:19|20)\d\d\b"
_WEEKDAY = "|".join(WEEKDAYS)
_NUMBER = "|".join(_NUMBERS)
_COUNT = rf"\d{{1,3}}|(?:a )?(?:{_NUMBER})(?:[ -](?:{_NUMBER}))?(?: of)?|an?"
_UNIT = "|".join(_DAYS_IN)
# "May" and "March" are words too, and "Jan" and "April" are people.
_LEADS_TO_A_MONTH = re.compile(
    r"\b(in|of|during|since|until|till|before|after|between|through|early|late|mid|last|this|prior to)[ -]$"
    rf"|\b(between|from) ({_MONTH})( {_YEAR})? (and|to) $"
)
_OPENS_A_RANGE = re.compile(rf" (to|until|till|through) ({_MONTH})\b")
_SHIFT = re.compile(rf"\b(?:the|({_COUNT}))? ?\b({_UNIT}|weekend|{_WEEKDAY})s? (before|after) (?:the )?$")


class Span(NamedTuple):
    """In days. The end is not included."""

    start: float
    end: float


class Mention(NamedTuple):
    """A date in a text. One without a year has a span for each year that it may mean."""

    begin: int
    stop: int
    spans: list[Span]


class Calendar(NamedTuple):
    """What a text's dates are read against."""

    now: datetime | None
    years: range


def local_day(moment: datetime) -> int:
    return _number(moment.date())


def mentions(text: str, calendar: Calendar) -> list[Mention]:
    """The dates in a lower-case text, in order. Of two readings that overlap, the longer holds."""
    found = sorted(_readings(text, calendar), key=lambda each: (each.begin, -each.stop))
    kept: list[Mention] = []
    for mention in found:
        if not kept or mention.begin >= kept[-1].stop:
            kept.append(_shifted(text, mention, kept[-1].stop if kept else 0))
    return kept


def told_spans(text: str, written: datetime | None, year: int) -> list[Span]:
    """The days that a note speaks of. If it has no time, a date without a year is in `year`."""
    if written is None:
        named = mentions(text.lower(), Calendar(None, range(year, year + 1)))
        return [span for each in named for span in each.spans]
    today = local_day(written)
    named = mentions(text.lower(), Calendar(written, range(written.year - 1, written.year + 2)))
    return [min(each.spans, key=lambda span: abs(span.start - today)) for each in named]


def day_of_month(word: str) -> int:
    return _ORDINALS.index(word) + 1 if word in _ORDINALS else int(word.rstrip("stndrh"))


def with_day(span: Span, day: int) -> Span:
    """That day of the month in which a span starts."""
    start = span.start - (_EPOCH + timedelta(span.start)).day + day
    return Span(start, start + 1)


def _readings(text: str, calendar: Calendar) -> Iterator[Mention]:
    for pattern, read in _ABSOLUTE + (_RELATIVE if calendar.now else ()):
        for found in pattern.finditer(text):
            try:
                spans = read(found, calendar)
            except (ValueError, OverflowError):  # beyond the calendar
                continue
            if spans:
                yield Mention(*found.span(), spans)


def _shifted(text: str, mention: Mention, earliest: int) -> Mention:
    """As in "two days after 3 March", "the week before 3 March" and "the day before yesterday"."""
    shift = _SHIFT.search(text, max(mention.begin - 40, earliest), mention.begin)
    if not shift:
        return mention
    count, unit, way = shift.groups()
    sign = 1 if way == "after" else -1
    spans = []
    for start, end in mention.spans:
        edge = end - 1 if way == "after" else start
        if unit not in _DAYS_IN:
            day = _next_weekday(edge, "saturday" if unit == "weekend" else unit, sign)
            spans.append(Span(day, day + 1 + (unit == "weekend")))
        elif count:
            spans.append(_about(edge + sign * _count(count) * _DAYS_IN[unit], unit, count))
        else:
            nearest, furthest = edge + sign, edge + sign * _DAYS_IN[unit]
            spans.append(Span(min(nearest, furthest), max(nearest, furthest) + 1))
    return Mention(shift.start(), mention.stop, spans)


def _iso(found: re.Match[str], calendar: Calendar) -> list[Span]:
    return _days(int(found[1]), int(found[2]), int(found[3] or 0))


def _numeric(found: re.Match[str], calendar: Calendar) -> list[Span]:
    """3/4/2025 may be either of two days."""
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    orders = [(second, first)] if found[2] == "." else dict.fromkeys([(second, first), (first, second)])
    return [span for month, day in orders if month <= 12 and day for span in _days(year, month, day)]


def _named_month(found: re.Match[str], calendar: Calendar) -> list[Span]:
    day_before, name, day_after, year = found.groups()
    day = day_before or day_after
    text = found.string
    is_led_to = _LEADS_TO_A_MONTH.search(text, max(found.start() - 30, 0), found.start())
    if not (day or year or is_led_to or _OPENS_A_RANGE.match(text, found.end())):
        return []
    month = _SHORT_MONTHS.index(name[:3]) + 1
    years = [int(year)] if year else calendar.years
    return [
        span
        for each in years
        if MINYEAR <= each <= MAXYEAR
        for span in _days(each, month, day_of_month(day) if day else 0)
    ]


def _year(found: re.Match[str], calendar: Calendar) -> list[Span]:
    return [_whole_year(int(found[0]))]


def _named_day(found: re.Match[str], calendar: Calendar) -> list[Span]:
    day = local_day(_now(calendar)) + _DAYS_OFF.get(found[0], 0)
    return [Span(day, day + 1)]


def _counted(found: re.Match[str], calendar: Calendar) -> list[Span]:
    """As in "three days ago" and "in two weeks"."""
    count = found["count"]
    unit = found["unit"]
    now = _now(calendar)
    amount = _count(count) * (1 if found[0].startswith("in ") else -1)
    if unit in ("hour", "minute"):
        return [_about(local_day(now + timedelta(**{f"{unit}s": amount})), "day", "")]
    if unit == "year":
        return [_whole_year(now.year + amount)]
    return [_about(local_day(now) + amount * _DAYS_IN[unit], unit, count)]


def _stretch(found: re.Match[str], calendar: Calendar) -> list[Span]:
    """As in "the last three days" and "the past week"."""
    today = local_day(_now(calendar))
    return [Span(today - _count(found[1] or "one") * _DAYS_IN[found[2]], today + 1)]


def _by_the_calendar(found: re.Match[str], calendar: Calendar) -> list[Span]:
    """As in "last week", "this month" and "on Friday". A week starts on Monday."""
    step = {"this": 0, "next": 1}.get(found[1], -1)
    unit = found[2]
    now = _now(calendar)
    today = local_day(now)
    monday = today - now.weekday() + 7 * step
    if unit == "year":
        return [_whole_year(now.year + step)]
    if unit == "month":
        year, month = divmod(12 * now.year + now.month - 1 + step, 12)
        return _days(year, month + 1, 0)
    if unit in ("week", "weekend"):
        return [Span(monday + 5 * (unit == "weekend"), monday + 7)]
    day = _next_weekday(today, unit, step) if step else monday + WEEKDAYS.index(unit)
    return [Span(day, day + 1)]


def _weekday(found: re.Match[str], calendar: Calendar) -> list[Span]:
    """The latest one, which may be today."""
    day = _next_weekday(local_day(_now(calendar)) + 1, found[1], -1)
    return [Span(day, day + 1)]


_Rules = tuple[tuple[re.Pattern[str], Callable[[re.Match[str], Calendar], list[Span]]], ...]
_ABSOLUTE: _Rules = (
    (re.compile(rf"\b({_YEAR})[-/](0?[1-9]|1[0-2])(?:[-/]([0-3]?\d))?(?!\d)"), _iso),
    (re.compile(rf"\b([0-3]?\d)([./-])([0-3]?\d)\2({_YEAR})"), _numeric),
    (
        re.compile(
            rf"\b(?:(?:{_WEEKDAY}),? (?:the )?)?(?:({DAY}) (?:of )?)?({_MONTH})\b\.?(?: (?:the )?({DAY}))?"
            rf"(?:,? ?(?:of )?({_YEAR}))?"
        ),
        _named_month,
    ),
    (re.compile(rf"\b{_YEAR}"), _year),
)
_RELATIVE: _Rules = (
    (
        re.compile(r"\b(today|tonight|yesterday|tomorrow|last night|this (morning|afternoon|evening))\b"),
        _named_day,
    ),
    (re.compile(rf"\b(?P<count>{_COUNT}) (?P<unit>{_UNIT}|hour|minute)s? (ago|back)\b"), _counted),
    (re.compile(rf"\bin (?P<count>{_COUNT}) (?P<unit>{_UNIT})s?\b"), _counted),
    (
        re.compile(rf"\b(?:the last|past|last(?= (?:{_COUNT}) )) (?:({_COUNT}) )?({_UNIT})s?\b(?! of)"),
        _stretch,
    ),
    (
        re.compile(rf"\b(last|this|next|previous) (week|weekend|month|year|{_WEEKDAY})\b(?! of)"),
        _by_the_calendar,
    ),
    (re.compile(rf"(?<!every )(?<!each )\b({_WEEKDAY})\b"), _weekday),
)


def _now(calendar: Calendar) -> datetime:
    assert calendar.now
    return calendar.now


def _count(wording: str) -> int:
    return (
        int(wording) if wording.isdigit() else sum(_NUMBERS.get(w, 0) for w in re.split("[ -]", wording)) or 1
    )


def _about(day: float, unit: str, count: str) -> Span:
    """ "Two weeks ago" is less exact than "fourteen days ago", and "a few" than "three"."""
    leeway = min(_DAYS_IN[unit], 7) // 2 if unit == "fortnight" else _DAYS_IN[unit] // 2
    if "few" in count or "several" in count:
        leeway += _DAYS_IN[unit]
    return Span(day - leeway, day + leeway + 1)


def _next_weekday(day: float, name: str, step: int) -> float:
    """The first such day after `day`, or with a step of -1 before it."""
    ahead = step * (WEEKDAYS.index(name) - _EPOCH.weekday() - day) % 7
    return day + step * (ahead or 7)


def _whole_year(year: int) -> Span:
    return Span(_number(date(year, 1, 1)), _number(date(year, 12, 31)) + 1)


def _days(year: int, month: int, day: int) -> list[Span]:
    """That day, if there is one; or for day 0 the month."""
    first = _number(date(year, month, 1))
    length = monthrange(year, month)[1]
    if day > length:
        return []
    return [Span(first + day - 1, first + day) if day else Span(first, first + length)]


def _number(day: date) -> int:
    return (day - _EPOCH).days
