"""openTCS plant models. Their units are millimetres."""

import math
from xml.etree.ElementTree import Element

from palace_gym.errors import InputError, unknown
from palace_gym.scenario.importers.sites.entries import Entry
from palace_gym.scenario.importers.sites.site import (
    CHARGER,
    DROPOFF,
    PARKING,
    PASSTHROUGH,
    PICKUP,
    Block,
    Fleet,
    Lane,
    Place,
    Site,
    lowest,
)
from palace_gym.scenario.importers.sites.xml_file import XmlFile

_MM = 1000
_POINT_TAGS = {"HALT_POSITION": [], "PARK_POSITION": [PARKING], "REPORT_POSITION": [PASSTHROUGH]}
_BLOCK_TYPES = ("SINGLE_VEHICLE_ONLY", "SAME_DIRECTION_ONLY")
_GAP = 0.5  # metres between two vehicles, which the model does not give


def read_opentcs(file: XmlFile, vehicle: str | None) -> Site:
    site = Site("openTCS plant model")
    places = _places(file)
    members = {id: [id] for id in places}  # the places that a block's member stands for
    arcs = []
    closed = []
    for name, path in _by_name(file, "path").items():
        keys = file.attributes(path)
        start, end = (
            places[keys[key].name_in(places, "point")] for key in ("sourcePoint", "destinationPoint")
        )
        ways = _arcs(file, path, start, end)
        arcs += ways
        members[name] = [start.id, end.id] if ways else []
        if not ways:
            closed.append(name)
    site.leave_out("Paths that are locked, or have no speed", closed)
    members |= _mark_locations(site, file, places)
    site.lay(places.values(), arcs)
    _add_blocks(site, file, members)
    _add_vehicles(site, file, vehicle)
    site.leave_out("Properties", sorted({each.get("name", "") for each in file.root.iter("property")}))
    return site


def _by_name(file: XmlFile, tag: str) -> dict[str, Element]:
    named: dict[str, Element] = {}
    for element in file.root.findall(tag):
        name = file.attributes(element)["name"].text()
        if named.setdefault(name, element) is not element:
            raise InputError(f"{file.place(element)}: the name '{name}' is used twice. Rename one.")
    return named


def _coordinate(point: Entry, axis: str, default: float | None = None) -> float:
    older = point.get(f"{axis}Position")
    return (older if older.is_given else point.get(f"position{axis.upper()}")).number(default) / _MM


def _places(file: XmlFile) -> dict[str, Place]:
    points = {name: file.attributes(point) for name, point in _by_name(file, "point").items()}
    heights = {name: round(_coordinate(point, "z", 0)) for name, point in points.items()}
    has_levels = len(set(heights.values())) > 1
    return {
        name: Place(
            name,
            _coordinate(point, "x"),
            _coordinate(point, "y"),
            f"{heights[name]} m" if has_levels else None,
            [*_POINT_TAGS[point["type"].name_in(_POINT_TAGS, "type")]] if point.get("type").is_given else [],
        )
        for name, point in points.items()
    }


def _arcs(file: XmlFile, path: Element, start: Place, end: Place) -> list[Lane]:
    keys = file.attributes(path)
    if keys.get("locked").flag():
        return []
    straight = math.hypot((end.x or 0) - (start.x or 0), (end.y or 0) - (start.y or 0))
    length = keys.get("length").number(0, least=0) / _MM or straight
    doors = [file.attributes(each)["locationName"].text() for each in path.findall("peripheralOperation")]
    ways = [
        (start, end, keys["maxVelocity"].number(least=0)),
        (end, start, keys.get("maxReverseVelocity").number(0, least=0)),
    ]
    return [
        Lane(source.id, target.id, length, speed=limit / _MM, door=doors[0] if doors else None)
        for source, target, limit in ways
        if limit
    ]


def _operations(file: XmlFile, element: Element) -> set[str]:
    return {file.attributes(each)["name"].text().upper() for each in element.findall("allowedOperation")}


def _mark_locations(site: Site, file: XmlFile, places: dict[str, Place]) -> dict[str, list[str]]:
    """Tags the points that locations are linked to. Returns each location's points."""
    types = {name: _operations(file, each) for name, each in _by_name(file, "locationType").items()}
    points: dict[str, list[str]] = {}
    for name, location in _by_name(file, "location").items():
        keys = file.attributes(location)
        allowed = types[keys["type"].name_in(types, "location type")]
        points[name] = []
        for link in [] if keys.get("locked").flag() else location.findall("link"):
            place = places[file.attributes(link)["point"].name_in(places, "point")]
            operations = _operations(file, link) or allowed
            if "CHARGE" in operations:
                place.tags.append(CHARGER)
            if operations - {"CHARGE", "NOP"}:
                place.tags += [PICKUP, DROPOFF]
            place.tags.append(name)
            points[name].append(place.id)
    doors = {each.get("locationName") for each in file.root.iter("peripheralOperation")}
    site.leave_out(
        "Locations that are locked, or have no link",
        [name for name in points if not points[name] and name not in doors],
    )
    work = sorted({operation for allowed in types.values() for operation in allowed} - {"CHARGE", "NOP"})
    site.assume("A location with one of these operations takes pick-ups and drop-offs", work)
    return points


def _add_blocks(site: Site, file: XmlFile, members: dict[str, list[str]]) -> None:
    with_paths = []
    for name, block in _by_name(file, "block").items():
        kind = file.attributes(block).get("type")
        same_direction = kind.is_given and kind.name_in(_BLOCK_TYPES, "type") == "SAME_DIRECTION_ONLY"
        named = [file.attributes(each)["name"].name_in(members, "member") for each in block.findall("member")]
        places = [id for member in named for id in members[member] if id in site.places]
        if places:
            site.blocks.append(Block(name, list(dict.fromkeys(places)), same_direction))
        if any(len(members[member]) > 1 for member in named):
            with_paths.append(name)
    site.assume("A block with a path also covers the path's two ends", with_paths)


def _add_vehicles(site: Site, file: XmlFile, chosen: str | None) -> None:
    vehicles = _by_name(file, "vehicle")
    if chosen is not None and chosen not in vehicles:
        raise unknown("vehicle", chosen, vehicles, "--vehicle")
    speeds = set()
    lengths = {0.0}
    for vehicle in [vehicles[chosen]] if chosen else vehicles.values():
        box = vehicle.find("boundingBox")
        speeds.add(file.attributes(vehicle).get("maxVelocity").number(0, least=0) / _MM)
        lengths.add(file.attributes(vehicle if box is None else box).get("length").number(0, least=0) / _MM)
    spacing = max(lengths) + _GAP if max(lengths) else None
    site.fleet = Fleet(len(vehicles) or None, lowest(speeds), spacing=spacing)
    if spacing:
        site.assumed.append(f"Vehicles keep {_GAP:g} m apart.")
    if len(speeds) > 1:
        site.assumed.append("All vehicles are as slow as the slowest. Choose one with --vehicle.")
    if vehicles:
        site.left_out.append("Batteries, since the model gives neither their range nor their time to charge.")
