"""Lifelong throughput of `kernel_trails` and `kernel_pibt`: `python -m benchmarks.lifelong DATA`.

Every figure is the mean of three seeds. Each `kernel_trails` run is also recorded, apart from the timed one,
and passed to the referee. Then come sparse floors, and 10,000 agents.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import palace_gym
from palace_gym.referee import verify

SEEDS = range(3)
KIVA = {"agents.start": "E", "jobs.at": "S"}
CROWDS = (  # the file, the run, and the best peer's figure
    ("league/sortation_small_0_600.json", {"steps": 450}, "11.3, Guided PIBT (measured)"),
    ("league/room-64-64-8_0_1000.json", {"steps": 640}, "3.28, Guided PIBT (measured)"),
    ("warehouses/kiva.map", {"agents": 100, "steps": 5_000, "overrides": KIVA}, "3.56, RHCR (published)"),
    ("warehouses/kiva.map", {"agents": 140, "steps": 5_000, "overrides": KIVA}, "4.55, RHCR (published)"),
    ("movingai/warehouse-10-20-10-2-1.map", {"agents": 1_000}, "5.3, PIBT (measured)"),
    ("movingai/random-32-32-20.map", {"agents": 400}, "5.5, PIBT (measured)"),
)
SPARSE = (
    ("movingai/room-64-64-8.map", 20),
    ("movingai/random-32-32-20.map", 10),
    ("warehouses/kiva.map", 20),
)

_IN_OWN_PROCESS = """
import json, resource, sys, palace_gym
metrics = palace_gym.run(sys.argv[1], "kernel_pibt", agents=int(sys.argv[2]), steps=1000).metrics
print(json.dumps(metrics | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
"""


def compare(file: Path, **keys: Any) -> tuple[float, float, float]:
    """The throughput of each method, and the ratio of their CPU times."""
    pairs = [
        [palace_gym.run(file, method, seed, **keys).metrics for method in ("kernel_pibt", "kernel_trails")]
        for seed in SEEDS
    ]
    (plain, plain_cpu), (trails, trails_cpu) = (
        [mean(metrics[key] for metrics in side) for key in ("throughput", "cpu_seconds")]
        for side in zip(*pairs, strict=True)
    )
    return plain, trails, trails_cpu / plain_cpu


def passes_referee(file: Path, seed: int, **keys: Any) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        palace_gym.run(file, "kernel_trails", seed, out=folder, **keys)
        return verify(folder).ok


def main(data: Path) -> None:
    print(
        "| Case | Best peer | kernel_pibt | kernel_trails | Its CPU over PIBT's | Referee |\n"
        + "|---" * 6
        + "|"
    )
    for name, keys, peer in CROWDS:
        plain, trails, cost = compare(data / name, **keys)
        verdict = "passed" if all(passes_referee(data / name, seed, **keys) for seed in SEEDS) else "FAILED"
        case = f"{Path(name).stem}, {keys['agents']:,} agents" if "agents" in keys else Path(name).stem
        print(f"| {case} | {peer} | {plain:.2f} | {trails:.2f} | {cost:.1f} | {verdict} |", flush=True)
    print("\n| Sparse floor | kernel_pibt | kernel_trails | Difference |\n" + "|---" * 4 + "|")
    for name, agents in SPARSE:
        plain, trails, _ = compare(data / name, agents=agents)
        case = f"{Path(name).stem}, {agents} agents"
        print(f"| {case} | {plain:.3f} | {trails:.3f} | {trails / plain - 1:+.1%} |", flush=True)
    print(
        "\n| kernel_pibt on warehouse-20-40-10-2-2 | Throughput | CPU seconds | Peak MB |\n"
        + "|---" * 4
        + "|"
    )
    for agents in (1_000, 10_000):
        command = [
            sys.executable,
            "-c",
            _IN_OWN_PROCESS,
            data / "movingai/warehouse-20-40-10-2-2.map",
            str(agents),
        ]
        row = "| {agents:,} agents | {throughput:.1f} | {cpu_seconds:.1f} | {peak_mb:,.0f} |"
        print(row.format(**json.loads(subprocess.check_output(command))), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
