"""A record of a League of Robot Runners problem, as the output of its year."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from palace_gym.compiled import Words
from palace_gym.errors import InputError
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.record.reader import Record

_LEFT = 27_000  # a quarter turn that way, in bearings


def league_output(record: Record) -> Iterator[str]:
    """The shield counts as part of the planner, so what was planned is what was done."""
    stream = _stream_of(record)
    paths = [",".join(row.tobytes().decode()) for row in _actions(record).T]
    seconds = record.manifest["metrics"].get("planning_seconds", 0) / record.steps
    output = {
        "actionModel": "MAPF_T",
        "teamSize": len(paths),
        "start": [[*_cell(record.floor.ids[node]), "E"] for node in record.start["nodes"]],
        "numTaskFinished": len(_completions(record)),
        "makespan": record.steps,
        "actualPaths": paths,
        "plannerPaths": paths,
        "plannerTimes": [seconds] * record.steps,  # a record keeps only their sum
        "errors": [],
    }
    output |= _of_2024(record, stream) if "pool" in stream else _of_2023(record, stream)
    return iter([json.dumps(output), "\n"])


def _stream_of(record: Record) -> dict[str, Any]:
    streams = record.scenario["jobs"]
    site = record.floor.site
    if not record.floor.is_grid or len(streams) != 1 or "sequence" not in streams[0]:
        raise _refusal(record, "its jobs are no `sequence` on a grid", "Run one of the League's problems")
    if not record.steps:
        raise _refusal(record, "no step was taken", "Run it again")
    if site is None or site.turn_steps != 1:
        raise _refusal(
            record, "a quarter turn does not take one step", "Run it with --set motion.turning=true"
        )
    if streams[0].keys() & {"count", "end", "role"} or streams[0]["start"]:
        raise _refusal(record, "its tasks are limited in number, time or role", "Run the problem as it is")
    for kind, deed in (
        (codes.VIOLATION, "agents break the rules"),
        (codes.JOB_RETURNED, "a task is given back"),
        (codes.ZONE_FROZEN, "a zone takes no work"),
    ):
        if (record.events["kind"] == kind).any():
            raise _refusal(record, deed, "Export a run without that")
    return dict(streams[0])


def _refusal(record: Record, reason: str, fix: str) -> InputError:
    return InputError(f"{record.folder}: the League cannot have had this run, in which {reason}. {fix}.")


def _cell(name: str) -> list[int]:
    column, row = name.split(",")
    return [int(row), int(column)]


def _completions(record: Record) -> list[tuple[int, int]]:
    """The time and the agent of each, in order."""
    return sorted(record.events[record.events["kind"] == codes.JOB_DONE][["step", "agent"]].tolist())


def _actions(record: Record) -> Words:
    """[step, agent], of the letters' codes. A move that begins with turns is recorded facing its way."""
    places, headings = record.start["places"], record.start["headings"]
    turns = np.full(len(places), ord("R"), np.uint8)
    actions = np.full((record.steps, len(places)), ord("W"), np.uint8)
    step = 0
    for chunk in record.chunks():
        for after, facing, causes in zip(chunk["places"], chunk["headings"], chunk["causes"], strict=True):
            bends = (facing.astype(int) - headings) % 36_000
            turns[bends != 0] = np.where(bends[bends != 0] == _LEFT, ord("C"), ord("R"))
            takes_time = np.isin(causes, (codes.DRIVING, codes.DWELLING, codes.CHARGING))
            if (takes_time & (after == places)).any():
                raise _refusal(record, "moves or stops take longer than a step", "Run the problem as it is")
            actions[step, causes == codes.TURNING] = turns[causes == codes.TURNING]
            actions[step, after != places] = ord("F")
            places, headings = after, facing
            step += 1
    return actions


def _of_2023(record: Record, stream: dict[str, Any]) -> dict[str, Any]:
    """Goals are handed out again here, since the League numbers them as it reveals them."""
    goals = stream["sequence"]
    deal = stream.get("deal", "round_robin")
    agents = len(record.start["nodes"])
    # Where no goal is used twice, all are numbered at the outset.
    lines = list(range(len(goals))) if deal != "round_robin" else []
    if deal == "round_robin_once":
        lines.sort(key=lambda line: line % agents)
    id_of = {line: id for id, line in enumerate(lines)}
    unused = count()
    turns = [count(agent, agents) for agent in range(agents)]
    queues: list[list[int]] = [[] for _ in range(agents)]
    events: list[list[list[Any]]] = [[] for _ in range(agents)]

    def hand_out(agent: int, time: int) -> None:
        line = next(unused if deal == "in_turn" else turns[agent])
        if deal == "round_robin":
            id_of[line] = len(lines)
            lines.append(line % len(goals))
        if line in id_of:
            queues[agent].append(id_of[line])
            events[agent].append([id_of[line], time, "assigned"])

    for agent in np.repeat(range(agents), stream.get("reveal", 1)).tolist():
        hand_out(agent, 0)
    for time, agent in _completions(record):
        events[agent].append([queues[agent].pop(0), time, "finished"])
        hand_out(agent, time)
    last_events = [own[-1][1] if own else 0 for own in events]
    ends = [record.steps if queue else last for queue, last in zip(queues, last_events, strict=True)]
    tasks = [[id, *_cell(goals[line])] for id, line in enumerate(lines)]
    return {"AllValid": "Yes", "sumOfCost": sum(ends), "events": events, "tasks": tasks}


def _of_2024(record: Record, stream: dict[str, Any]) -> dict[str, Any]:
    tours = [[stops] if isinstance(stops, str) else stops for stops in stream["sequence"]]
    releases = [0] * stream["pool"] + [time for time, _ in _completions(record)]
    tasks = [
        [id, time, [number for stop in tours[id % len(tours)] for number in _cell(stop)]]
        for id, time in enumerate(releases)
    ]
    errands = {}  # a task of one errand is taken and done at once
    for time, kind, agent, id, _, value in record.events.tolist():
        if kind in (codes.JOB_TAKEN, codes.JOB_STOPPED):
            errands[time, agent, id] = value + 1
        elif kind == codes.JOB_DONE:
            errands[time, agent, id] = len(tours[id % len(tours)])
    schedule = _schedule(record)
    return {
        "version": "2024 LoRR",
        **dict.fromkeys(("numPlannerErrors", "numScheduleErrors", "numEntryTimeouts"), 0),
        "actualSchedule": schedule,
        "plannerSchedule": schedule,
        "scheduleErrors": [],
        "events": sorted([*key, done] for key, done in errands.items()),
        "tasks": tasks,
    }


def _schedule(record: Record) -> list[str]:
    """No task may be named twice, so of rivals only one is named: whoever takes it, or else the first."""
    events = record.events
    claims = np.concatenate([chunk["claims"] for chunk in record.chunks()])
    tasks = np.full(claims.shape, NONE)
    ends = dict(events[events["kind"] == codes.JOB_DONE][["job", "step"]].tolist())
    for time, agent, id in events[events["kind"] == codes.JOB_TAKEN][["step", "agent", "job"]].tolist():
        tasks[time - 1 : ends.get(id), agent] = id
    for wanted, named in zip(claims, tasks, strict=True):
        ids, agents = np.unique(wanted, return_index=True)
        is_free = ~np.isin(ids, named) & (named[agents] == NONE)
        named[agents[is_free]] = ids[is_free]
    return [
        ",".join(f"{step + 1}:{own[step]}" for step in np.flatnonzero(np.diff(own, prepend=NONE - 1)))
        for own in tasks.T
    ]
