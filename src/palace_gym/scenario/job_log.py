"""Job logs: a CSV row for each job, with times as steps or as timestamps."""

import math
import re
from datetime import datetime
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError, unknown
from palace_gym.files.cells import unguarded
from palace_gym.files.schema import validate
from palace_gym.files.tables import Row, read_table
from palace_gym.files.times import parse_time, parse_times
from palace_gym.files.yaml_file import Source
from palace_gym.scenario.spec import ListedJob, StreamSpec

COLUMNS = tuple(ListedJob.model_fields)

_NUMBER = re.compile(r"-?\d{1,8}([.,]\d+)?")  # more digits are a Unix time
_WHOLE = re.compile(r"(\d+)[.,]0{1,2}")  # not three: 1,000 may be a thousand
_SERIAL_DATE = re.compile(r"\d{5}[.,]\d+")


class JobLog:
    """Timestamps become steps only once it is known when the run begins, which all logs decide together."""

    def __init__(self, path: Path, spec: StreamSpec, place: str) -> None:
        for name in spec.columns or {}:
            if name not in COLUMNS:
                raise unknown("column", name, COLUMNS, f"{place}.columns")
        self.spec, self.rows = spec, read_table(path, ("released", "at"), spec.columns)
        if not self.rows:
            raise InputError(f"{path}: there is no job under the header. Add a row for each.")
        stamped: list[tuple[Row, str]] = [
            (row, name)
            for row in self.rows
            for name in ("released", "deadline")
            if name in row.cells and not _NUMBER.fullmatch(row.cells[name])
        ]
        times = parse_times([row.cells[name] for row, name in stamped], [row.place for row, _ in stamped])
        self.times = {(row.place, name): time for (row, name), time in zip(stamped, times, strict=True)}
        self.origin = None if spec.origin is None else parse_time(spec.origin, f"{place}.origin")

    @property
    def earliest(self) -> datetime | None:
        return self.origin or min(self.times.values(), default=None)

    def jobs(self, origin: datetime | None, step_seconds: float | None) -> tuple[ListedJob, ...]:
        return tuple(self._job(row, self.origin or origin, step_seconds) for row in self.rows)

    def _job(self, row: Row, origin: datetime | None, step_seconds: float | None) -> ListedJob:
        cells: dict[str, Any] = {name: unguarded(row.cells[name]) for name in COLUMNS if name in row.cells}
        if "released" not in cells:
            raise InputError(f"{row.place}: the job has no time of release. Fill it in, or delete the row.")
        for name in ("released", "deadline", "duration"):
            if (row.place, name) in self.times and origin:
                cells[name] = _step_of(self.times[row.place, name], origin, step_seconds, name, row)
            elif name in cells and name != "duration" and self.times:
                raise InputError(
                    f"{row.place}: {name} is '{cells[name]}', but the log's other times are dates. "
                    "Use one kind."
                )
            elif whole := _WHOLE.fullmatch(str(cells.get(name))):
                cells[name] = whole[1]
            elif re.fullmatch(r"\d+[.,]\d{3}", str(cells.get(name))):
                raise InputError(
                    f"{row.place}: {name} '{cells[name]}' can be read in two ways. Drop the separator."
                )
            elif name != "duration" and _SERIAL_DATE.fullmatch(cells.get(name, "")):
                raise InputError(
                    f"{row.place}: {name} '{cells[name]}' looks like a spreadsheet's number for a date. "
                    "Format the column as dates, and save it again."
                )
        kind = (
            self.spec.kind
            if "kind" in self.spec.model_fields_set
            else "deliver"
            if "to" in cells
            else "visit"
        )
        defaults = {"kind": kind, "role": self.spec.role}
        return validate(ListedJob, defaults | cells, Source(row.place))


def _step_of(time: datetime, origin: datetime, step_seconds: float | None, name: str, row: Row) -> int:
    if step_seconds is None:
        raise InputError(
            f"{row.place}: {name} is a date. Give the scenario `step_seconds`, the length of a step."
        )
    if time < origin:
        raise InputError(f"{row.place}: {name} is before the log's `origin`. Make the origin earlier.")
    return math.floor((time - origin).total_seconds() / step_seconds)
