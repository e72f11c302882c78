"""From the time on a clock to UTC."""

import re
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo, available_timezones

from palace_gym.errors import InputError, unknown

# Hours east of UTC. Names that several large regions use, such as CST and IST, are left out.
_OFFSETS = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "SAST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10},
}
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d{1,2})(?::?([0-5]\d))?")


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        examples = ["Europe/Berlin", "America/Chicago", "UTC"]
        raise unknown("time zone", name, [*examples, *sorted(available_timezones())]) from None


def with_zone(clock: datetime, label: str, home: ZoneInfo | None) -> datetime | None:
    """`label` is an offset, or a name such as CEST, as `home` uses it if it does. None if it is unknown."""
    label = label.upper()
    if offset := _OFFSET.fullmatch(label):
        east = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return clock.replace(tzinfo=timezone(east if offset[1] == "+" else -east))
    for fold in (0, 1):
        local = clock.replace(tzinfo=home, fold=fold)
        if local.tzname() == label:
            return clock.replace(tzinfo=timezone(local.utcoffset() or timedelta()))
    return clock.replace(tzinfo=timezone(timedelta(hours=_OFFSETS[label]))) if label in _OFFSETS else None


def in_utc(moment: datetime, home: ZoneInfo | None, place: str) -> datetime:
    """A time without a zone is in `home`, or else in UTC."""
    if moment.tzinfo is None:
        before, after = (moment.replace(tzinfo=home or UTC, fold=fold) for fold in (0, 1))
        if before.utcoffset() != after.utcoffset():
            raise InputError(
                f"{place}: the clocks of {home} skipped or repeated {moment:%Y-%m-%d %H:%M}. "
                f"Write {before:%z} or {after:%z} after it."
            )
        moment = before
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise InputError(f"{place}: {moment.date()} is at the end of the calendar. Mend it.") from None
