"""Layouts in the VDMA's Layout Interchange Format."""

import math
from collections.abc import Iterable

import numpy as np

from palace_gym.errors import unknown
from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.geometry import nurbs_length
from palace_gym.scenario.importers.sites.site import (
    CHARGER,
    DROPOFF,
    PICKUP,
    Lane,
    Place,
    Site,
    between,
    lowest,
)

_ACTIONS = {"startcharging": CHARGER, "pick": PICKUP, "drop": DROPOFF}
_NODE_PROPERTIES = "vehicleTypeNodeProperties"
_EDGE_PROPERTIES = "vehicleTypeEdgeProperties"
_READ = {"vehicleTypeId", "actions", "maxSpeed", "loadRestriction", "trajectory"}


def read_lif(file: Entry, vehicle: str | None) -> Site:
    """Without a `vehicle` type, the robots may go wherever any type may."""
    site = Site("VDMA LIF layout")
    layouts = file["layouts"].as_list()
    nodes: dict[str, Entry] = {}
    places: dict[str, Place] = {}
    for layout in layouts:
        for node in layout.get("nodes").as_list():
            id = node["nodeId"].text()
            if nodes.setdefault(id, node) is not node:
                raise node.error(f"the id '{id}' is used twice. Rename one.")
            places[id] = _place(node, layout, vehicle)
    edges = [edge for layout in layouts for edge in layout.get("edges").as_list()]
    of_nodes = [each for node in nodes.values() for each in node.get(_NODE_PROPERTIES).as_list()]
    of_edges = [each for edge in edges for each in edge.get(_EDGE_PROPERTIES).as_list()]
    types = sorted({each["vehicleTypeId"].text() for each in of_nodes + of_edges})
    if vehicle is not None and vehicle not in types:
        raise unknown("vehicle type", vehicle, types, "--vehicle")
    if vehicle is None and len(types) > 1:
        site.assume("The robots may go wherever one of these types may. Choose one with --vehicle", types)

    usable = {id for id, node in nodes.items() if not vehicle or _properties(node, _NODE_PROPERTIES, vehicle)}
    site.lay(places.values(), _arcs(site, edges, places, usable, vehicle))
    if vehicle and not site.lanes:
        raise file.error(
            f"no edge lists the type '{vehicle}', with both of its nodes. Choose another --vehicle, or none."
        )
    for layout in layouts:
        for station in layout.get("stations").as_list():
            _mark_station(station, places)
    site.assume(
        "The format has no lifts, so these changes of level are lanes as long as they look from above",
        [between(lane) for lane in site.lanes if places[lane.source].level != places[lane.target].level],
    )
    unread = [action for action in _actions(of_nodes) if action.lower() not in _ACTIONS]
    site.leave_out("Actions", sorted(unread + _actions(of_edges)))
    site.leave_out(
        "Properties", sorted({key for each in of_nodes + of_edges for key in each.as_dict()} - _READ)
    )
    return site


def _properties(part: Entry, key: str, vehicle: str | None) -> list[Entry]:
    return [each for each in part.get(key).as_list() if vehicle in (None, each["vehicleTypeId"].text())]


def _actions(properties: Iterable[Entry]) -> list[str]:
    return [action["actionType"].text() for each in properties for action in each.get("actions").as_list()]


def _place(node: Entry, layout: Entry, vehicle: str | None) -> Place:
    actions = {action.lower() for action in _actions(_properties(node, _NODE_PROPERTIES, vehicle))}
    name = node.get("nodeName").text("")
    return Place(
        node["nodeId"].text(),
        node["nodePosition"]["x"].number(),
        node["nodePosition"]["y"].number(),
        layout.get("layoutLevelId").text("") or None,
        [tag for action, tag in _ACTIONS.items() if action in actions],
        keys={"text": name} if name else {},
    )


def _arcs(
    site: Site, edges: list[Entry], places: dict[str, Place], usable: set[str], vehicle: str | None
) -> list[Lane]:
    arcs = []
    barred = []
    straightened = []
    for edge in edges:
        start, end = (places[edge[key].name_in(places, "node")] for key in ("startNodeId", "endNodeId"))
        properties = _properties(edge, _EDGE_PROPERTIES, vehicle)
        loads = {
            load
            for each in properties
            for load in ("loaded", "unloaded")
            if each.get("loadRestriction").get(load).flag(True)
        }
        if (not loads and (properties or vehicle)) or start.id not in usable or end.id not in usable:
            barred.append(f"{start.id} to {end.id}")
            continue
        curves = [_length(each["trajectory"]) for each in properties if each.get("trajectory").is_given]
        if None in curves:
            straightened.append(f"{start.id} to {end.id}")
        straight = math.hypot((end.x or 0) - (start.x or 0), (end.y or 0) - (start.y or 0))
        speed = lowest(each.get("maxSpeed").number(0, least=0) for each in properties)
        arcs.append(
            Lane(start.id, end.id, lowest(curves) or straight, speed=speed, depends_on_load=len(loads) == 1)
        )
    site.leave_out("Edges that the vehicle may not use", barred)
    site.leave_out(
        "That only loaded robots may pass, or only empty ones, on",
        [between(arc) for arc in arcs if arc.depends_on_load],
    )
    site.assume("Trajectories that are no valid curve are straight", straightened)
    return arcs


def _length(trajectory: Entry) -> float | None:
    points = trajectory.get("controlPoints").as_list()
    return nurbs_length(
        trajectory.get("degree").whole(1),
        np.array([knot.number() for knot in trajectory.get("knotVector").as_list()]),
        np.array([(point["x"].number(), point["y"].number()) for point in points]),
        np.array([point.get("weight").number(1) for point in points]),
    )


def _mark_station(station: Entry, places: dict[str, Place]) -> None:
    """A station whose node has no action that we know takes both pick-ups and drop-offs."""
    for node in station.get("interactionNodeIds").as_list():
        tags = places[node.name_in(places, "node")].tags
        if not set(tags) & set(_ACTIONS.values()):
            tags += [PICKUP, DROPOFF]
        tags.append(station["stationId"].text())
