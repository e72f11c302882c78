"""Rounds drawn from a seed: a floor, a method and a mix of faults. Check safety, heal, demand progress."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.conformance.liveness import WaitWatch, demand_work_at_the_end
from palace_gym.conformance.soak_draws import HEALED, draw_trial
from palace_gym.conformance.subject import LASTING_FAULTS
from palace_gym.conformance.trials import BreachError
from palace_gym.files.commands import command_line
from palace_gym.methods.registry import card_of, plugin_of

_LONGEST_WAIT = 500  # steps after healing in which an agent comes no nearer its target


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
    # A crashed agent may block the only way to a place for good, and then no method can go on.
    heals = not set(faults) & set(LASTING_FAULTS)
    watches_each = heals and "deadlock_free" in card_of(method).guarantees
    try:
        result = trial.run_refereed(WaitWatch(trial, _LONGEST_WAIT, HEALED) if watches_each else None)
        agent_steps = result.metrics["agents"] * result.metrics["steps"]
        completed = result.metrics["jobs_completed"]
        if heals:
            demand_work_at_the_end(trial, result)
    except BreachError as breach:
        problem = str(breach)
    flags = {"seed": seed, "rounds": 1, "methods": method, "plugin": plugin_of(method)}
    command = command_line(["soak"], flags)
    return Round(seed, method, floor, faults, agent_steps, completed, problem, command, trial.command)
