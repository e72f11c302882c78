"""A floor as shapes: wings, rooms, corridors and doors. The replay and the pictures both draw this.

The unit of length is the space that one agent takes, and y points down. Each level is drawn as a wing.
"""

import math
from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull, KDTree

from palace_gym.compiled import Floats, Ints
from palace_gym.palace.floor import NO_EDGE
from palace_gym.palace.graph import Palace
from palace_gym.palace.parts import Edge
from palace_gym.palace.relations import Relation
from palace_gym.report.pictures.positions import lay_out, side_by_side

SHAPES = ("room", "junction", "closet", "waypoint", "cell")
ROOM, JUNCTION, CLOSET, WAYPOINT, CELL = range(5)
MOST_SEATS = 63  # drawn apart in one room; further agents share them
LANE_WIDTH = 0.84

_WIDEST_ROOM = 4
_WALL = 0.1  # between a seat and the room's side
_WING_MARGIN = 0.7
_LEAST_STRAIGHT = 0.5  # the straight line as a share of a typical edge's length
_ALIKE = 0.9  # the cosine between two directions that are too near for two doors
_TURNS = np.exp(0.25j * np.pi * np.array([0, -1, 1, -2, 2, -3, 3, 4]))
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class Wing(NamedTuple):
    name: str
    outline: Floats


class FloorPlan:
    """Each array has a row for every node."""

    places: Floats  # x, y of the centre
    halves: Floats  # half the width and height
    seating: Ints  # the columns and rows in which its agents stand
    shapes: Ints  # an index into SHAPES
    wing_of: Ints  # an index into `wings`, or -1

    def __init__(self, palace: Palace) -> None:
        self.palace = palace
        seats = np.minimum(palace.floor.capacity, MOST_SEATS)
        columns = np.ceil(np.sqrt(seats)).astype(int)
        self.seating = np.stack([columns, -(-seats // columns)], axis=1)
        self.halves = self.seating * (self.seat_sizes / 2)[:, None]
        self.metres: float | None = None  # in the unit of length, on a floor that is drawn to scale
        self.wings: list[Wing] = []
        self.wing_of = np.full(len(palace), -1)
        if palace.cells is not None:
            self.places = palace.positions
            self.shapes = np.full(len(palace), CELL)
            return
        self.shapes = np.array([SHAPES.index(node.kind) for node in palace.nodes])
        self.halves = np.where((self.shapes >= CLOSET)[:, None], self.halves, self.halves + _WALL)
        self._written = len(palace) - len(palace.corridors)
        names = [", ".join(filter(None, (node.level, node.wing or node.zone))) for node in palace.nodes]
        numbers = {name: number for number, name in enumerate(dict.fromkeys(filter(None, names)))}
        self.wing_of = np.array([numbers[name] if name else -1 for name in names])
        self.places = np.zeros((len(palace), 2))
        self._place_rooms()
        self._place_waypoints()
        self.wings = list(map(Wing, numbers, self._outlines(len(numbers))))

    @property
    def seat_sizes(self) -> Floats:
        return np.asarray(np.minimum(1.0, _WIDEST_ROOM / self.seating[:, 0]))

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, right, bottom."""
        if self.palace.cells is not None:
            height, width = self.palace.cells.shape
            return -0.5, -0.5, width - 0.5, height - 0.5
        parts = [self.places - self.halves, self.places + self.halves, *(wing.outline for wing in self.wings)]
        points = np.concatenate(parts)
        (left, top), (right, bottom) = points.min(axis=0) - 0.8, points.max(axis=0) + 0.8
        return float(left), float(top), float(right), float(bottom)

    @property
    def corridors(self) -> Ints:
        """The floor edges to draw: one for each two-way pair, but for rides. A grid has none."""
        floor = self.palace.floor
        is_drawn = (floor.tail < floor.head) | (floor.reverse == NO_EDGE)
        is_drawn[list(self.palace.rides)] = False
        return np.flatnonzero(is_drawn & (self.palace.cells is None))

    def along(self, edges: Ints) -> tuple[Floats, Floats]:
        """For each floor edge, the middle of the part that lies between its rooms, and its direction."""
        start, end = self._between(self.palace.floor.tail[edges], self.palace.floor.head[edges])
        return (start + end) / 2, _unit(
            self.places[self.palace.floor.head[edges]] - self.places[self.palace.floor.tail[edges]]
        )

    def seated(self, nodes: Ints, seats: Ints) -> Floats:
        """Where agents stand, from their nodes and their seats there."""
        seating = self.seating[nodes]
        row, column = np.divmod(seats, seating[..., 0])
        within = np.stack([column, row], axis=-1) - (seating - 1) / 2
        return np.asarray(self.places[nodes] + within * self.seat_sizes[nodes][..., None])

    def _place_rooms(self) -> None:
        palace = self.palace
        written = self._written
        rides = [Edge(source=a, target=b) for lift in palace.lifts for a, b in pairwise(lift.stops)]
        edges = [*(palace.drawing.edges or ()), *rides]
        pairs = [(palace.index[edge.source], palace.index[edge.target]) for edge in edges]
        ends = np.array(pairs, int).reshape(-1, 2)
        tail, head = ends.T
        is_closet = self.shapes[:written] == CLOSET
        # Long corridors are drawn longer, though not so long that the rooms vanish.
        length = np.array([3 + 1.5 * (edge.steps - 1) ** 0.75 for edge in edges])
        length = length * np.where(is_closet[tail] | is_closet[head], 0.55, 1)
        length = length * np.where(self.wing_of[tail] != self.wing_of[head], 1.5, 1)
        places = lay_out(self._given_places(), tail, head, length)
        degree = np.bincount(ends.ravel(), minlength=written)
        is_annex = is_closet & (degree == 1)
        is_annex[ends[is_annex[tail] & is_annex[head]].ravel()] = False
        rooms = np.flatnonzero(~is_annex)
        gap = 2.0 if is_annex.sum() > len(rooms) / 4 else 1.0
        unit = self._unit_of(places, rooms, gap)
        self.metres = unit if self._is_in_metres else None
        self.places[:written] = (places - places.min(axis=0)) / unit
        annex, room = np.concatenate([ends[is_annex[tail]], ends[is_annex[head]][:, ::-1]]).reshape(-1, 2).T
        halls = ends[~is_annex[tail] & ~is_annex[head]]
        away = self._clear_of(np.concatenate([halls, halls[:, ::-1]]), room, annex)
        clear = _reach(self.halves[room] + self.halves[annex] + 0.06, away)
        distance = np.maximum(clear, np.linalg.norm(self.places[annex] - self.places[room], axis=1))
        self.places[annex] = self.places[room] + away * distance[:, None]

    @cached_property
    def _is_in_metres(self) -> bool:
        """Whether the positions agree with the edges' lengths. Then they are a map's, and y points up."""
        palace = self.palace
        ratios = [
            math.dist(*palace.positions[[palace.index[edge.source], palace.index[edge.target]]]) / edge.length
            for edge in palace.drawing.edges or ()
            if edge.length
        ]
        return bool(ratios) and bool(_LEAST_STRAIGHT < np.median(ratios) < 1 / _LEAST_STRAIGHT)

    def _given_places(self) -> Floats:
        nodes = self.palace.nodes[: self._written]
        given = self.palace.positions[: self._written] * [1, -1 if self._is_in_metres else 1]
        is_placed = ~np.isnan(given).any(axis=1)
        if len(nodes) > 1 and is_placed.all() and not np.ptp(given, axis=0).any():
            return np.full_like(given, np.nan)
        placed = [nodes[node].level for node in np.flatnonzero(is_placed)]
        numbers = {level: number for number, level in enumerate(dict.fromkeys(placed))}
        if len(numbers) > 1:
            given[is_placed] = side_by_side(given[is_placed], np.array([numbers[level] for level in placed]))
        return np.asarray(given)

    def _clear_of(self, halls: Ints, room: Ints, annex: Ints) -> Floats:
        """The direction from each room to its closet: turned by eighths, until it is free of halls."""
        away = _unit(self.places[annex] - self.places[room])
        ways = defaultdict(list)
        directions = _unit(self.places[halls[:, 1]] - self.places[halls[:, 0]])
        for node, direction in zip(halls[:, 0].tolist(), directions, strict=True):
            ways[node].append(direction)
        for node, direction in zip(room.tolist(), away, strict=True):
            turned = complex(*direction) * _TURNS
            choices = np.stack([turned.real, turned.imag], axis=1)
            is_free = (np.reshape(ways[node], (-1, 2)) @ choices.T < _ALIKE).all(axis=0)
            direction[:] = choices[is_free.argmax()]
            ways[node].append(direction)
        return away

    def _unit_of(self, places: Floats, rooms: Ints, gap: float) -> float:
        """The length of a seat in the floor's own units, at which all but a few rooms keep their gap."""
        if len(rooms) < 2:
            return 1.0
        neighbours = list(range(2, min(len(rooms), 5) + 1))
        apart, nearest = KDTree(places[rooms]).query(places[rooms], neighbours, p=np.inf)
        sizes = self.halves[rooms].max(axis=1)
        fits = np.where(apart > 0, apart / (sizes[:, None] + sizes[nearest] + gap), np.inf).min(axis=1)
        return float(np.percentile(fits[np.isfinite(fits)], 5)) if np.isfinite(fits).any() else 1.0

    def _place_waypoints(self) -> None:
        """Evenly between the two rooms' walls, and with several lanes side by side."""
        chains = defaultdict(list)
        for node, edge in self.palace.corridors.items():
            chains[edge].append(node)
        for edge, nodes in chains.items():
            source, target = (np.array([self.palace.index[name]]) for name in (edge.source, edge.target))
            (start,), (end,) = self._between(source, target)
            x, y = _unit(self.places[target] - self.places[source])[0]
            shares = (np.arange(edge.steps - 1)[:, None] + 0.5) / (edge.steps - 1)
            for lane, chain in enumerate(np.reshape(nodes, (edge.lanes, -1))):
                is_back = lane % 2 == 1 and not edge.one_way
                aside = ((edge.lanes - 1) / 2 - lane) * (LANE_WIDTH + 0.12) * np.array([-y, x])
                self.places[chain] = start + (1 - shares if is_back else shares) * (end - start) + aside

    def _between(self, tail: Ints, head: Ints) -> tuple[Floats, Floats]:
        """Where the line from centre to centre leaves one room and enters the other."""
        direction = _unit(self.places[head] - self.places[tail])
        start, end = (_reach(self.halves[nodes], direction)[:, None] * direction for nodes in (tail, head))
        return self.places[tail] + start, self.places[head] - end

    def _outlines(self, count: int) -> list[Floats]:
        """Boxes where those do not overlap, and else hulls."""
        written = slice(self._written)
        corners = self.places[written, None] + _CORNERS * (self.halves[written, None] + _WING_MARGIN)
        order = np.argsort(self.wing_of[written], kind="stable")
        members = np.split(order, np.searchsorted(self.wing_of[order], np.arange(count)))[1:]
        points = [corners[nodes].reshape(-1, 2) for nodes in members]
        low = np.array([own.min(axis=0) for own in points]).reshape(-1, 2)
        high = np.array([own.max(axis=0) for own in points]).reshape(-1, 2)
        slack = 2 * _WING_MARGIN
        outlines = []
        for wing, own in enumerate(points):
            is_clear = ((low + slack < high[wing]) & (low[wing] + slack < high)).all(axis=1).sum() <= 1
            box = np.where(_CORNERS < 0, low[wing], high[wing])
            outlines.append(box if is_clear else own[ConvexHull(own).vertices])
        return outlines

    def is_tunnel(self, edges: Ints) -> Ints:
        return np.asarray(self.palace.floor.relation[edges] == Relation.TUNNEL)


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 0, vectors / np.maximum(lengths, 1e-300), [1.0, 0.0])


def _reach(halves: Floats, direction: Floats) -> Floats:
    """From a box's centre to its side."""
    return np.asarray((halves / np.maximum(abs(direction), 1e-9)).min(axis=1))
