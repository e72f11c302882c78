"""Rounds drawn from a seed: a floor, a method and a mix of faults. Check safety, heal, demand progress."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.conformance.liveness import demand_work_at_the_end
from palace_gym.conformance.subject import LASTING_FAULTS, possible_faults
from palace_gym.conformance.trials import BreachError, Trial
from palace_gym.files.commands import command_line
from palace_gym.files.shipped import shipped
from palace_gym.methods.registry import plugin_of

_STEPS, _HEALED = 600, 300  # every fault is over by `_HEALED`
_MOST_FAULTS = 4
_GENERATED_SHARE = 0.6


@dataclass(frozen=True)
class Round:
    seed: int
    method: str
    floor: str
    faults: list[str]
    agent_steps: int  # that the referee passed
    jobs_completed: int
    problem: str | None
    command: str  # that plays this round again
    run_command: str  # that repeats its run


def play_round(seed: int, methods: Sequence[str]) -> Round:
    """The floor and the faults depend on the seed alone, whichever methods there are to draw from."""
    key = keys_of(seed).layout
    method = methods[int(np.random.default_rng([key, 1]).integers(len(methods)))]
    trial, floor = draw_trial(np.random.default_rng([key, 0]), method, seed)
    faults = [fault["id"] for fault in trial.settings["faults"]]
    agent_steps, completed, problem = 0, 0, None
    try:
        result = trial.run_refereed()
        agent_steps = result.metrics["agents"] * result.metrics["steps"]
        completed = result.metrics["jobs_completed"]
        # A crashed agent may block the only way to a place for good, and then no method can go on.
        if not set(faults) & set(LASTING_FAULTS):
            demand_work_at_the_end(trial, result)
    except BreachError as breach:
        problem = str(breach)
    flags = {"seed": seed, "rounds": 1, "methods": method, "plugin": plugin_of(method)}
    command = command_line(["soak"], flags)
    return Round(seed, method, floor, faults, agent_steps, completed, problem, command, trial.command)


def draw_trial(rng: np.random.Generator, method: str, seed: int) -> tuple[Trial, str]:
    """A trial, and its floor's short name."""
    if rng.random() < _GENERATED_SHARE:
        name, trial = "generated", Trial("palace-small", method, seed, _draw_palace(rng))
    else:
        floors = {"lab": "lab", "warehouse": "warehouse", **shipped("scenarios/conformance")}
        name = list(floors)[rng.integers(len(floors))]
        trial = Trial(str(floors[name]), method, seed)
    mode = "recover" if rng.random() < 0.25 else "hold"
    names = rng.permutation(possible_faults(trial))[: rng.integers(1, _MOST_FAULTS + 1)].tolist()
    faults = []
    for fault in names:
        start, end = sorted(rng.choice(_HEALED + 1, 2, replace=False).tolist())
        faults.append({"id": fault, "intensity": int(rng.integers(1, 11)) / 10, "start": start, "end": end})
    return trial.changed({"steps": _STEPS, "shield.mode": mode, "faults": faults}), name


def _draw_palace(rng: np.random.Generator) -> dict[str, Any]:
    wings, rows, columns, closets, tunnels = rng.integers([1, 2, 2, 1, 1], [7, 5, 5, 3, 3]).tolist()
    layout = {"wings": wings, "rows": rows, "columns": columns, "closets": closets, "tunnels": tunnels}
    # Rooms hold two or more and closets one, so this fills at most a quarter of the floor.
    most = wings * rows * columns * (2 + closets) // 4
    agents = int(rng.integers(max(2, most // 3), most + 1))
    load = agents * rng.uniform(0.02, 0.08)
    return {
        "palace.generate": layout | {"seed": int(rng.integers(1_000))},
        "agents.count": agents,
        **{f"jobs.{stream}.rate": round(load * share, 3) for stream, share in enumerate((0.7, 0.15, 0.15))},
    }
