"""Imported sites: whether the public samples run, how import scales, and what binds a fleet on the clinic.

python -m benchmarks.sites runs|scaling|sizing [FOLDER OF FLOORS]
"""

import copy
import csv
import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import yaml

import palace_gym
from palace_gym.scenario.importers.sites.reading import Choices, read_site
from palace_gym.scenario.importers.sites.writing.scenario_text import ScenarioText
from palace_gym.scenario.survey import guaranteed_fleet

FLOORS = Path(__file__).resolve().parents[2] / "shared" / "data" / "floors"
MOST_AGENTS = 10
BUSYNESS_BY_HOUR = [2, 1, 1, 1, 2, 4, 7, 9, 10, 9, 8, 7, 6, 6, 6, 6, 5, 5, 4, 4, 3, 3, 2, 2]
BUSYNESS_BY_DAY = [10, 10, 10, 10, 9, 6, 5]
MINUTES_ALLOWED = {"STAT": 20, "URGENT": 45, "ROUTINE": 120}


def palace(*arguments: object) -> str:
    command = [sys.executable, "-m", "palace_gym", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def imported(out: Path, file: Path, graph: int | None = None, fleet: Path | None = None) -> Path:
    out.write_text(
        ScenarioText(read_site(file, Choices(graph=graph), fleet), file.name, None, None, None).text()
    )
    return out


def runs(floors: Path, scratch: Path) -> None:
    """Each sample for 6,000 steps, with as many agents as are guaranteed."""
    files = [
        path for path in sorted(floors.glob("*/*")) if path.suffix in (".yaml", ".json", ".xml", ".geojson")
    ]
    samples = {
        path.name: (path,) for path in files if "config" not in path.name and "clinic" not in path.name
    }
    for graph, robot in enumerate(("deliveryRobot", "tinyRobot")):
        config = floors / f"rmf/clinic_{robot}_config.yaml"
        samples[f"clinic, {robot}"] = (floors / "rmf/clinic.building.yaml", graph, config)
    samples |= {path.name: (path,) for path in sorted(floors.parents[1].glob("cases/input/*.graphml"))}
    print("| Sample | Agents | Method | Jobs | Longest stall | Stalled |\n|---|--:|---|--:|--:|---|")
    for name, arguments in samples.items():
        scenario = imported(scratch / "site.yaml", *arguments)
        guaranteed = guaranteed_fleet(palace_gym.load_scenario(scenario)).agents
        agents = max(1, min(MOST_AGENTS, guaranteed))
        for method in ("kernel_pibt", "kernel_whca"):
            metrics = palace_gym.run(scenario, method, agents=agents, steps=6000).metrics
            figures = (metrics[key] for key in ("jobs_completed", "longest_stall", "stalled"))
            print(
                "|",
                " | ".join(map(str, (name, f"{agents} of {guaranteed}", method, *figures))),
                "|",
                flush=True,
            )


def scaling(floors: Path, scratch: Path) -> None:
    """The CPU time to read a building, write its scenario and load that, over the clinic's."""
    clinic = yaml.safe_load((floors / "rmf/clinic.building.yaml").read_text())
    buildings = {
        "clinic": clinic,
        "ten side by side": _widened(clinic, 10),
        "ten stacked": _stacked(clinic, 10),
    }
    seconds = {}
    for name, building in buildings.items():
        (scratch / "building.yaml").write_text(yaml.safe_dump(building, default_flow_style=None))
        times = []
        for _ in range(4):
            start = time.process_time()
            scenario = palace_gym.load_scenario(imported(scratch / "site.yaml", scratch / "building.yaml"))
            times.append(time.process_time() - start)
        seconds[name] = min(times)
        ratio = seconds[name] / seconds["clinic"]
        print(f"{name}: {len(scenario.palace):,} nodes, {seconds[name]:.2f} s, {ratio:.1f} times")


def _widened(building: dict, copies: int) -> dict:
    wide = copy.deepcopy(building)
    for name, level in building["levels"].items():
        for number in range(1, copies):
            twin = copy.deepcopy(level)
            for vertex in twin["vertices"]:
                vertex[0] += 4000 * number
            for edge in (*twin["lanes"], *twin["doors"], *twin["walls"]):
                edge[:2] = [end + number * len(level["vertices"]) for end in edge[:2]]
            for key in ("vertices", "lanes", "doors", "walls", "models", "floors"):
                wide["levels"][name][key] += twin[key]
    wide["lifts"] = {
        f"{name} {number}": copy.deepcopy(lift) | {"x": lift["x"] + 4000 * number}
        for name, lift in building["lifts"].items()
        for number in range(copies)
    }
    return wide


def _stacked(building: dict, copies: int) -> dict:
    tall = copy.deepcopy(building)
    pair = list(building["levels"].values())
    tall["levels"] = {
        f"L{n + 1}": copy.deepcopy(pair[n % 2]) | {"elevation": 10 * n} for n in range(2 * copies)
    }
    for lift in tall["lifts"].values():
        lift["highest_floor"] = f"L{2 * copies}"
    return tall


def write_week(path: Path, places: list[str], count: int) -> None:
    """Deliveries between any two of the places, busiest on weekday mornings. A fifth are STAT."""
    rng = np.random.default_rng(0)
    weights = np.outer(BUSYNESS_BY_DAY, BUSYNESS_BY_HOUR).ravel()
    hours = np.sort(rng.choice(len(weights), count, p=weights / weights.sum()) + rng.random(count))
    with path.open("w", newline="") as file:
        log = csv.writer(file)
        log.writerow(["released", "at", "to", "priority", "deadline"])
        for hour in hours:
            priority = rng.choice(list(MINUTES_ALLOWED), p=[0.2, 0.3, 0.5])
            released = datetime(2026, 3, 2) + timedelta(seconds=int(hour * 3600))
            deadline = released + timedelta(minutes=MINUTES_ALLOWED[priority])
            log.writerow([released, *rng.choice(places, 2, replace=False), priority, deadline])


def sizing(floors: Path, scratch: Path, jobs: int = 2500) -> None:
    """The clinic with its delivery robots and a generated week: as it is, and with two things made worse."""
    building = floors / "rmf/clinic.building.yaml"
    config = floors / "rmf/clinic_deliveryRobot_config.yaml"
    site = read_site(building, fleet=config)
    write_week(scratch / "week.csv", ScenarioText(site, "", None, None, None).work.pickups, jobs)
    scenario = scratch / "clinic.yaml"
    flags = ["--fleet", config, "--jobs", scratch / "week.csv", "--step-seconds", 5]
    palace("import", building, *flags, "--out", scenario)
    changes = {
        "as imported": ["--seeds", 3],
        "a ride of 3 minutes": ["--seeds", 1, "--set", "palace.lifts.ride=3min"],
        "one charger": ["--seeds", 1, "--set", f"battery.chargers={site.tagged('charger')[0]}"],
    }
    for number, (name, flags) in enumerate(changes.items()):
        before = sum(os.times()[2:4])
        study = ["--methods", "kernel_pibt", "--agents", "4,6", "--resample", "--workers", 2]
        printed = palace("bench", "--scenarios", scenario, *study, *flags, "--out", scratch / str(number))
        print(f"## {name}: {sum(os.times()[2:4]) - before:.0f} s of CPU\n{printed}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        part = {"runs": runs, "scaling": scaling, "sizing": sizing}[sys.argv[1]]
        part(Path(sys.argv[2]) if sys.argv[2:] else FLOORS, Path(folder))
