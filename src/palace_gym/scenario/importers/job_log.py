"""Job logs: a row of CSV or Excel for each job, with times as steps or as timestamps."""

import math
import re
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError, unknown, unread
from palace_gym.files.cells import unguarded
from palace_gym.files.durations import WITH_EXPONENT
from palace_gym.files.schema import validate
from palace_gym.files.tables import DELIMITERS, Row, read_table
from palace_gym.files.times import TimeStyle, is_compact_date, read_times
from palace_gym.files.yaml_file import Source, parse_yaml
from palace_gym.files.zones import in_utc, zone_named
from palace_gym.scenario.spec.jobs import ListedJob, StreamSpec

COLUMNS = tuple(ListedJob.model_fields)

_TIME_COLUMNS = ("released", "deadline")
_SPAN_COLUMNS = ("duration", "pickup_dwell", "dropoff_dwell")
# What other systems call our columns. These only make suggestions.
_OTHER_NAMES = {
    "job": ("id", "name", "job_id", "order", "task"),
    "kind": ("type",),
    "to": ("destination", "dropoff", "drop_off", "target"),
    "priority": ("urgency", "urgent", "prio", "importance", "severity"),
    "deadline": ("due", "due_by", "due_date", "needed_by"),
}
_NUMBER = re.compile(r"-?\d{1,8}([.,]\d+)?")  # more digits are a timestamp
_WHOLE = re.compile(r"(\d+)[.,]0{1,2}")  # not three: 1,000 may be a thousand
_CLOCK_SPAN = re.compile(r"(\d{1,4}):([0-5]\d):([0-5]\d)")  # as a spreadsheet shows a duration
_SERIAL_DATE = re.compile(r"\d{5}[.,]\d+")
# A pause between jobs that exceeds both of these comes from a placeholder or a mistyped year.
_LONGEST_PAUSE = timedelta(days=300)
_LONGEST_PAUSE_STEPS = 100_000


class JobLog:
    """Timestamps become steps only once it is known when the run begins, which all logs decide together."""

    def __init__(self, path: Path, spec: StreamSpec, place: str) -> None:
        for name in spec.columns or {}:
            if name not in COLUMNS:
                raise unknown("column", name, COLUMNS, f"{place}.columns")
        self.path = path
        self.spec = spec
        self.rows = read_table(
            path, ("released", "at"), spec.columns, spec.encoding or "UTF-8", spec.sheet, "jobs"
        )
        if not self.rows:
            raise InputError(f"{path}: there is no job under the header. Add a row for each.")
        for row in self.rows:
            _check_no_swallowed_rows(row)
        self.style = TimeStyle(spec.time_format, zone_named(spec.timezone) if spec.timezone else None, "jobs")
        self.times = self._read_times()
        self.releases = sorted((time, at) for (at, name), time in self.times.items() if name == "released")
        self.origin = None if spec.origin is None else self._read_origin(spec.origin, f"{place}.origin")

    @property
    def earliest(self) -> datetime | None:
        return self.origin or (self.releases[0][0] if self.releases else None)

    @property
    def notices(self) -> list[str]:
        headings = self.rows[0].headings
        filled = {name for row in self.rows for name in row.cells}
        others = [heading for name, heading in headings.items() if name in filled and name not in COLUMNS]
        if not others:
            return []
        absent = [name for name in COLUMNS if name not in headings]
        text = unread("columns", others, absent, _OTHER_NAMES)
        return [f"{self.path}: {text} To read one, name it in `jobs.columns`."]

    def jobs(self, origin: datetime | None, step_seconds: float | None) -> tuple[ListedJob, ...]:
        if step_seconds:
            self._check_no_stray_date(step_seconds)
        return tuple(self._job(row, self.origin or origin, step_seconds) for row in self.rows)

    def _read_times(self) -> dict[tuple[str, str], datetime]:
        """The timestamps in UTC, by the row's place and the column."""
        cells = {
            (row.place, name): row.cells[name]
            for row in self.rows
            for name in _TIME_COLUMNS
            if name in row.cells
        }
        numbers = {
            key for key, text in cells.items() if _NUMBER.fullmatch(text) or WITH_EXPONENT.fullmatch(text)
        }
        if not self.style.format and not all(is_compact_date(cells[key]) for key in numbers):
            cells = {key: text for key, text in cells.items() if key not in numbers}
            if 0 < len(cells) < len(numbers):
                (place, name), text = next(iter(cells.items()))
                raise InputError(
                    f"{place}: {name} is '{text[:40]}', but the log's other times are steps. "
                    "Give a whole number, in plain digits."
                )
        written = read_times(list(cells.values()), [place for place, _ in cells], self.style)
        times = dict(zip(cells, written, strict=True))
        if not self.style.zone and any(time.utcoffset() for time in written):
            for (place, name), time in times.items():
                if time.tzinfo is None:
                    raise InputError(
                        f"{place}: {name} has no time zone, though other times have one. "
                        "Add it, or set `jobs.timezone`, such as Europe/Berlin."
                    )
        return {key: in_utc(time, self.style.zone, key[0]) for key, time in times.items()}

    def _read_origin(self, text: str, place: str) -> datetime:
        """It may be written as the log's times are, or in the usual ways."""
        try:
            [written] = read_times([text], [place], self.style)
        except InputError:
            [written] = read_times([text], [place], self.style._replace(format=None))
        return in_utc(written, self.style.zone, place)

    def _check_no_stray_date(self, step_seconds: float) -> None:
        for before, (earlier, later) in enumerate(pairwise(self.releases), 1):
            pause = later[0] - earlier[0]
            if pause > _LONGEST_PAUSE and pause.total_seconds() > _LONGEST_PAUSE_STEPS * step_seconds:
                # Of two equal halves, the one before 1980 is suspect, or else the later.
                after = len(self.releases) - before
                is_early = before < after or (before == after and earlier[0].year < 1980)
                (stray, place), (usual, other) = (earlier, later) if is_early else (later, earlier)
                raise InputError(
                    f"{place}: the job is released on {stray.date()}, {pause.days:,} days from the job of "
                    f"{usual.date()} ({other}), with none between. Mend a placeholder or a wrong year, "
                    "or split the log."
                )

    def _job(self, row: Row, origin: datetime | None, step_seconds: float | None) -> ListedJob:
        cells: dict[str, Any] = {name: unguarded(row.cells[name]) for name in COLUMNS if name in row.cells}
        if "released" not in cells:
            raise InputError(f"{row.place}: the job has no time of release. Fill it in, or delete the row.")
        for name in (*_TIME_COLUMNS, *_SPAN_COLUMNS):
            if (row.place, name) in self.times and origin:
                cells[name] = _step_of(self.times[row.place, name], origin, step_seconds, name, row)
            elif name in cells and name in _TIME_COLUMNS and self.times:
                raise InputError(
                    f"{row.place}: {name} is '{cells[name]}', but the log's other times are dates. "
                    "Use one kind."
                )
            elif span := _CLOCK_SPAN.fullmatch(cells.get(name, "")):
                cells[name] = f"{int(span[1]) * 3600 + int(span[2]) * 60 + int(span[3])}s"
            elif whole := _WHOLE.fullmatch(str(cells.get(name))):
                cells[name] = whole[1]
            elif re.fullmatch(r"\d+[.,]\d{3}", str(cells.get(name))):
                raise InputError(
                    f"{row.place}: {name} '{cells[name]}' can be read in two ways. Drop the separator."
                )
            elif name in _TIME_COLUMNS and _SERIAL_DATE.fullmatch(cells.get(name, "")):
                raise InputError(
                    f"{row.place}: {name} '{cells[name]}' looks like a spreadsheet's number for a date. "
                    "Format the column as dates, and save it again."
                )
        if "stops" in cells:
            cells["stops"] = parse_yaml(cells["stops"], Source(row.place))
        defaults: dict[str, Any] = {"role": self.spec.role}
        if "kind" in self.spec.model_fields_set:
            defaults["kind"] = self.spec.kind
        if "to" in cells or "asks" in cells:
            defaults["pickup_dwell"] = self.spec.pickup_dwell
        if (defaults | cells).get("kind", "").lower() != "inquiry":
            defaults["dropoff_dwell"] = self.spec.dropoff_dwell
        return validate(ListedJob, defaults | cells, Source(row.place), step_seconds=step_seconds)


def _check_no_swallowed_rows(row: Row) -> None:
    """Two stray quotes make valid CSV, with the rows between them in one cell."""
    for cell in row.cells.values():
        if "\n" in cell:
            # In prose a space follows a comma.
            most = max(cell.count(mark) - cell.count(f"{mark} ") for mark in DELIMITERS)
            if most >= max(2, len(row.headings) - 1):
                raise InputError(
                    f"{row.place}: a double quote opens a cell that takes in the next rows. "
                    "Close or remove it."
                )


def _step_of(time: datetime, origin: datetime, step_seconds: float | None, name: str, row: Row) -> int:
    if step_seconds is None:
        raise InputError(
            f"{row.place}: {name} is a date. Give the scenario `step_seconds`, the length of a step."
        )
    if time < origin:
        fix = "Make the origin earlier" if name == "released" else "Mend it, or leave it empty"
        raise InputError(f"{row.place}: {name} is before the log's `origin`, the time of step 0. {fix}.")
    return math.floor((time - origin).total_seconds() / step_seconds)
