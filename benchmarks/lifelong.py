"""Lifelong throughput of the routers, side by side: `python -m benchmarks.lifelong DATA [PART...]`.

The parts are crowds, league, warehouse, maps, effort, waits, sparse and large; by default all. Every run is
recorded, and the benchmark stops unless the referee passes it. A figure is the mean of three seeds, but for
the longest wait, which is the worst of them. Fleets of 2,000 or more have one seed.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import palace_gym
from palace_gym.referee import verify

SEEDS = range(3)
KIVA = {"agents.start": "E", "jobs.at": "S"}
TURNING = {"motion.turning": True}

Rows = Iterator[list[str]]  # of a table, the header first


class Case(NamedTuple):
    name: str
    file: str
    steps: int
    agents: int | None = None
    overrides: dict[str, Any] = {}
    best: str = ""  # a peer's figure


class Figures(NamedTuple):
    throughput: float
    jobs: float
    cpu_seconds: float
    longest_wait: int


SORTATION = Case("sortation, 600", "league/sortation_small_0_600.json", 450, best="15.6")
ROOM = Case("room-64-64-8, 1,000", "league/room-64-64-8_0_1000.json", 640, best="3.69")
RANDOM = Case("random-32-32-20, 400", "movingai/random-32-32-20.map", 1_000, 400, best="10.17")
CROWDS = (
    Case("kiva, 100", "warehouses/kiva.map", 5_000, 100, KIVA, "3.56"),
    Case("kiva, 140", "warehouses/kiva.map", 5_000, 140, KIVA, "4.55"),
    Case("warehouse-10-20-10-2-1, 1,000", "movingai/warehouse-10-20-10-2-1.map", 1_000, 1_000, best="10.85"),
    SORTATION,
    RANDOM,
    ROOM,
)
LEAGUE = {
    name: Case(name, f"league-2023/random.domain/MR23-{name}.json", steps, None, TURNING, best)
    for name, steps, best in (
        ("I-04", 500, "1,741"),
        ("I-03", 500, "3,042"),
        ("I-05", 1_000, "7,432"),
        ("I-07", 1_000, "5,914"),
        ("I-08", 2_000, "6,059"),
    )
} | {
    name: Case(name, f"league-2024/random.domain/{name}.json", steps, best=best)
    for name, steps, best in (
        ("RANDOM-01", 600, "696"),
        ("RANDOM-02", 600, "1,260"),
        ("RANDOM-03", 800, "2,368"),
    )
}
SPARSE = (
    Case("room-64-64-8, 20", "movingai/room-64-64-8.map", 1_000, 20),
    Case("random-32-32-20, 10", "movingai/random-32-32-20.map", 1_000, 10),
    Case("kiva, 20", "warehouses/kiva.map", 1_000, 20),
)
MAP_STEPS = 300
LARGE_FLEET = 2_000  # from here on a case has one seed

_IN_OWN_PROCESS = """
import json, resource, sys, palace_gym
metrics = palace_gym.run(sys.argv[1], "kernel_pibt", agents=int(sys.argv[2]), steps=1000).metrics
print(json.dumps(metrics | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
"""


def measure(data: Path, case: Case, method: str = "kernel_lookahead", **parameters: Any) -> Figures:
    overrides = case.overrides | {f"method.{key}": value for key, value in parameters.items()}
    scenario = palace_gym.load_scenario(
        data / case.file, agents=case.agents, steps=case.steps, overrides=overrides
    )
    runs = []
    for seed in SEEDS if scenario.agents < LARGE_FLEET else SEEDS[:1]:
        with tempfile.TemporaryDirectory() as folder:
            runs.append(palace_gym.run(scenario, method, seed, out=folder).metrics)
            if not verify(folder).ok:
                sys.exit(f"The referee failed {method} on {case.name}, seed {seed}.")
    means = (mean(run[key] for run in runs) for key in ("throughput", "jobs_completed", "cpu_seconds"))
    return Figures(*means, max(run["longest_agent_wait"] for run in runs))


def _cells(figures: Figures) -> list[str]:
    return [f"{figures.throughput:.2f}", f"{figures.longest_wait:,}", f"{figures.cpu_seconds:.1f}"]


def _header(*methods: str) -> list[str]:
    return [cell for method in methods for cell in (method, "Wait", "CPU s")]


def crowds(data: Path) -> Rows:
    methods = ("kernel_pibt", "kernel_trails", "kernel_lookahead")
    yield ["Case", "Best peer", *_header(*methods)]
    for case in CROWDS:
        yield [
            case.name,
            case.best,
            *(cell for each in methods for cell in _cells(measure(data, case, each))),
        ]


def league(data: Path) -> Rows:
    yield ["Problem", "Best known", "Jobs", "Wait", "CPU ms a step"]
    for case in LEAGUE.values():
        figures = measure(data, case)
        step_ms = 1_000 * figures.cpu_seconds / case.steps
        yield [case.name, case.best, f"{figures.jobs:,.0f}", f"{figures.longest_wait:,}", f"{step_ms:.0f}"]


def warehouse(data: Path) -> Rows:
    """The League's I-10, whose whole run has 5,000 steps."""
    yield ["Problem", "Steps", "Jobs", "Wait", "CPU ms a step"]
    for steps in (300, 5_000):
        figures = measure(
            data, Case("I-10", "league-2023/warehouse.domain/MR23-I-10.json", steps, None, TURNING)
        )
        step_ms = 1_000 * figures.cpu_seconds / steps
        yield ["I-10", f"{steps:,}", f"{figures.jobs:,.0f}", f"{figures.longest_wait:,}", f"{step_ms:.0f}"]


def maps(data: Path) -> Rows:
    """Each MovingAI map, with a tenth of its cells taken."""
    methods = ("kernel_trails", "kernel_lookahead")
    yield ["Map", *_header(*methods)]
    for file in sorted((data / "movingai").glob("*.map"), key=lambda file: file.stat().st_size):
        agents = len(palace_gym.load_scenario(file, agents=1).palace.floor.capacity) // 10
        case = Case(f"{file.stem}, {agents:,}", f"movingai/{file.name}", MAP_STEPS, agents)
        yield [case.name, *(cell for each in methods for cell in _cells(measure(data, case, each)))]


def effort(data: Path) -> Rows:
    efforts = (0.01, 0.1, 1, 3)
    yield ["Case", "kernel_trails", *(f"Effort {each}" for each in efforts)]
    for case in (RANDOM, LEAGUE["I-04"]):
        row = [measure(data, case, "kernel_trails"), *(measure(data, case, effort=each) for each in efforts)]
        yield [case.name, *(f"{each.throughput:.2f} in {each.cpu_seconds:.1f} s" for each in row)]


def waits(data: Path) -> Rows:
    yield ["Case", "max_wait", *_header("Goals a step")]
    for case, most in ((RANDOM, 50), (LEAGUE["I-07"], 200)):
        yield [case.name, str(most), *_cells(measure(data, case, max_wait=most))]


def sparse(data: Path) -> Rows:
    methods = ("kernel_pibt", "kernel_trails", "kernel_lookahead")
    yield ["Case", *methods]
    for case in SPARSE:
        yield [case.name, *(f"{measure(data, case, each).throughput:.3f}" for each in methods)]


def large(data: Path) -> Rows:
    """One seed, unrecorded, in a process of its own so that the peak of memory is the run's."""
    yield ["kernel_pibt on warehouse-20-40-10-2-2", "Throughput", "CPU seconds", "Peak MB"]
    for agents in (1_000, 10_000):
        file = data / "movingai/warehouse-20-40-10-2-2.map"
        run = json.loads(subprocess.check_output([sys.executable, "-c", _IN_OWN_PROCESS, file, str(agents)]))
        yield [
            f"{agents:,}",
            f"{run['throughput']:.1f}",
            f"{run['cpu_seconds']:.1f}",
            f"{run['peak_mb']:,.0f}",
        ]


PARTS = {part.__name__: part for part in (crowds, league, warehouse, maps, effort, waits, sparse, large)}


def main(data: Path, names: list[str]) -> None:
    for part in [PARTS[name] for name in names or PARTS]:
        for number, row in enumerate(part(data)):
            print(f"| {' | '.join(row)} |", flush=True)
            if number == 0:
                print("|---" * len(row) + "|")
        print()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
