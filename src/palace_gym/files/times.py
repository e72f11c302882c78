"""Timestamps in the spellings that people use. One that can be read in two ways is refused."""

import re
import warnings
from collections.abc import Sequence
from datetime import UTC, datetime

from dateutil import parser

from palace_gym.errors import InputError

_FIX = "Write it as 2024-03-31 or 2024-03-31T14:30."
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)")
_UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{12,13}")
_LONGEST = 64


def parse_time(text: str, place: str) -> datetime:
    """One timestamp, in UTC. A time without a zone is taken to be in UTC."""
    return parse_times([text], [place])[0]


def parse_times(texts: Sequence[str], places: Sequence[str]) -> list[datetime]:
    """A column of timestamps, in UTC. One date such as 31/03/2024 settles the order for the rest."""
    day_first = _day_comes_first(texts, places)
    parsed: dict[str, datetime] = {}
    for text, place in zip(texts, places, strict=True):
        if text not in parsed:
            try:
                moment = _parse(text.strip(), place, day_first)
                parsed[text] = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
            except InputError:
                raise
            except (ValueError, ArithmeticError, parser.UnknownTimezoneWarning):
                raise InputError(f"{place}: '{text[:_LONGEST]}' is not a date or time. {_FIX}") from None
    return [parsed[text] for text in texts]


def _day_comes_first(texts: Sequence[str], places: Sequence[str]) -> bool | None:
    witnesses: dict[bool, str] = {}
    for text, place in zip(texts, places, strict=True):
        date = _NUMERIC_DATE.search(text)
        if date and (int(date[1]) > 12) != (int(date[3]) > 12):
            witnesses.setdefault(int(date[1]) > 12, text)
            if len(witnesses) == 2:
                clash = f"'{witnesses[True]}' has the day first and '{witnesses[False]}' the month"
                raise InputError(f"{place}: {clash}. {_FIX}")
    return next(iter(witnesses), None)


def _parse(text: str, place: str, day_first: bool | None) -> datetime:
    if _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > _LONGEST or re.fullmatch(r"[\d]+([.,]\d+)?", text):
            raise
    date = _NUMERIC_DATE.search(text)
    if date and day_first is None and date[2] != "." and int(date[1]) != int(date[3]):
        raise InputError(f"{place}: '{text}' is ambiguous: the day or the month may come first. {_FIX}")
    # With dots the day comes first everywhere. "UTC+2" means +02:00 to people, but not to dateutil.
    swap = date is not None and day_first is not False
    text = re.sub(r"\b(?:UTC|GMT)(?=[+-]\d)", "", text)
    with warnings.catch_warnings():
        warnings.simplefilter("error", parser.UnknownTimezoneWarning)
        # What is missing is filled from the default, so two defaults expose it.
        first, second = (
            parser.parse(text, default=default, dayfirst=swap)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    if first != second:
        raise InputError(f"{place}: '{text}' lacks a day, a month or a year. {_FIX}")
    return first
