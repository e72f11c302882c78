"""What a fleet memory is worth on `equipment`, on paired seeds. The defaults were chosen on seeds 0 to 3.

python -m benchmarks.fleet_memory
python -m benchmarks.fleet_memory --only meaning   needs MiniLM
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.ratios import paired_ratio
from palace_gym import load_scenario, run

LIARS = {"faults": [{"id": "FALSE-WITNESS", "intensity": 0.5}]}
LATE_LIARS = {"faults": [{"id": "FALSE-WITNESS", "intensity": 0.5, "start": 400}]}
LOSSES = {"faults": [{"id": "COMMS-DROP", "intensity": 0.9}]}
DOORS = {"faults": [{"id": "DOOR-CLOSE", "intensity": 0.5}]}
# Aisles between shelves, with no rooms and no dead ends. Items lie on the cells marked S.
AISLES = {
    "palace": {"grid": ["." * 25, *[".S@S" * 6 + ".", ".@@@" * 6 + ".", "." * 25] * 5]},
    "items.at": "S",
}
TENFOLD = {"agents.count": 160, "items.count": 30}


class Trials:
    def __init__(self, seeds: range) -> None:
        self.seeds = seeds
        self._runs: dict[str, list[dict[str, Any]]] = {}

    def values(self, overrides: dict[str, Any], key: str = "jobs_completed") -> np.ndarray:
        name = repr(sorted(overrides.items()))
        if name not in self._runs:
            keys = dict(overrides)
            method = keys.pop("method", "kernel_whca")
            scenario = load_scenario("equipment", overrides=keys)
            self._runs[name] = [run(scenario, method, seed).metrics for seed in self.seeds]
            assert not any(metrics["violations"] for metrics in self._runs[name])
        return np.array([metrics[key] for metrics in self._runs[name]], float)

    def compare(
        self, label: str, on: dict[str, Any], off: dict[str, Any], key: str = "jobs_completed"
    ) -> None:
        print_ratio(label, self.values(on, key), self.values(off, key))


def print_ratio(label: str, on: Sequence[float], off: Sequence[float]) -> None:
    print(f"| {label} | {np.mean(on):.4g} | {np.mean(off):.4g} | {paired_ratio(on, off)} |", flush=True)


def belief(name: str) -> dict[str, Any]:
    return {"memory.belief": name}


def beliefs(trials: Trials) -> None:
    for other in ("none", "private", "latest", "majority"):
        trials.compare(f"`witnesses`, or `{other}`", {}, belief(other))


def liars(trials: Trials) -> None:
    for other in ("latest", "majority"):
        trials.compare(f"with liars: `witnesses`, or `{other}`", LIARS, LIARS | belief(other))
    trials.compare("with liars, or without", LIARS, {})
    trials.compare("with liars from step 400, or without", LATE_LIARS, {})
    for name, arm in {"no fault": {}, "liars": LIARS, "late liars": LATE_LIARS}.items():
        honest = trials.values(arm, "honest_distrusted")
        caught = f"{trials.values(arm, 'liars_distrusted').mean():.2%}" if arm else "no"
        print(
            f"{name}: distrusts {caught} liars, {honest.mean():.2%} of the honest (most {honest.max():.2%})"
        )


def losses(trials: Trials) -> None:
    trials.compare("90% of messages lost: `witnesses`, or `private`", LOSSES, LOSSES | belief("private"))
    print(f"distrusts {trials.values(LOSSES, 'honest_distrusted').mean():.2%} of honest agents")


def methods(trials: Trials) -> None:
    for floor, keys in {"wings": {}, "aisles": AISLES}.items():
        for method in ("kernel_whca", "kernel_auction_whca", "ripple_effect"):
            arm = keys | ({} if method == "kernel_whca" else {"method": method})
            trials.compare(f"{floor}, `{method}`: `witnesses`, or `none`", arm, arm | belief("none"))


def meaning(trials: Trials) -> None:
    sweep, minilm = {"memory.search": "sweep"}, {"memory.embedder": "minilm"}
    alone, anywhere = belief("none"), {"items.usual": 0}
    trials.compare("no memory: MiniLM, or sweep", alone | minilm, alone | sweep)
    trials.compare("the same, with items anywhere", alone | anywhere | minilm, alone | anywhere | sweep)
    kinds = load_scenario("equipment").to_dict()["items"]["kinds"]
    others = kinds[len(kinds) // 2 :] + kinds[: len(kinds) // 2]
    misleading = {
        "items.kinds": [
            kind | {"usually": other["usually"]} for kind, other in zip(kinds, others, strict=True)
        ]
    }
    trials.compare("the same, with misleading rooms", alone | misleading | minilm, alone | misleading | sweep)
    trials.compare("no memory: `lexical`, or sweep", alone, alone | sweep)
    trials.compare("`witnesses`: MiniLM, or sweep", minilm, sweep)


def doors(trials: Trials) -> None:
    deliveries = {"items": None, "jobs": {"kind": "deliver"}}
    for work, keys in {"fetches": {}, "deliveries": deliveries}.items():
        arms = [DOORS | keys | belief(name) for name in ("witnesses", "private")]
        trials.compare(f"closed doors, {work}: misled moves, shared or `private`", *arms, "moves_misled")
    trials.compare("closed doors, deliveries: jobs, shared or `private`", *arms)


def store(trials: Trials) -> None:
    """The store is from a run on another seed, so its items lay elsewhere."""
    with tempfile.TemporaryDirectory() as folder:
        kept = {"memory.store": str(Path(folder) / "fleet.db")}
        run("equipment", seed=trials.seeds.stop, overrides=kept | {"memory.write_back": True})
        for name in ("witnesses", "private"):
            short = {"steps": 250} | belief(name)
            trials.compare(f"250 steps, `{name}`: from a store, or from nothing", short | kept, short)


def scale(trials: Trials) -> None:
    """The arms take turns, so that a busy machine slows them alike."""
    arms = {
        "": {},
        "on ten times the floor": TENFOLD | {"palace.generate.wings": 40},
        "on the same floor": TENFOLD,
    }
    scenarios = {name: load_scenario("equipment", overrides=keys) for name, keys in arms.items()}
    for scenario in scenarios.values():
        run(scenario, steps=20)  # loads the kernels
    runs = [{name: run(each, seed=seed).metrics for name, each in scenarios.items()} for seed in trials.seeds]
    for name in list(arms)[1:]:
        for key in ("cpu_seconds", "jobs_completed"):
            print_ratio(
                f"tenfold {name}: `{key}`", *([each[arm][key] for each in runs] for arm in (name, ""))
            )


PARTS = {part.__name__: part for part in (beliefs, liars, losses, methods, meaning, doors, store, scale)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    options = parser.parse_args()
    trials = Trials(range(options.first_seed, options.first_seed + options.seeds))
    print("| Comparison | With | Without | Ratio |\n|---|---|---|---|")
    for name in options.only:
        PARTS[name](trials)


if __name__ == "__main__":
    main()
