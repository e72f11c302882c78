"""Route graphs of Nav2's route server, in GeoJSON. Positions are map metres, whatever `crs` says."""

import math

from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.site import Lane, Place, Site, between

_GEOMETRIES = ("Point", "LineString", "MultiLineString")
_READ = {"id", "startid", "endid", "frame", "metadata", "abs_speed_limit", "speed_limit"}


def read_route_graph(file: Entry) -> Site:
    site = Site("Nav2 route graph")
    features = file["features"].as_list()
    points: dict[str, tuple[float, float]] = {}
    edges = []
    frames = set()
    for feature in features:
        if feature["geometry"]["type"].name_in(_GEOMETRIES, "geometry") != "Point":
            edges.append(feature["properties"])
            continue
        id = feature["properties"]["id"].text()
        if id in points:
            raise feature.error(f"two points have the id {id}. Give one another.")
        position = feature["geometry"]["coordinates"]
        points[id] = (position[0].number(), position[1].number())
        frames.add(feature["properties"].get("frame").text("map"))
    arcs = []
    as_fractions = []
    for edge in edges:
        start, end = (edge[key].name_in(points, "point") for key in ("startid", "endid"))
        metadata = edge.get("metadata")
        percent = metadata.get("speed_limit").number(0, least=0)
        arc = Lane(
            start,
            end,
            math.dist(points[start], points[end]),
            speed=metadata.get("abs_speed_limit").number(0, least=0) or None,
            speed_share=(percent if percent <= 1 else percent / 100) or None,
        )
        arcs.append(arc)
        if 0 < percent <= 1:
            as_fractions.append(between(arc))
    site.lay([Place(id, x, y) for id, (x, y) in points.items()], arcs)
    site.assume("A `speed_limit` of 1 or less is a fraction of full speed, not a percentage", as_fractions)
    if len(frames) > 1:
        site.assume("These frames are one", sorted(frames))
    properties = [feature["properties"] for feature in features]
    keys = {key for each in properties for key in each.as_dict() | each.get("metadata").as_dict()}
    site.leave_out("Properties and metadata", sorted(keys - _READ))
    return site
