"""What traffic control costs where it is not needed: `python -m benchmarks.open_grids DATA [METHOD]`.

A run with it and one without take their steps by turns, so that a drifting clock slows both alike.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.lifelong import CROWDS, SEEDS
from palace_gym import load_scenario
from palace_gym.simulation.simulation import Simulation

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
    print("| Grid, agents | Throughput, with over without | CPU, with over without |\n" + "|---" * 3 + "|")
    for case in CROWDS:
        file, settings = data / case.file, case.overrides | {"steps": case.steps}
        if case.agents:
            settings["agents.count"] = case.agents
        side_by_side(file, settings | {"steps": 100}, method, 0)  # compiling is not timed
        with_it, without = np.sum([side_by_side(file, settings, method, seed) for seed in SEEDS], axis=0)
        jobs, cpu = with_it / without
        print(f"| {case.name} | {jobs:.3f} | {cpu:.2f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
