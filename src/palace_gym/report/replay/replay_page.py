"""replay.html: a record packed into one page with its player."""

from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.files.writing import write_output
from palace_gym.palace.graph import Palace
from palace_gym.palace.pheromones import CROSSING_DEPOSIT
from palace_gym.record import codes
from palace_gym.record.journal import read_journal
from palace_gym.record.reader import Record
from palace_gym.record.rows import STOP
from palace_gym.report.explain import phrases
from palace_gym.report.explain.moment import steps_of
from palace_gym.report.pages import render_page
from palace_gym.report.paths import ShortPaths
from palace_gym.report.pictures.floor_plan import SHAPES, FloorPlan
from palace_gym.report.pictures.palette import COLOURS, TAGS, WINGS
from palace_gym.report.pictures.timeline import WHOLE_MOVE, Timeline, read_timeline, span_of
from palace_gym.report.replay.beliefs import beliefs_until
from palace_gym.report.replay.floor_data import floor_data
from palace_gym.report.replay.messages import messages_between
from palace_gym.report.replay.packing import packed

REPLAY = "replay.html"

_COLOURS = COLOURS | {"item": "#d8f05a"}
_JOB_FIELDS = ("kind", "priority", "released", "deadline", "at", "to", "owner", "stream", "number")
_PHRASES = ("CAUSES", "REFUSALS", "RETURNS", "DEEDS", "FAULT_EVENTS", "SEARCHES")


def write_replay(
    record: Record,
    span: str | None = None,
    on_notice: Callable[[str], None] = lambda text: None,
    force: bool = False,
) -> Path:
    plan = FloorPlan(Palace.from_dict(record.scenario["palace"]))
    timeline = read_timeline(record, plan.palace.floor.capacity, *span_of(record, span, on_notice))
    manifest = record.manifest
    scenario = record.scenario
    site = record.floor.site
    events = record.events[record.events["step"] <= timeline.last]
    events = events[np.argsort(events["step"], kind="stable")]
    claims = timeline.claims[(events["step"] - timeline.first).clip(0), events["agent"]]
    jobs = record.jobs[: np.count_nonzero(events["kind"] == codes.JOB_RELEASED)]
    talk, messages = messages_between(record, timeline.first, timeline.last)
    stops = record.table("stops", STOP)
    shorten = ShortPaths([manifest["scenario"]])
    data = {
        "run": {key: manifest.get(key) for key in ("status", "steps", "roles", "listed_jobs", "edge_groups")}
        | {"error": shorten(manifest.get("error") or "")}
        | {"first": timeline.first, "last": timeline.last, "step_seconds": scenario.get("step_seconds")}
        | {"faults": [fault["id"] for fault in scenario["faults"]], "range": site.range if site else 0}
        | {"lane_loss": scenario["pheromones"]["traversal"], "lane_deposit": CROSSING_DEPOSIT},
        "floor": floor_data(plan, site.chargers if site else np.zeros(0, np.int32)),
        "codes": {name: getattr(codes, name) for name in ("EVENTS", "REASONS", "KINDS", "PRIORITIES")}
        | {"ACTIONS": codes.ACTION_NAMES, "IS_HOLD": codes.IS_HOLD.tolist(), "LISTED": codes.LISTED}
        | {"SHAPES": SHAPES, "WHOLE_MOVE": WHOLE_MOVE},
        "phrases": {name: getattr(phrases, name) for name in _PHRASES},
        "palette": {**_COLOURS, "wings": WINGS, "tags": TAGS},
        # An agent's own history repeats itself more than a step does, so it packs better.
        "moves": packed(**{key: array.T for key, array in _moves(timeline, plan).items()}),
        "agents": packed(role=record.start["roles"]),
        "events": packed(
            **{key: events[key] for key in events.dtype.names or ()}, during=steps_of(events, claims)
        ),
        "jobs": packed(**{key: jobs[key] for key in _JOB_FIELDS}),
        "stops": packed(job=stops["job"], node=stops["node"]),
        "talk": talk,
        "messages": packed(**messages),
        "inquiries": _inquiries(record, plan.palace, timeline.last),
        "beliefs": beliefs_until(record, timeline.last),
    }
    page = render_page(
        Path(__file__).parent / "page" / REPLAY,
        manifest=manifest,
        scenario=shorten(manifest["scenario"]),
        agents=timeline.nodes.shape[1],
        colours=_COLOURS,
        data=data,
    )
    write_output(record.folder / REPLAY, page, force)
    return record.folder / REPLAY


def _inquiries(record: Record, palace: Palace, last: int) -> dict[int, dict[str, Any]]:
    """By job: its question, and the drawers that were read for it."""
    inquiries: dict[int, dict[str, Any]] = {}
    for entry in takewhile(lambda entry: entry["step"] <= last, read_journal(record)):
        if entry["event"] == "asked":
            inquiries.setdefault(entry["job"], {"question": entry["text"], "reads": []})
        elif entry["event"] == "read":
            read = {key: entry[key] for key in ("step", "text", "outcome")}
            inquiries[entry["job"]]["reads"].append(read | {"node": palace.node(entry["closet"])})
    return inquiries


def _moves(timeline: Timeline, plan: FloorPlan) -> dict[str, Ints]:
    moves = {key: value for key, value in timeline._asdict().items() if isinstance(value, np.ndarray)}
    if site := timeline.on_site:
        sign = -1 if plan.metres else 1  # a map's y is up
        degrees = np.rint(site.headings / 100 * sign).astype(int) % 360
        moves |= site._asdict() | {"headings": np.where(site.headings == codes.NONE, codes.NONE, degrees)}
    return moves
