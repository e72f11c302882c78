"""What traffic control costs where it is not needed: `python -m benchmarks.open_grids DATA [METHOD]`.

A run with it and one without take their steps by turns, so that a drifting clock slows both alike.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym import load_scenario
from palace_gym.simulation.simulation import Simulation

KIVA = {"agents.start": "E", "jobs.at": "S"}
GRIDS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("league/sortation_small_0_600.json", {"steps": 450}),
    ("league/room-64-64-8_0_1000.json", {"steps": 640}),
    ("warehouses/kiva.map", {"agents.count": 100, "steps": 5_000, **KIVA}),
    ("warehouses/kiva.map", {"agents.count": 140, "steps": 5_000, **KIVA}),
    ("movingai/warehouse-10-20-10-2-1.map", {"agents.count": 1_000}),
    ("movingai/random-32-32-20.map", {"agents.count": 400}),
)
SEEDS = range(3)
_STEPS_A_TURN = 25


def side_by_side(file: Path, settings: dict[str, Any], method: str, seed: int) -> np.ndarray:
    """[with or without, jobs or CPU seconds]."""
    scenarios = [load_scenario(file, overrides=settings | {"method.traffic": on}) for on in (True, False)]
    runs = [Simulation(scenario, method, seed) for scenario in scenarios]
    totals = np.zeros((2, 2))
    while not runs[0].is_over:
        for total, run in zip(totals, runs, strict=True):
            start = time.process_time()
            for _ in range(min(_STEPS_A_TURN, run.scenario.steps - run.engine.state.step)):
                run.step()
            total[1] += time.process_time() - start
    totals[:, 0] = [run.engine.state.clock["completed"][0] for run in runs]
    return totals


def main(data: Path, method: str = "kernel_pibt") -> None:
    print("| Grid | Agents | Throughput, with over without | CPU, with over without |\n" + "|---" * 4 + "|")
    for name, settings in GRIDS:
        side_by_side(data / name, settings | {"steps": 100}, method, 0)  # compiling is not timed
        with_it, without = sum(
            (side_by_side(data / name, settings, method, seed) for seed in SEEDS), np.zeros((2, 2))
        )
        jobs, cpu = with_it / without
        agents = load_scenario(data / name, overrides=settings).agents
        print(f"| {Path(name).stem} | {agents:,} | {jobs:.3f} | {cpu:.2f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
