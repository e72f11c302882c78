"""Timestamps: ISO 8601, or else dates in the one order that fits their whole column, or a given format."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from palace_gym.errors import InputError
from palace_gym.files.zones import with_zone

_LONGEST = 64  # characters
_UNIX_SECONDS = re.compile(r"1?\d{9}(\.\d+)?")  # until 2033: later ones look like 2026030208
_UNIX_MILLISECONDS = re.compile(r"1\d{12}")
_COMPACT = re.compile(r"((?:18|19|20)\d{6})(\d{4}|\d{6})?")  # ISO 8601 without its T
_CLOCK = re.compile(
    r"(?:T|\bat |\b)(?P<hour>\d{1,2})(?=:\d\d|\s?[ap]\.?m\b)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"(?:\s?(?P<half>[ap])\.?m\b\.?)?"
    r"(?:\s?(?P<zone>(?:UTC|GMT)?[+-]\d[\d:]*|[a-z]{1,5}(?=$| \d{4}$)))?",
    re.IGNORECASE,
)
_ORNAMENTS = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?|(?<=\d)(st|nd|rd|th)\b|,", re.IGNORECASE)

_CLEAR_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%b-%d", "%Y %b %d"),
    *("%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%d%b%Y", "%d-%b-%y", "%d %b %y"),
    *("%B %d %Y", "%b %d %Y", "%b. %d %Y"),
)
_DATES_BY_ORDER = {
    "day": ("%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d/%m/%y", "%d-%m-%y", "%d.%m.%y"),
    "month": ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"),
    "year": ("%y/%m/%d", "%y-%m-%d", "%y.%m.%d"),
}


class DateCell(str):
    """A spreadsheet's own date, in ISO 8601. It needs no format, whatever the text cells beside it do."""


class TimeStyle(NamedTuple):
    """What the user has said about a file's times."""

    format: str | None = None  # for strptime
    zone: ZoneInfo | None = None  # of times that name none
    section: str | None = None  # where `time_format` and `timezone` can be set, if anywhere

    def fix(self, key: str = "time_format", example: str = "'%d/%m/%Y %H:%M'") -> str:
        setting = f", or set `{self.section}.{key}`, such as {example}" if self.section else ""
        return f"Write it as 2024-03-31, 2024-03-31T14:30 or 2024-03-31T14:30+02:00{setting}."


def read_times(texts: Sequence[str], places: Sequence[str], style: TimeStyle) -> list[datetime]:
    """A column of timestamps as they are written: each with its zone, or with none."""
    readings = [_readings(text, place, style) for text, place in zip(texts, places, strict=True)]
    orders = list(_DATES_BY_ORDER)
    witness = ""
    for text, place, reading in zip(texts, places, readings, strict=True):
        fitting = [order for order in orders if order in reading]
        if not fitting:
            clash = f"'{witness}' has the {orders[0]} first and '{text}' the {next(iter(reading))}"
            raise InputError(f"{place}: {clash}. Write all dates in one way.")
        if fitting != orders:
            orders = fitting
            witness = text
    for text, place, reading in zip(texts, places, readings, strict=True):
        if len({reading[order] for order in orders}) > 1:
            doubt = f"the {' or the '.join(orders)} may come first"
            raise InputError(f"{place}: '{text}' is ambiguous: {doubt}. {style.fix()}")
    return [reading[orders[0]] for reading in readings]


def is_compact_date(text: str) -> bool:
    """Such as 20240331."""
    return bool(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d", text))


def _readings(text: str, place: str, style: TimeStyle) -> dict[str, datetime]:
    """What the text means under each order of day, month and year that it fits."""
    if isinstance(text, DateCell):
        return dict.fromkeys(_DATES_BY_ORDER, datetime.fromisoformat(text))
    text = " ".join(text.split())
    readings: dict[str, datetime] = {}
    label = None
    if len(text) <= _LONGEST:
        with suppress(ValueError, re.error):
            readings, label = _by_format(text, style.format) if style.format else _by_shape(text)
    if not readings and style.format:
        raise InputError(
            f"{place}: '{text[:_LONGEST]}' does not fit `{style.section}.time_format`, '{style.format}'. "
            "Mend one of the two."
        )
    if not readings:
        problem = "is not a date that can be read, or lacks a day, a month or a year"
        raise InputError(f"{place}: '{text[:_LONGEST]}' {problem}. {style.fix()}")
    if label:
        return {order: _in_zone(clock, label, place, style) for order, clock in readings.items()}
    return readings


def _in_zone(clock: datetime, label: str, place: str, style: TimeStyle) -> datetime:
    with suppress(ValueError):  # an offset of a day or more
        if moment := with_zone(clock, label, style.zone):
            return moment
    fix = style.fix("timezone", "America/Chicago")
    raise InputError(f"{place}: the time zone '{label}' is unknown, or has several meanings. {fix}")


def _by_format(text: str, format: str) -> tuple[dict[str, datetime], str | None]:
    label = None
    if format.endswith(" %Z"):  # strptime knows only this computer's zone, and drops it
        text, _, label = text.rpartition(" ")
    moment = datetime.strptime(text, format.removesuffix(" %Z"))
    return dict.fromkeys(_DATES_BY_ORDER, moment), label


def _by_shape(text: str) -> tuple[dict[str, datetime], str | None]:
    """The readings, and the label of a zone that they do not yet have."""
    if moment := _standard_time(text):
        return dict.fromkeys(_DATES_BY_ORDER, moment), None
    clock = _CLOCK.search(text)
    days = _dates(_CLOCK.sub(" ", text, count=1))
    time_of_day = _time_of_day(clock) if clock else time()
    readings = {order: datetime.combine(day, time_of_day) for order, day in days.items()}
    return readings, clock["zone"] if clock else None


def _standard_time(text: str) -> datetime | None:
    """ISO 8601 or Unix time."""
    if _UNIX_SECONDS.fullmatch(text):
        return datetime.fromtimestamp(float(text), UTC)
    if _UNIX_MILLISECONDS.fullmatch(text):
        return datetime.fromtimestamp(int(text) / 1000, UTC)
    if compact := _COMPACT.fullmatch(text):
        return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
    # fromisoformat would take a digit or a point for the T, and 08.30 for 08:00:00.30.
    if re.search(r"^\d{9}|^\d+([.,]\d+)?$|\d[T ]\d\d[.,]\d+$", text):
        raise ValueError(text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    microseconds = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), microseconds)


@lru_cache(maxsize=4096)
def _dates(text: str) -> dict[str, date]:
    """The date under each order that it fits."""
    text = " ".join(_ORNAMENTS.sub(" ", text.strip()).split())
    dates = {}
    for order, formats in _DATES_BY_ORDER.items():
        for format in (*formats, *_CLEAR_DATES):
            with suppress(ValueError):
                dates[order] = datetime.strptime(text, format).date()
                break
    return dates
