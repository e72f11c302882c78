"""Rounds drawn from a seed: a floor, a method and a mix of faults. Check safety, heal, demand progress."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.conformance.liveness import WaitWatch, demand_work_at_the_end
from palace_gym.conformance.soak_draws import HEALED, draw_trial
from palace_gym.conformance.trials import BreachError
from palace_gym.faults.catalogue import short_name
from palace_gym.files.commands import command_line
from palace_gym.methods.registry import card_of, plugin_of

_LONGEST_WAIT = 500  # steps after healing in which an agent comes no nearer its target


@dataclass(frozen=True)
class Round:
    seed: int
    method: str
    family: str
    floor: str
    faults: list[str]
    idle_faults: list[str]  # that struck nothing
    watches_each: bool  # progress was demanded of each agent
    agent_steps: int  # that the referee passed
    jobs_completed: int
    problem: str | None
    command: str  # that plays this round again
    run_command: str  # that repeats its run


def play_round(seed: int, methods: Sequence[str]) -> Round:
    """The round depends on the seed and its method alone, whichever others there were to draw from."""
    key = keys_of(seed).layout
    method = methods[int(np.random.default_rng([key, 1]).integers(len(methods)))]
    draw = draw_trial(np.random.default_rng([key, 0]), method, seed)
    trial = draw.trial
    watches_each = draw.heals and "deadlock_free" in card_of(method).guarantees
    metrics: dict[str, Any] = {"agents": 0, "steps": 0, "jobs_completed": 0, "faults_struck": {}}
    problem = None
    try:
        result = trial.run_refereed(WaitWatch(trial, _LONGEST_WAIT, HEALED) if watches_each else None)
        metrics = result.metrics
        if draw.heals and draw.can_share_work:
            demand_work_at_the_end(trial, result)
    except BreachError as breach:
        problem = str(breach)
    flags = {"seed": seed, "rounds": 1, "methods": method, "plugin": plugin_of(method)}
    return Round(
        seed=seed,
        method=method,
        family=draw.family,
        floor=draw.floor,
        faults=draw.faults,
        idle_faults=[short_name(id) for id, count in metrics["faults_struck"].items() if not count],
        watches_each=watches_each,
        agent_steps=metrics["agents"] * metrics["steps"],
        jobs_completed=metrics["jobs_completed"],
        problem=problem,
        command=command_line(["soak"], flags),
        run_command=trial.command,
    )


def coverage(rounds: Sequence[Round]) -> dict[str, dict[str, dict[str, int]]]:
    """The rounds and agent-steps of each family, method and check, and of each fault where it struck."""
    groups: dict[str, Callable[[Round], Iterable[str]]] = {
        "families": lambda played: [played.family],
        "methods": lambda played: [played.method],
        "faults": lambda played: set(played.faults) - set(played.idle_faults),
        "checks": lambda played: ["safety", "each agent"] if played.watches_each else ["safety"],
    }
    return {group: _tally(rounds, names_of) for group, names_of in groups.items()}


def _tally(rounds: Sequence[Round], names_of: Callable[[Round], Iterable[str]]) -> dict[str, dict[str, int]]:
    totals = defaultdict[str, Counter[str]](Counter)
    for played in rounds:
        for name in names_of(played):
            totals[name].update(rounds=1, agent_steps=played.agent_steps)
    return {name: dict(totals[name]) for name in sorted(totals)}
