"""How much sooner two workers finish a study than one, by the clock on the wall.

    python -m benchmarks.workers [--study tour] [--rounds 1] [FLAGS OF palace bench]

It needs two idle cores. The whole command is timed: start-up, runs, statistics and the report.
"""

import argparse
import csv
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET = 1.7

_BENCH = [sys.executable, "-c", "from palace_gym.cli.main import main; main()", "bench"]


def timed(arguments: list[str], workers: int) -> tuple[float, float, list[dict[str, str]]]:
    """Wall seconds, CPU seconds, and the results without their timings."""
    with tempfile.TemporaryDirectory() as out:
        began, used = time.perf_counter(), _cpu_of_children()
        command = [*_BENCH, *arguments, "--out", out, "--workers", str(workers)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        wall, cpu = time.perf_counter() - began, _cpu_of_children() - used
        with Path(out, "results.csv").open(newline="") as file:
            rows = list(csv.DictReader(file))
    return wall, cpu, [{key: row[key] for key in row if not key.endswith("_seconds")} for row in rows]


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--study", default="tour")
    parser.add_argument("--rounds", type=int, default=1)
    options, flags = parser.parse_known_args()
    arguments = [options.study, *flags]
    timed([*arguments, "--seeds", "1", "--steps", "20"], 1)  # compiles the kernels
    ratios, is_same = [], True
    for _ in range(options.rounds):
        (alone, cpu_alone, rows), (together, cpu_together, again) = timed(arguments, 1), timed(arguments, 2)
        ratios.append(alone / together)
        is_same &= rows == again
        print(
            f"{len(rows):,} runs: 1 worker {alone:.1f} s ({cpu_alone:.1f} s of CPU), "
            f"2 workers {together:.1f} s ({cpu_together:.1f} s of CPU), {ratios[-1]:.2f}×"
        )
    ratio = statistics.median(ratios)
    print(f"median {ratio:.2f}× (target {TARGET}×); the results {'are the same' if is_same else 'DIFFER'}")
    return 0 if is_same and ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
