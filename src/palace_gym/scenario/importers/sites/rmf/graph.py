"""Open-RMF nav graphs. A building's graphs are brought into the same form, and laid out here."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.site import (
    CHARGER,
    DROPOFF,
    HOLDING,
    PARKING,
    PASSTHROUGH,
    PICKUP,
    Block,
    Lane,
    Lift,
    Place,
    Site,
)

_FLAGS = {
    "is_charger": CHARGER,
    "is_parking_spot": PARKING,
    "is_holding_point": HOLDING,
    "is_passthrough_point": PASSTHROUGH,
}
_STATIONS = {"pickup_dispenser": PICKUP, "dropoff_ingestor": DROPOFF}
_READ = {*_FLAGS, *_STATIONS, "name", "mutex", "lift", "lift_cabin"}
_READ |= {"bidirectional", "graph_idx", "speed_limit", "door_name"}
_UNSET = ("false", "False", "FALSE")

# No file gives the time of a ride.
_LIFT_SPEED = 1.0
_LIFT_DOORS_SECONDS = 10.0
_STOREY = 4.0

Params = Mapping[str, Entry]


class Vertex(NamedTuple):
    x: float
    y: float
    name: str
    params: Params
    lift: str | None  # whose cabin it is


class Arc(NamedTuple):
    start: int
    end: int
    params: Params
    door: str | None


class Level(NamedTuple):
    name: str
    elevation: float | None
    vertices: Mapping[int, Vertex]  # those on lanes, by their index in the file
    arcs: Sequence[Arc]


def read_nav_graph(file: Entry) -> Site:
    levels = [_level(name, level) for name, level in file["levels"].as_dict().items()]
    levels.sort(key=lambda level: _storey(level.name))
    site = Site("Open-RMF nav graph")
    lay_levels(site, levels)
    if site.lifts and len(levels) > 2:
        site.assume("The levels lie in this order", [level.name for level in levels])
    return site


def ends_of(edge: Entry, vertex_count: int) -> tuple[int, int]:
    """The vertices of a lane, a door or a measurement."""
    for end in (edge[0], edge[1]):
        if end.whole() >= vertex_count:
            raise end.error(
                f"there is no vertex {end.whole()}: this level has {vertex_count}, counted from 0. "
                "Mend it, or export the file again."
            )
    return edge[0].whole(), edge[1].whole()


def are_set(params: Params) -> dict[str, Entry]:
    return {key: value for key, value in params.items() if value.is_given and value.value not in _UNSET}


def text_of(params: Params, key: str) -> str | None:
    return params[key].text() if key in params else None


def lay_levels(site: Site, levels: Sequence[Level]) -> None:
    """`levels` are in order, from the lowest."""
    vertices = {(level.name, index): vertex for level in levels for index, vertex in level.vertices.items()}
    named_first = sorted(vertices, key=lambda key: not vertices[key].name)
    ids = site.unique_ids({key: vertices[key].name or f"{key[0]}_{key[1]}" for key in named_first})
    mutexes = defaultdict(list)
    for key, vertex in vertices.items():
        if mutex := text_of(vertex.params, "mutex"):
            mutexes[mutex].append(ids[key])
    lanes = []
    mutexes_of_lanes = []
    for level in levels:
        for arc in level.arcs:
            start, end = level.vertices[arc.start], level.vertices[arc.end]
            limit = arc.params["speed_limit"].number(least=0) if "speed_limit" in arc.params else 0
            lane = Lane(
                ids[level.name, arc.start],
                ids[level.name, arc.end],
                math.hypot(end.x - start.x, end.y - start.y),
                speed=limit or None,
                door=arc.door,
            )
            lanes.append(lane)
            if mutex := text_of(arc.params, "mutex"):
                mutexes[mutex] += [lane.source, lane.target]
                mutexes_of_lanes.append(mutex)
    site.lay([_place(ids[key], key[0], vertex) for key, vertex in vertices.items()], lanes)
    for mutex, members in mutexes.items():
        if places := [id for id in dict.fromkeys(members) if id in site.places]:
            site.blocks.append(Block(mutex, places))
    site.assume("A mutex on a lane also covers the lane's two ends", mutexes_of_lanes)
    _add_lifts(site, levels, ids)
    params = [each.params for each in vertices.values()]
    params += [arc.params for level in levels for arc in level.arcs]
    site.leave_out("Parameters", sorted({key for each in params for key in each} - _READ))


def _level(name: str, level: Entry) -> Level:
    written = level.get("vertices").as_list()
    arcs = []
    for lane in level.get("lanes").as_list():
        params = are_set(lane.get(2).as_dict())
        arcs.append(Arc(*ends_of(lane, len(written)), params, text_of(params, "door_name")))
    vertices = {}
    for index in sorted({end for arc in arcs for end in (arc.start, arc.end)}):
        vertex = written[index]
        params = are_set(vertex.get(2).as_dict())
        lift = text_of(params, "lift") or text_of(params, "lift_cabin")
        vertices[index] = Vertex(
            vertex[0].number(), vertex[1].number(), text_of(params, "name") or "", params, lift
        )
    return Level(name, None, vertices, arcs)


def _storey(name: str) -> int:
    """A nav graph has no elevations, and lists L10 before L2. B1 is a basement."""
    number = re.search(r"-?\d{1,4}", name)
    storey = int(number[0]) if number else 0
    return -abs(storey) if re.fullmatch(r"[bB]\d+", name) else storey


def _place(id: str, level: str, vertex: Vertex) -> Place:
    params = vertex.params
    tags = [tag for key, tag in _FLAGS.items() if key in params and params[key].flag()]
    for key, tag in _STATIONS.items():
        if key in params:
            tags += [tag, params[key].text()]
    return Place(id, vertex.x, vertex.y, level, tags, is_named=bool(vertex.name))


def _add_lifts(site: Site, levels: Sequence[Level], ids: Mapping[tuple[str, int], str]) -> None:
    cabins: dict[str, dict[str, str]] = defaultdict(dict)  # by lift and level
    for level in levels:
        for index, vertex in level.vertices.items():
            if vertex.lift and ids[level.name, index] in site.places:
                cabins[vertex.lift].setdefault(level.name, ids[level.name, index])
    elevations = {level.name: level.elevation for level in levels}
    for name, stops in sorted(cabins.items()):
        if len(stops) > 1:
            heights = [elevations[level] or 0 for level in stops]
            storey = (heights[-1] - heights[0]) / (len(stops) - 1) or _STOREY
            site.lifts.append(Lift(name, list(stops.values()), storey / _LIFT_SPEED + _LIFT_DOORS_SECONDS))
    site.leave_out(
        "Lifts that lanes reach on one level only", [name for name in cabins if len(cabins[name]) < 2]
    )
    site.assume(
        f"A lift takes one robot, moves at {_LIFT_SPEED:g} m/s and needs {_LIFT_DOORS_SECONDS:g} s for its "
        "doors. Time yours, and set `ride`",
        [f"{lift.id} ({lift.ride:.0f} s)" for lift in site.lifts],
    )
