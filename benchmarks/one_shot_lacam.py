"""The cost of `kernel_lacam`'s plans: `python -m benchmarks.one_shot_lacam DATA [EFFORT...]`.

First every `-random-` scenario at 400 agents, each run passed to the referee. Then the known optima.
"""

import csv
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

import palace_gym

AGENTS = 400


def refereed(file: Path, seed: int, effort: float) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        overrides = {"method.effort": effort}
        metrics = palace_gym.run(
            file, "kernel_lacam", seed, agents=AGENTS, overrides=overrides, out=folder
        ).metrics
        if not metrics["solved"] or not palace_gym.verify(folder).ok:
            raise SystemExit(f"{file.name}, seed {seed}: unsolved, or refused by the referee")
    return metrics


def crowds(data: Path, efforts: list[float]) -> None:
    """A map's files take the seeds in turn."""
    maps = defaultdict(list)
    for file in sorted(data.glob("movingai/*-random-*.scen")):
        maps[file.stem.rpartition("-random-")[0]].append(file)
    print("| Map | Effort | Cost over the bound | At worst | CPU seconds | At most |\n" + "|---" * 6 + "|")
    for name, files in maps.items():
        for effort in efforts:
            runs = [refereed(files[seed % len(files)], seed, effort) for seed in range(max(3, len(files)))]
            costs = [run["sum_of_costs"] / run["lower_bound"] for run in runs]
            times = [run["cpu_seconds"] for run in runs]
            figures = f"{mean(costs):.3f} | {max(costs):.3f} | {mean(times):.1f} | {max(times):.1f}"
            print(f"| {name} | {effort:g} | {figures} |", flush=True)


def optima(data: Path) -> None:
    gaps = []
    with (data / "movingai/optimal.csv").open() as table:
        for row in csv.DictReader(table):
            file = data / f"movingai/{row['map']}-{row['scen']}.scen"
            metrics = palace_gym.run(file, "kernel_lacam", agents=int(row["agents"])).metrics
            gaps.append(metrics["sum_of_costs"] / int(row["optimal_soc"]) - 1)
    print(f"\n{gaps.count(0)} of {len(gaps)} optima met; the gap is from {min(gaps):.2%} to {max(gaps):.2%}")


if __name__ == "__main__":
    crowds(Path(sys.argv[1]), [float(effort) for effort in sys.argv[2:]] or [0, 1])
    optima(Path(sys.argv[1]))
