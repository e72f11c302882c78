"""Writes a generated week of laboratory jobs, as a laboratory system might export it. None of it is real.

python examples/hospital/make_week.py [FILE.csv or FILE.xlsx] [JOBS]
"""

import csv
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from openpyxl import Workbook

MONDAY = datetime(2026, 3, 2)
BUSYNESS_BY_HOUR = [2, 1, 1, 1, 2, 4, 7, 9, 10, 9, 8, 7, 6, 6, 6, 6, 5, 5, 4, 4, 3, 3, 2, 2]
BUSYNESS_BY_DAY = [10, 10, 10, 10, 9, 6, 5]
ORIGINS = {"emergency": 0.25, "ward_east": 0.3, "ward_west": 0.3, "theatres": 0.15}
BENCHES = {"chemistry": 0.5, "haematology": 0.35, "blood_bank": 0.15}
MINUTES_ALLOWED = {"Stat": 20, "Urgent": 45, "Routine": 120}


def samples(count: int) -> Iterator[list[object]]:
    rng = np.random.default_rng(0)
    weights = np.outer(BUSYNESS_BY_DAY, BUSYNESS_BY_HOUR).ravel()
    hours = np.sort(rng.choice(len(weights), count, p=weights / weights.sum()) + rng.random(count))
    for number, hour in enumerate(hours):
        origin, bench = (rng.choice(list(shares), p=list(shares.values())) for shares in (ORIGINS, BENCHES))
        urgency = [0.4, 0.4, 0.2] if origin == "emergency" else [0.05, 0.2, 0.75]
        priority = rng.choice(list(MINUTES_ALLOWED), p=urgency)
        received = MONDAY + timedelta(seconds=int(hour * 3600))
        due = received + timedelta(minutes=MINUTES_ALLOWED[priority])
        yield [f"S{number:05d}", received, str(origin), str(bench), str(priority), due]


def write_week(path: Path, count: int) -> None:
    title = ["Generated data: no real patient, sample or hospital"]
    if path.suffix == ".xlsx":
        book = Workbook()
        for row in (title, ["Job", "Released", "At", "To", "Priority", "Deadline"], *samples(count)):
            book.active.append(row)
        book.save(path)
        return
    with path.open("w", newline="") as file:
        header = ["Sample", "Received", "Ward", "Bench", "Priority", "Due"]
        csv.writer(file).writerows([title, header, *samples(count)])


if __name__ == "__main__":
    write_week(
        Path(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("week.csv")),
        int(sys.argv[2]) if sys.argv[2:] else 4_000,
    )
