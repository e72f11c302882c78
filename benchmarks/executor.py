"""What the executor costs: `python -m benchmarks.executor [CHECKOUT]`.

First, a step with everything of a site on, beside the same floor with nothing on. Then, given another
checkout, plain runs beside that one's. Each time is the least of several runs, taken in turn.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import palace_gym

ROUNDS = 5
METHODS = ("kernel_whca", "kernel_pibt", "ripple_effect")
PLAIN_RUNS = {"lab": 1_000, "warehouse": 500, "palace-large": 100}

# It answers each line of stdin with one run, so that the two checkouts can take turns.
RUNNER = """
import json, sys, palace_gym
for line in sys.stdin:
    scenario, method, steps = json.loads(line)
    metrics = palace_gym.run(scenario, method, steps=steps).metrics
    print(json.dumps([metrics["cpu_seconds"], metrics["decision_hash"]]), flush=True)
"""


def building(is_on: bool, side: int = 8, agents: int = 24) -> palace_gym.Scenario:
    """Two levels of junctions 6 m apart, with a bay off each junction of the first row."""
    nodes, edges = [], []
    lane = {"length": 6} if is_on else {"steps": 4}
    for level in "GU":
        for x in range(side):
            tags = ["station"] if x % 2 else ["charger"]
            nodes.append({"id": f"{level}bay{x}", "x": 6 * x, "y": -6, "tags": tags})
            edges.append({"from": f"{level}{x},0", "to": f"{level}bay{x}", **lane})
            for y in range(side):
                tags = ["station"] if (x + y) % 3 == 0 else []
                nodes.append({"id": f"{level}{x},{y}", "x": 6 * x, "y": 6 * y, "capacity": 2, "tags": tags})
                ends = [(x + 1, y)] * (x + 1 < side) + [(x, y + 1)] * (y + 1 < side)
                edges += [{"from": f"{level}{x},{y}", "to": f"{level}{a},{b}", **lane} for a, b in ends]
    shafts = [[f"{level}{x},{side - 1}" for level in "GU"] for x in range(0, side, 2)]
    keys = {"steps": 1_500, "step_seconds": 2, "agents": {"count": agents}}
    jobs = {"kind": "deliver", "at": "station", "to": "station"}
    if not is_on:
        edges += [{"from": lower, "to": upper} for lower, upper in shafts]
        return palace_gym.Scenario(palace={"nodes": nodes, "edges": edges}, jobs=jobs, **keys)
    lifts = [{"id": stops[0], "stops": stops, "ride": 5} for stops in shafts]
    blocks = [{"id": level, "places": [f"{level}3,3", f"{level}3,4"]} for level in "GU"]
    return palace_gym.Scenario(
        palace={"nodes": nodes, "edges": edges, "lifts": lifts, "blocks": blocks},
        jobs=jobs | {"pickup_dwell": "10s", "dropoff_dwell": "20s"},
        motion={"speed": 0.7, "spacing": 1.5, "turning": True},
        battery={"range": 500, "charge": 100},
        **keys,
    )


def everything_on() -> None:
    scenarios = [building(False), building(True)]
    print("| Method | A step with everything on, over one with nothing |\n|---|--:|")
    for method in METHODS:
        times = [
            [palace_gym.run(each, method).metrics["cpu_seconds"] for each in scenarios] for _ in range(3)
        ]
        plain, site = map(min, zip(*times, strict=True))
        print(f"| `{method}` | {site / plain:.2f} |")


def beside(checkout: Path) -> None:
    runners = [
        subprocess.Popen(
            [sys.executable, "-c", RUNNER],
            env=os.environ | {"PYTHONPATH": str(root / "src")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for root in (checkout, Path(__file__).parents[1])
    ]

    def ask(runner, *run):
        print(json.dumps(run), file=runner.stdin, flush=True)
        return json.loads(runner.stdout.readline())

    print("| Scenario | Method | CPU over that checkout's | The same decisions |\n|---|---|--:|---|")
    for scenario, steps in PLAIN_RUNS.items():
        for method in METHODS:
            rounds = [[ask(runner, scenario, method, steps) for runner in runners] for _ in range(ROUNDS)]
            (before, old_hash), (now, new_hash) = map(min, zip(*rounds, strict=True))
            is_same = "yes" if old_hash == new_hash else "no"
            print(f"| {scenario} | `{method}` | {now / before:.2f} | {is_same} |")
    for runner in runners:
        runner.communicate()


if __name__ == "__main__":
    everything_on()
    if len(sys.argv) > 1:
        beside(Path(sys.argv[1]))
