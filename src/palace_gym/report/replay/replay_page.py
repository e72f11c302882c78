"""replay.html: a record packed into one page with its player."""

import base64
import zlib
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from palace_gym.files.writing import write_output
from palace_gym.palace.floor import NO_EDGE
from palace_gym.palace.graph import Palace
from palace_gym.palace.pheromones import CROSSING_DEPOSIT
from palace_gym.record import codes
from palace_gym.record.journal import read_journal
from palace_gym.record.reader import Record
from palace_gym.report.pages import render_page
from palace_gym.report.pictures.floor_plan import LANE_WIDTH, SHAPES, FloorPlan
from palace_gym.report.pictures.palette import COLOURS, TAGS, WINGS
from palace_gym.report.pictures.timeline import read_timeline, span_of
from palace_gym.report.replay.messages import messages_between

REPLAY = "replay.html"

_JOB_FIELDS = ("kind", "priority", "released", "deadline", "at", "to", "owner", "stream", "number")


def write_replay(
    record: Record,
    span: str | None = None,
    on_notice: Callable[[str], None] = lambda text: None,
    force: bool = False,
) -> Path:
    plan = FloorPlan(Palace.from_dict(record.scenario["palace"]))
    timeline = read_timeline(record, plan.palace.floor.capacity, *span_of(record, span, on_notice))
    manifest, scenario = record.manifest, record.scenario
    events = record.events[record.events["step"] <= timeline.last]
    events = events[np.argsort(events["step"], kind="stable")]
    jobs = record.jobs[: np.count_nonzero(events["kind"] == codes.JOB_RELEASED)]
    talk, messages = messages_between(record, timeline.first, timeline.last)
    data = {
        "run": {key: manifest.get(key) for key in ("status", "error", "steps", "roles", "listed_jobs")}
        | {"first": timeline.first, "last": timeline.last, "step_seconds": scenario.get("step_seconds")}
        | {"faults": scenario["faults"], "edge_groups": manifest["edge_groups"]}
        | {"lane_loss": scenario["pheromones"]["traversal"], "lane_deposit": CROSSING_DEPOSIT},
        "floor": _floor(plan),
        "codes": {name: getattr(codes, name) for name in ("EVENTS", "REASONS", "KINDS", "PRIORITIES")}
        | {"ACTIONS": codes.ACTION_NAMES, "LISTED": codes.LISTED, "SHAPES": SHAPES},
        "palette": {**COLOURS, "wings": WINGS, "tags": TAGS},
        # An agent's own history repeats itself more than a step does, so it packs better.
        "moves": _packed(**{key: getattr(timeline, key).T for key in timeline._fields[2:]}),
        "agents": _packed(role=record.start["roles"]),
        "events": _packed(**{key: events[key] for key in events.dtype.names or ()}),
        "jobs": _packed(**{key: jobs[key] for key in _JOB_FIELDS}),
        "talk": talk,
        "messages": _packed(**messages),
        "inquiries": _inquiries(record, plan.palace, timeline.last),
    }
    page = render_page(
        Path(__file__).parent / "page" / REPLAY,
        manifest=manifest,
        agents=timeline.nodes.shape[1],
        colours=COLOURS,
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


def _floor(plan: FloorPlan) -> dict[str, Any]:
    palace, floor = plan.palace, plan.palace.floor
    shared = {"bounds": plan.bounds, "zones": palace.zones, "lane_width": LANE_WIDTH}
    if palace.cells is not None:
        tags = {tag: nodes.tolist() for tag, nodes in palace.tags.items()}
        x, y = plan.places.T.astype(np.int32)
        return shared | {
            "grid": palace.cells.shape[::-1],
            "tags": tags,
            "nodes": _packed(x=x, y=y, zone=floor.zone),
        }
    edges = plan.corridors
    return shared | {
        "ids": palace.ids,
        "wings": [{"name": wing.name, "outline": wing.outline.round(3).tolist()} for wing in plan.wings],
        "devices": list(palace.devices),
        "doors": [
            [int(floor.tail[edge]), int(floor.head[edge]), tokens] for edge, tokens in palace.doors.items()
        ],
        "nodes": _packed(
            **dict(zip(("x", "y", "halfWidth", "halfHeight"), (*plan.places.T, *plan.halves.T), strict=True)),
            **dict(zip(("columns", "rows"), plan.seating.T, strict=True)),
            **{"seatSize": plan.seat_sizes, "shape": plan.shapes, "wing": plan.wing_of},
            **{"zone": floor.zone, "capacity": floor.capacity},
        ),
        "corridors": _packed(
            tail=floor.tail[edges],
            head=floor.head[edges],
            isOneWay=floor.reverse[edges] == NO_EDGE,
            isTunnel=plan.is_tunnel(edges),
        ),
    }


def _packed(**arrays: NDArray[Any]) -> dict[str, tuple[str, str]]:
    """Each as the name of a JavaScript array type, and its bytes deflated and in base 64."""
    packed = {}
    for name, array in arrays.items():
        kind, layout = "Float32", "<f4"
        if array.dtype.kind != "f":
            reach = max(int(array.max(initial=0)), -int(array.min(initial=0)))
            size = next(size for size in (1, 2, 4) if reach < 2 ** (8 * size - 1))
            kind, layout = f"Int{8 * size}", f"<i{size}"
        content = zlib.compress(np.ascontiguousarray(array, layout).tobytes())
        packed[name] = (f"{kind}Array", base64.b64encode(content).decode())
    return packed
