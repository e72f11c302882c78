"""Open-RMF buildings, as the traffic editor saves them."""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.errors import InputError
from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.geometry import crossed_by, rotated
from palace_gym.scenario.importers.sites.rmf.coordinates import Coordinates, positions_of
from palace_gym.scenario.importers.sites.rmf.graph import (
    Arc,
    Level,
    Params,
    Vertex,
    are_set,
    ends_of,
    lay_levels,
    text_of,
)
from palace_gym.scenario.importers.sites.site import Site

_SCENERY = ("walls", "floors", "holes", "models", "human_lanes")

Graph = dict[str, list[Entry]]  # each level's lanes


class _Shaft(NamedTuple):
    name: str
    centre: Floats
    yaw: float
    size: Floats
    lowest: float
    highest: float


def read_building(file: Entry, graph: int | None, scale: float | None, chargers: Collection[str]) -> Site:
    """Without a `graph`, it takes the one that has the fleet's `chargers`, or else the first."""
    site = Site("Open-RMF building")
    written = file["levels"].as_dict()
    graphs = _graphs(written)
    if not graphs:
        raise file["levels"].error("no level has a lane. Draw the robots' lanes in the traffic editor.")
    if graph is None:
        graph = max(graphs, key=lambda index: len(_names(written, graphs[index]) & set(chargers)))
        if len(graphs) > 1:
            reason = ", which has the fleet's chargers" if chargers else ""
            site.assumed.append(f"The robots use graph {graph}{reason}. Choose another with --graph.")
    elif graph not in graphs:
        choices = ", ".join(map(str, graphs))
        raise InputError(f"--graph {graph}: {file.place} has no lane in that graph. Choose from: {choices}.")
    coordinates = Coordinates(file, scale)
    shafts = [
        _shaft(name, lift, coordinates)
        for name, lift in file.get("lifts").as_dict().items()
        if lift.get("level_doors").as_dict()
    ]
    levels = [_level(name, lanes, coordinates, shafts) for name, lanes in graphs[graph].items()]
    lay_levels(site, sorted(levels, key=lambda level: level.elevation or 0))
    site.leave_out(
        "Rides from places that have `lift_cabin`, but lie in no lift that serves their level",
        [
            f"vertex {index} of {level.name}"
            for level in levels
            for index, vertex in level.vertices.items()
            if "lift_cabin" in vertex.params and not vertex.lift
        ],
    )
    reached = {vertex.lift for level in levels for vertex in level.vertices.values()}
    site.leave_out(
        "Lifts that no lane reaches", [name for name in file.get("lifts").as_dict() if name not in reached]
    )
    site.leave_out(
        "Levels with no lane of this graph", [name for name in written if name not in graphs[graph]]
    )
    site.leave_out(
        "Other fleets' graphs, and their traffic", [str(index) for index in graphs if index != graph]
    )
    site.leave_out(
        "Scenery", [key for key in _SCENERY if any(level.get(key).value for level in written.values())]
    )
    return site


def _params(written: Entry) -> Params:
    """Each is written as its type's code and its value."""
    return are_set({key: param.get(1) for key, param in written.as_dict().items()})


def _graphs(levels: dict[str, Entry]) -> dict[int, Graph]:
    graphs: dict[int, Graph] = defaultdict(lambda: defaultdict(list))
    for name, level in levels.items():
        for lane in level.get("lanes").as_list():
            graphs[lane.get(2).get("graph_idx").get(1).whole(0)][name].append(lane)
    return dict(sorted(graphs.items()))


def _names(levels: dict[str, Entry], graph: Graph) -> set[str]:
    names = set()
    for level, lanes in graph.items():
        vertices = levels[level].get("vertices").as_list()
        names |= {vertices[end].get(3).text("") for lane in lanes for end in ends_of(lane, len(vertices))}
    return names


def _shaft(name: str, lift: Entry, coordinates: Coordinates) -> _Shaft:
    levels = coordinates.levels

    def elevation(key: str, default: float) -> float:
        if not lift.get(key).is_given:
            return default
        return levels[lift[key].name_in(levels, "level")].get("elevation").number(0)

    drawn_on = lift.get("reference_floor_name")
    level = drawn_on.name_in(levels, "level") if drawn_on.is_given else coordinates.reference
    return _Shaft(
        name,
        coordinates.in_metres(level, np.array([lift["x"].number(), lift["y"].number()])),
        lift.get("yaw").number(0),
        np.array([lift["width"].positive(), lift["depth"].positive()]),
        elevation("lowest_floor", -math.inf),
        elevation("highest_floor", math.inf),
    )


def _level(name: str, lanes: list[Entry], coordinates: Coordinates, shafts: list[_Shaft]) -> Level:
    level = coordinates.levels[name]
    written = level.get("vertices").as_list()
    ends = np.array([ends_of(lane, len(written)) for lane in lanes])
    points = coordinates.in_metres(name, positions_of(written))
    doors = _doors(level, points, points[ends[:, 0]], points[ends[:, 1]])
    arcs = []
    for number, (start, end) in enumerate(ends.tolist()):
        params = _params(lanes[number].get(2))
        arcs.append(Arc(start, end, params, doors.get(number)))
        if "bidirectional" in params and params["bidirectional"].flag():
            arcs.append(Arc(end, start, params, doors.get(number)))
    elevation = level.get("elevation").number(0)
    on_lanes = np.unique(ends)
    cabins = {}
    for shaft in shafts:
        offsets = rotated(points[on_lanes] - shaft.centre, -shaft.yaw)
        is_inside = (np.abs(offsets) <= shaft.size / 2).all(axis=1)
        if is_inside.any() and shaft.lowest <= elevation <= shaft.highest:
            from_centre = np.where(is_inside, np.linalg.norm(offsets, axis=1), np.inf)
            cabins[int(on_lanes[from_centre.argmin()])] = shaft.name
    vertices = {
        index: Vertex(x, y, written[index].get(3).text(""), _params(written[index].get(4)), cabins.get(index))
        for index, (x, y) in zip(on_lanes.tolist(), points[on_lanes].tolist(), strict=True)
    }
    return Level(name, elevation, vertices, arcs)


def _doors(level: Entry, points: Floats, starts: Floats, ends: Floats) -> dict[int, str]:
    """The door of each lane that crosses one."""
    doors: dict[int, str] = {}
    for door in level.get("doors").as_list():
        hinge, latch = points[list(ends_of(door, len(points)))]
        name = text_of(_params(door.get(2)), "name") or "door"
        doors |= dict.fromkeys(np.flatnonzero(crossed_by(starts, ends, hinge, latch)).tolist(), name)
    return doors
