"""Street networks, as OSMnx saves them in GraphML."""

import re

import numpy as np

from palace_gym.files.yaml_file import Source
from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.geometry import flattened
from palace_gym.scenario.importers.sites.graphml.file import GraphmlFile
from palace_gym.scenario.importers.sites.site import Lane, Place, Site, lowest

_IN_DEGREES = re.compile(r"4326|longlat|crs84", re.IGNORECASE)
_LIMIT = re.compile(r"(?<![\w:.])(\d{1,3}(?:\.\d+)?)\s*(mph|knots)?")  # one of perhaps a list
_METRES_AN_HOUR = {"": 1000, "mph": 1609.344, "knots": 1852}


def is_osmnx(file: GraphmlFile) -> bool:
    has_lengths = any(key.get("attr.name") == "length" for key in file.keys)
    return has_lengths and "crs" in file.data(file.graph)


def read_osmnx(file: GraphmlFile) -> Site:
    site = Site("GraphML file of OSMnx")
    nodes, arcs = file.flat()
    points = np.zeros((len(nodes), 2))
    for point, (id, data) in zip(points, nodes, strict=True):
        node = Entry(data, Source(file.xml.place(file.nodes[id])))
        point[:] = node["x"].number(), node["y"].number()
    if nodes and _IN_DEGREES.search(file.data(file.graph)["crs"]):
        points[:] = flattened(points, np.median(points, axis=0))
    lanes = []
    for arc, edge in zip(arcs, file.edges, strict=True):
        street = Entry(arc.attributes, Source(file.xml.place(edge)))
        limits = _LIMIT.findall(street.get("maxspeed").text(""))
        speed = lowest(float(number) * _METRES_AN_HOUR[unit] / 3600 for number, unit in limits)
        lane = Lane(arc.source, arc.target, street["length"].number(least=0), speed=speed)
        lanes += [lane] if arc.is_directed else [lane, lane.reversed()]
    site.lay([Place(id, x, y) for (id, _), (x, y) in zip(nodes, points.tolist(), strict=True)], lanes)
    keys = {key for _, data in nodes for key in data} | {key for arc in arcs for key in arc.attributes}
    site.leave_out("Attributes", sorted(keys - {"x", "y", "length", "maxspeed", "oneway"}))
    site.assumed.append("A street is one robot wide, however many `lanes` it has for cars.")
    return site
