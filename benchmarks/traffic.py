"""Throughput on sparse floors, with traffic control and without: `python -m benchmarks.traffic [FLOORS]`.

First come random trees and near-trees of single lanes and small rooms, one run on each. Then come the floors
in `benchmarks/floors/`, on ten seeds.
"""

import random
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import palace_gym

FLOORS = Path(__file__).with_name("floors")
METHODS = ("kernel_whca", "kernel_pibt", "ripple_effect")
FLEETS = {"one-dock": 5, "dumbbell": 5}  # where it is not the file's own
SEEDS = range(10)
AS_PUBLISHED = {"method.traffic": False}


def sparse_floor(seed: int) -> palace_gym.Scenario:
    """Every job can be done: it has a junction, and far more free places than any lane is long."""
    rng = random.Random(seed)
    rooms = rng.randint(8, 24)
    capacity = [rng.choice((1, 1, 1, 2, 3)) for _ in range(rooms)]
    pairs = [(0, 1), (0, 2), (0, 3)] + [(rng.randrange(max(0, i - 4), i), i) for i in range(4, rooms)]
    for _ in range(rng.choice((0, 0, 1, 2))):
        a, b = sorted(rng.sample(range(rooms), 2))
        if (a, b) not in pairs:
            pairs.append((a, b))
    lengths = [rng.choice((1, 1, 2, 3, 5, 8)) for _ in pairs]
    places = sum(capacity) + sum(lengths) - len(lengths)
    agents = max(3, min(rooms - 2, round(places * rng.uniform(0.08, 0.22))))
    nodes = [{"id": f"n{i}", "capacity": room, "tags": ["room"]} for i, room in enumerate(capacity)]
    edges = [{"from": f"n{a}", "to": f"n{b}", "steps": n} for (a, b), n in zip(pairs, lengths, strict=True)]
    return palace_gym.Scenario(
        palace={"nodes": nodes, "edges": edges},
        agents={"count": agents, "start": "room"},
        jobs={"kind": "visit", "at": "room"},
        steps=2_000,
    )


def sparse_row(method: str, floors: range, overrides: dict[str, Any]) -> str:
    runs = [palace_gym.run(sparse_floor(seed), method, overrides=overrides).metrics for seed in floors]
    throughput = geometric_mean(max(run["throughput"], 1 / run["steps"]) for run in runs)
    stall, wait = (max(run[key] for run in runs) for key in ("longest_stall", "longest_agent_wait"))
    escorted, admitted = (sum(run[key] for run in runs) for key in ("escort_steps", "admission_steps"))
    share = escorted / max(1, escorted + admitted)
    cpu = sum(run["cpu_seconds"] for run in runs)
    return f"| {throughput:.3f} | {stall:,} | {wait:,} | {share:.1%} | {cpu:.0f} |"


def outcomes(file: Path, method: str, overrides: dict[str, Any]) -> str:
    """The range of the jobs completed, or for a one-shot problem of its steps."""
    agents = FLEETS.get(file.stem)
    runs = [palace_gym.run(file, method, seed, agents=agents, overrides=overrides).metrics for seed in SEEDS]
    values = [run["steps" if "solved" in run else "jobs_completed"] for run in runs]
    return f"{min(values)}" if min(values) == max(values) else f"{min(values)} to {max(values)}"


def main(floors: int) -> None:
    print(
        "| Method | Traffic control | Jobs a step | Longest stall | Longest wait | Escorts' share | CPU s |"
    )
    print("|---" * 7 + "|")
    for method in METHODS:
        palace_gym.run(sparse_floor(0), method, steps=50)  # compiling is not timed
        for word, overrides in (("without", AS_PUBLISHED), ("with", {})):
            print(f"| {method} | {word} {sparse_row(method, range(floors), overrides)}", flush=True)
    print(f"\n| Floor | kernel_pibt without | {' | '.join(METHODS)} |\n" + "|---" * 5 + "|")
    for file in sorted(FLOORS.glob("*.yaml")):
        cells = [outcomes(file, "kernel_pibt", AS_PUBLISHED), *(outcomes(file, each, {}) for each in METHODS)]
        print(f"| {file.stem} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
