"""Writes a generated week of laboratory jobs, as a laboratory system might export it. None of it is real.

python examples/hospital/make_week.py [FILE] [JOBS]
"""

import csv
import sys
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

MONDAY = datetime(2026, 3, 2)
BUSYNESS_BY_HOUR = [2, 1, 1, 1, 2, 4, 7, 9, 10, 9, 8, 7, 6, 6, 6, 6, 5, 5, 4, 4, 3, 3, 2, 2]
BUSYNESS_BY_DAY = [10, 10, 10, 10, 9, 6, 5]
ORIGINS = {"emergency": 0.25, "ward_east": 0.3, "ward_west": 0.3, "theatres": 0.15}
BENCHES = {"chemistry": 0.5, "haematology": 0.35, "blood_bank": 0.15}
MINUTES_ALLOWED = {"Stat": 20, "Urgent": 45, "Routine": 120}


def write_week(path: Path, jobs: int) -> None:
    rng = np.random.default_rng(0)
    weights = np.outer(BUSYNESS_BY_DAY, BUSYNESS_BY_HOUR).ravel()
    hours = np.sort(rng.choice(len(weights), jobs, p=weights / weights.sum()) + rng.random(jobs))
    with path.open("w", newline="") as file:
        log = csv.writer(file)
        log.writerow(["Generated data: no real patient, sample or hospital"])
        log.writerow(["Sample", "Received", "Ward", "Bench", "Priority", "Due"])
        for number, hour in enumerate(hours):
            origin, bench = (
                rng.choice(list(shares), p=list(shares.values())) for shares in (ORIGINS, BENCHES)
            )
            priority = rng.choice(
                list(MINUTES_ALLOWED), p=[0.4, 0.4, 0.2] if origin == "emergency" else [0.05, 0.2, 0.75]
            )
            received = MONDAY + timedelta(seconds=int(hour * 3600))
            log.writerow(
                [
                    f"S{number:05d}",
                    received,
                    origin,
                    bench,
                    priority,
                    received + timedelta(minutes=MINUTES_ALLOWED[priority]),
                ]
            )


if __name__ == "__main__":
    write_week(
        Path(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("week.csv")),
        int(sys.argv[2]) if sys.argv[2:] else 4_000,
    )
