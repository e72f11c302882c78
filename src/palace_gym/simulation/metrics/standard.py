"""What a run achieved. What is undefined is None, never 0, and no figure rewards idling."""

from typing import Any

import numpy as np

from palace_gym.compiled import Ints, Table
from palace_gym.faults.physical import physical_strikes
from palace_gym.record import codes
from palace_gym.record.codes import INVARIANTS, PRIORITIES
from palace_gym.scenario.resampling import has_arrivals
from palace_gym.search.distances import find_row
from palace_gym.simulation.engine import Engine
from palace_gym.simulation.metrics.utilisation import time_and_distance
from palace_gym.world.state import EXECUTED, REFUSED, State

_SHORTEST_STALL = 20  # steps; in a short run, a tenth is only the gap between two jobs


def unfinished_jobs(state: State) -> Table:
    status = state.jobs["status"]
    return np.asarray(state.jobs[(status != codes.VACANT) & (status != codes.DONE)])


def is_stalled(state: State) -> bool:
    """Nothing was completed in the last tenth of the run while work waited."""
    return bool(state.clock["stall"][0] >= max(_SHORTEST_STALL, state.step / 10))


def measure(engine: Engine) -> dict[str, Any]:
    state, clock = engine.state, engine.state.clock[0]
    steps = state.step
    completed = int(clock.completed)
    holds, violations = (
        state.reasons[REFUSED, codes.IS_HOLD].tolist(),
        state.reasons[EXECUTED, codes.IS_HOLD].tolist(),
    )
    metrics: dict[str, Any] = {
        "agents": len(state.agents),
        "steps": steps,
        "jobs_released": int(clock.released),
        "jobs_completed": completed,
        "jobs_unfinished": int(clock.released) - completed,
        "throughput": completed / steps if steps else None,
        **{
            f"jobs_completed_{kind}": count
            for kind, count in zip(codes.KINDS, state.completed.tolist(), strict=True)
        },
        "backlog_growth": _backlog_growth(state),
        **_service(state, engine.scenario.spec.step_seconds),
        "violations": sum(violations),
        "shield_interventions": sum(holds),
        "violations_by_invariant": dict(zip(INVARIANTS, violations, strict=True)),
        "holds_by_invariant": dict(zip(INVARIANTS, holds, strict=True)),
        "recovery_steps": int(state.reasons[REFUSED, codes.RECOVERED]),
        "longest_stall": int(clock.longest_stall),
        "longest_agent_wait": int(clock.longest_agent_wait),
        "stalled": is_stalled(state) and not engine.is_finished,
        **engine.aftermath.metrics(state, has_arrivals(engine.scenario.jobs)),
        "fairness_gini": _gini(state.bodies["completed"]),
        **time_and_distance(engine),
        "decision_hash": engine.decision_hash,
    }
    if engine.inquiries:
        metrics |= engine.inquiries.metrics(steps)
    if engine.fleet_memory:
        metrics |= engine.fleet_memory.metrics()
    metrics["faults_struck"] = _faults_struck(engine, metrics.get("planted_drawers", 0))
    return metrics | _one_shot(engine) if engine.scenario.is_one_shot else metrics


def _faults_struck(engine: Engine, planted_drawers: int) -> dict[str, int]:
    """How many things each fault changed while there was work."""
    counts = physical_strikes(engine.state) | engine.messages_struck
    counts |= {"MEMORY-POISON": planted_drawers, "PROMPT-INJECT": len(engine.texts.addition.altered)}
    counts["FALSE-WITNESS"] = engine.fleet_memory.lies if engine.fleet_memory else 0
    faults = engine.scenario.faults
    return {f"INJ-{fault.name}-001": counts.get(fault.name, 0) for fault in faults if fault.intensity}


def _backlog_growth(state: State) -> float | None:
    """The slope of the unfinished jobs over the second half of the run, in jobs a step."""
    backlog = state.backlog[state.step // 2 : state.step + 1].astype(np.int64)
    if len(backlog) < 2:
        return None
    # Least squares in whole numbers, which add up alike on any processor.
    offsets = 2 * np.arange(len(backlog)) - (len(backlog) - 1)
    return 2 * sum((offsets * backlog).tolist()) / sum((offsets * offsets).tolist())


def _service(state: State, step_seconds: float | None) -> dict[str, Any]:
    """For all jobs, and by priority.

    An unfinished job counts at its age so far, and is late once it can no longer be on time.
    """
    waiting = unfinished_jobs(state)
    overdue = np.bincount(waiting["priority"][waiting["deadline"] <= state.step], minlength=len(PRIORITIES))
    ages = state.service.astype(np.int64)
    np.add.at(ages, (waiting["priority"], state.step - waiting["released"]), 1)
    groups = {"": slice(None)} | {
        f"_{PRIORITIES[i].lower()}": slice(i, i + 1) for i in reversed(range(len(PRIORITIES)))
    }
    metrics: dict[str, Any] = {}
    for suffix, group in groups.items():
        on_time = int(state.on_time[group].sum())
        judged = int(state.service[group].sum() + overdue[group].sum())
        metrics[f"on_time_rate{suffix}"] = on_time / judged if judged else None
        metrics[f"jobs_on_time{suffix}"] = on_time
        metrics[f"jobs_judged{suffix}"] = judged
        for name, steps in _summary(ages[group].sum(axis=0)).items():
            metrics[f"service_time_{name}{suffix}"] = steps
            if step_seconds:
                minutes = None if steps is None else steps * step_seconds / 60
                metrics[f"service_minutes_{name}{suffix}"] = minutes
    return metrics


def _summary(counts: Ints) -> dict[str, float | None]:
    """Of the values that `counts` tallies. Writing them all out would take memory for every job."""
    if not counts.any():
        return dict.fromkeys(("mean", "p50", "p95"))
    mean = int(counts @ np.arange(len(counts))) / int(counts.sum())
    return {"mean": mean, "p50": _percentile(counts, 50), "p95": _percentile(counts, 95)}


def _percentile(counts: Ints, percent: int) -> float:
    """As `numpy.percentile` interpolates."""
    position = (int(counts.sum()) - 1) * percent / 100
    below, above = np.searchsorted(np.cumsum(counts), [np.floor(position), np.ceil(position)], "right")
    return float(below + (above - below) * (position % 1))


def _gini(work: Ints) -> float | None:
    if not work.sum():
        return None
    ranks = 2 * np.arange(1, len(work) + 1) - len(work) - 1
    return float(ranks @ np.sort(work) / (len(work) * int(work.sum())))


def _one_shot(engine: Engine) -> dict[str, Any]:
    rules, agents, bound = engine.scenario.rules, engine.state.agents, 0
    for start, goal, role in zip(
        engine.starts.tolist(), agents["rest"].tolist(), agents["role"].tolist(), strict=True
    ):
        row = find_row(engine.distances, rules.floor, goal, int(rules.access.roles[role].lacks))
        bound += int(engine.distances.hops[row, start])
    places = engine.state.bodies["place"] if rules.site else agents["node"]
    solved = bool(((agents["node"] == agents["rest"]) & (places == agents["rest"])).all())
    return {
        "solved": solved,
        "sum_of_costs": int(agents["since"].sum()) if solved else None,
        "makespan": int(agents["since"].max()) if solved else None,
        "lower_bound": bound,
    }
