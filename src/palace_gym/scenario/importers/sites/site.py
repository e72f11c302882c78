"""A site as any of the formats describes it, in metres and seconds."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

CHARGER = "charger"
PARKING = "parking"
PICKUP = "pickup"
DROPOFF = "dropoff"
HOLDING = "holding"
PASSTHROUGH = "passthrough"

_MOST_NAMED = 6
_SHORTEST_LANE = 0.001  # two places may share a position

_Key = TypeVar("_Key", bound=Hashable)


@dataclass
class Place:
    id: str
    x: float | None = None
    y: float | None = None
    level: str | None = None
    tags: list[str] = field(default_factory=list)  # those above, and the names of its stations
    is_named: bool = True  # false if we made up its id
    keys: dict[str, Any] = field(default_factory=dict)  # further keys of a scenario's node

    def as_node(self) -> dict[str, Any]:
        keys = {"id": self.id, "level": self.level, "x": self.x, "y": self.y}
        return _given(keys | {"tags": list(dict.fromkeys(self.tags)) or None}) | self.keys


@dataclass(frozen=True)
class Lane:
    source: str
    target: str
    length: float | None
    one_way: bool = True
    speed: float | None = None  # a limit
    speed_share: float | None = None  # a limit, as a share of the robot's own speed
    door: str | None = None
    depends_on_load: bool = False  # only loaded robots may pass, or only empty ones
    keys: dict[str, Any] = field(default_factory=dict)  # further keys of a scenario's edge

    def reversed(self) -> "Lane":
        return replace(self, source=self.target, target=self.source)

    def as_edge(self) -> dict[str, Any]:
        keys = {
            "from": self.source,
            "to": self.target,
            "length": self.length,
            "one_way": self.one_way or None,
        }
        return _given(keys | {"speed": self.speed, "door": self.door}) | self.keys


class Block(NamedTuple):
    id: str
    places: list[str]
    same_direction: bool = False  # else it admits one robot


class Lift(NamedTuple):
    id: str
    stops: list[str]  # its cabin on each level, from the lowest
    ride: float  # between adjacent stops


class Battery(NamedTuple):
    watt_hours: float
    idle_watts: float
    newtons: float  # of rolling friction
    charge: float  # the time to fill it
    threshold: float

    def metres(self, speed: float) -> float:
        """How far a full one lasts in steady driving."""
        return self.watt_hours * 3600 / (self.idle_watts + self.newtons * speed) * speed


class Fleet(NamedTuple):
    """What a file says of the robots."""

    size: int | None = None
    speed: float | None = None
    turn: float | None = None  # the time of a quarter turn
    spacing: float | None = None
    battery: Battery | None = None


class Grid(NamedTuple):
    rows: list[str]
    cell: float


@dataclass
class Site:
    """It has places and lanes, or else a grid."""

    format: str
    places: dict[str, Place] = field(default_factory=dict)
    lanes: list[Lane] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    lifts: list[Lift] = field(default_factory=list)
    grid: Grid | None = None
    fleet: Fleet = field(default_factory=Fleet)
    left_out: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)

    def lay(self, places: Iterable[Place], arcs: Iterable[Lane]) -> None:
        """Take the arcs as lanes, with the places that lie on them. Opposite arcs make one two-way lane."""
        self.lanes = self._paired(self._distinct(arcs))
        self.keep_on_lanes(places)

    def keep_on_lanes(self, places: Iterable[Place]) -> None:
        ends = {end for lane in self.lanes for end in (lane.source, lane.target)}
        places = list(places)
        self.places = {place.id: place for place in places if place.id in ends}
        self.leave_out("Places on no lane", [place.id for place in places if place.id not in ends])

    def leave_out(self, what: str, names: Iterable[str]) -> None:
        if listing := listed(names):
            self.left_out.append(f"{what}: {listing}.")

    def assume(self, what: str, names: Iterable[str]) -> None:
        if listing := listed(names):
            self.assumed.append(f"{what}: {listing}.")

    def tagged(self, tag: str) -> list[str]:
        return [place.id for place in self.places.values() if tag in place.tags]

    def unique_ids(self, names: Mapping[_Key, str]) -> dict[_Key, str]:
        """The first bearer of a name keeps it, and the others get `_2`, `_3` and so on."""
        taken = set(names.values())
        bearers = Counter[str]()
        ids = {}
        for key, name in names.items():
            bearers[name] += 1
            while bearers[name] > 1 and f"{name}_{bearers[name]}" in taken:
                bearers[name] += 1
            ids[key] = name if bearers[name] == 1 else f"{name}_{bearers[name]}"
            taken.add(ids[key])
        self.assume("Repeated names got a number", [ids[key] for key in ids if ids[key] != names[key]])
        return ids

    def counts(self) -> dict[str, Any]:
        if self.grid:
            rows = self.grid.rows
            lines = [*rows, *map("".join, zip(*rows, strict=True))]
            places = sum(row.count(".") for row in rows)
            lanes = sum(len(run) - 1 for line in lines for run in line.split("@") if run)
            lengths = [lanes * self.grid.cell]
        else:
            places = len(self.places)
            lanes = len(self.lanes)
            lengths = [lane.length for lane in self.lanes if lane.length is not None]
        return {
            "places": places,
            "lanes": lanes,
            "one_way_lanes": sum(lane.one_way for lane in self.lanes),
            "metres": round(sum(lengths), 2) if lengths else None,
            "chargers": len(self.tagged(CHARGER)),
            "lifts": len(self.lifts),
            "parking": len(self.tagged(PARKING)),
            "lanes_with_doors": sum(lane.door is not None for lane in self.lanes),
            "blocks": len(self.blocks),
        }

    def _distinct(self, arcs: Iterable[Lane]) -> dict[tuple[str, str], Lane]:
        """Without loops, and with the shortest of parallel arcs."""
        kept: dict[tuple[str, str], Lane] = {}
        loops = []
        repeats = []
        for arc in arcs:
            if arc.source == arc.target:
                loops.append(arc.source)
                continue
            if arc.length is not None:
                arc = replace(arc, length=max(arc.length, _SHORTEST_LANE))
            earlier = kept.setdefault((arc.source, arc.target), arc)
            if earlier is not arc:
                repeats.append(between(arc))
                kept[arc.source, arc.target] = min(earlier, arc, key=lambda each: each.length or 0)
        self.leave_out("Lanes from a place to itself", loops)
        self.leave_out("Repeated lanes, but for the shortest", repeats)
        return kept

    def _paired(self, arcs: dict[tuple[str, str], Lane]) -> list[Lane]:
        lanes: dict[tuple[str, str], Lane] = {}
        unequal = []
        for (source, target), arc in arcs.items():
            out = lanes.get((target, source))
            if out is None:
                lanes[source, target] = arc
                continue
            lane = lanes[target, source] = _two_way(out, arc)
            is_as_long = abs((out.length or 0) - (arc.length or 0)) <= 0.01 * (lane.length or 0)
            if not is_as_long or (out.speed, out.speed_share) != (arc.speed, arc.speed_share):
                unequal.append(between(lane))
        self.assume("Where a lane's two ways differ, both have the mean length and the lower limit", unequal)
        return list(lanes.values())


def between(lane: Lane) -> str:
    return f"{lane.source} to {lane.target}"


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - _MOST_NAMED:,} more" if len(distinct) > _MOST_NAMED else ""
    return ", ".join(distinct[:_MOST_NAMED]) + more


def lowest(limits: Iterable[float | None]) -> float | None:
    """Of limits, where 0 or None is no limit."""
    return min(filter(None, limits), default=None)


def _two_way(out: Lane, back: Lane) -> Lane:
    return replace(
        out,
        one_way=False,
        length=(out.length + back.length) / 2 if out.length and back.length else out.length or back.length,
        speed=lowest([out.speed, back.speed]),
        speed_share=lowest([out.speed_share, back.speed_share]),
        door=out.door or back.door,
        depends_on_load=out.depends_on_load or back.depends_on_load,
    )


def _given(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}
