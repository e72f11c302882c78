"""What the end of a run warns of: faults that struck nothing, no progress, and jobs that nobody could do."""

from collections import Counter
from typing import Any

import numpy as np

from palace_gym.compiled import Table
from palace_gym.counting import counted
from palace_gym.palace.floor import ALL_OBSTRUCTIONS, OVERLAY_BITS, with_overlay
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, find_row
from palace_gym.simulation.engine import Engine
from palace_gym.simulation.metrics.standard import unfinished_jobs
from palace_gym.world.rules import NEVER

_MOST_CHECKED = 200  # the oldest; each may cost a search of the floor


def run_warnings(engine: Engine, metrics: dict[str, Any]) -> list[str]:
    return [*_idle_faults(metrics), *_lack_of_progress(engine, metrics), *_impossible_jobs(engine)]


def _idle_faults(metrics: dict[str, Any]) -> list[str]:
    return [
        f"the fault {fault} struck nothing, so the run does not show how the method bears it."
        for fault, count in metrics.get("faults_struck", {}).items()
        if not count
    ]


def _lack_of_progress(engine: Engine, metrics: dict[str, Any]) -> list[str]:
    state, palace = engine.state, engine.scenario.palace
    if not metrics["jobs_released"]:
        return ["no job was released, so the run completed nothing. Raise the jobs' rate or the steps."]
    if metrics["jobs_completed"] and not metrics["stalled"] and metrics.get("solved", True):
        return []
    agents = state.agents
    underway = agents[(agents["target"] != NONE) & (agents["target"] != agents["node"])]
    nodes = underway["node"] if len(underway) else unfinished_jobs(state)["target"]
    places = ", ".join(palace.describe(node) for node, _ in Counter(nodes.tolist()).most_common(5))
    where = (
        f"{counted(len(underway), 'agent')} under way, at {places}"
        if len(underway)
        else f"work waits at {places}"
    )
    if not metrics["jobs_completed"]:
        return [f"the run completed nothing in {state.step:,} steps; {where}."]
    if metrics["stalled"]:
        last = state.clock["last_completion"][0]
        return [f"the run stalled: nothing was completed after step {last:,}; {where}."]
    return [f"the problem is not solved after {state.step:,} steps; {where}."]


def _impossible_jobs(engine: Engine) -> list[str]:
    """Loading refuses a job that was never possible, so only tokens and faults can have made one so."""
    state, palace = engine.state, engine.scenario.palace
    as_loaded = engine.rules.access.roles["lacks"][state.agents["role"]]
    has_changed = (state.agents["lacks"] ^ as_loaded) & engine.rules.floor.all_bars
    if not (has_changed.any() or state.clock["is_obstructed"][0] or state.clock["wrecks"][0]):
        return []
    jobs = state.jobs[np.isin(state.jobs["status"], (codes.WAITING, codes.CARRIED))]
    places: dict[str, Counter[int]] = {}
    for job in jobs[np.argsort(jobs["id"])[:_MOST_CHECKED]]:
        if reason := _reason(engine, job):
            places.setdefault(reason, Counter())[int(job["at"] if job["to"] == NONE else job["to"])] += 1
    at_least = "at least " if len(jobs) > _MOST_CHECKED else ""
    return [
        f"{at_least}{ends.total():,} of the jobs that are left cannot be done, as {reason}. "
        f"They end at {', '.join(palace.describe(node) for node, _ in ends.most_common(3))}."
        for reason, ends in places.items()
    ]


def _reason(engine: Engine, job: Table) -> str | None:
    state = engine.state
    numbers = np.arange(len(state.agents))
    owner = job["agent"] if job["status"] == codes.CARRIED else job["owner"]
    is_meant = (job["roles"] >> state.agents["role"] & 1 == 1) & ((owner == NONE) | (numbers == owner))
    agents = state.agents[is_meant & (state.bodies["down_until"] != NEVER)]
    if not len(agents):
        return "all who might do them have crashed"
    truth = ALL_OBSTRUCTIONS * int(state.clock["is_obstructed"][0])
    if _can_any(engine, agents, job, truth):
        return None
    if truth and _can_any(engine, agents, job, 0):
        return "a wreck or a closed edge is in the way"
    return "nobody has the tokens for the doors on the way"


def _can_any(engine: Engine, agents: Table, job: Table, overlay: int) -> bool:
    distances = engine.distances
    floor = engine.rules.floor
    masks = agents["lacks"] & ~OVERLAY_BITS
    target, then = int(job["target"]), int(job["then"])
    for mask in np.unique(masks).tolist():
        lacks = with_overlay(mask, overlay)
        starts = agents["node"][masks == mask]
        gets_there = distances.hops[find_row(distances, floor, target, lacks), starts].min() != UNREACHABLE
        goes_on = (
            then == NONE or distances.hops[find_row(distances, floor, then, lacks), target] != UNREACHABLE
        )
        if gets_there and goes_on:
            return True
    return False
