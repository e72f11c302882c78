"""How a step's cost grows with the fleet: `python -m benchmarks.large_fleets DATA [METHOD...]`.

Agents start at random on the League's large warehouse, and take the goals of its problem I-10. Each run has a
process of its own, for its peak memory. With `--turning`, a quarter turn takes a step, as in the League.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

FLEETS = (10_000, 20_000)

_RUN = """
import json, resource, sys, palace_gym
file, method, steps, overrides = json.loads(sys.argv[1])
metrics = palace_gym.run(file, method, steps=steps, overrides=overrides).metrics
print(json.dumps(metrics | {"peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20}))
"""


def write_problem(domain: Path, folder: Path, agents: int) -> Path:
    problem = json.loads((domain / "MR23-I-10.json").read_text())
    problem |= {key: str((domain / problem[key]).resolve()) for key in ("mapFile", "taskFile")}
    cells = "".join(Path(problem["mapFile"]).read_text().splitlines()[4:])
    starts = random.Random(0).sample([i for i, cell in enumerate(cells) if cell not in "@T"], agents)
    (folder / "starts").write_text("\n".join(map(str, [agents, *starts])))
    (folder / "problem.json").write_text(json.dumps(problem | {"agentFile": "starts", "teamSize": agents}))
    return folder / "problem.json"


def measure(data: Path, method: str, agents: int, steps: int, is_turning: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        file = write_problem(data / "league-2023/warehouse.domain", Path(folder), agents)
        run = json.dumps([str(file), method, steps, {"motion.turning": is_turning}])
        return json.loads(subprocess.check_output([sys.executable, "-c", _RUN, run]))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "methods", nargs="*", default=["kernel_pibt", "kernel_whca", "kernel_trails", "kernel_lookahead"]
    )
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--turning", action="store_true")
    given = parser.parse_args()
    print(
        "| Method | Agents | Jobs done | CPU a step, ms | Over the smaller fleet's | Peak GB |\n"
        + "|---" * 6
        + "|"
    )
    for method in given.methods:
        times = []
        for agents in FLEETS:
            metrics = measure(given.data, method, agents, given.steps, given.turning)
            times.append(1_000 * metrics["cpu_seconds"] / metrics["steps"])
            figures = f"{times[-1]:.0f} | {times[-1] / times[0]:.2f} | {metrics['peak_gb']:.1f}"
            print(f"| {method} | {agents:,} | {metrics['jobs_completed']:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
