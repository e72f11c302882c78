"""A palace's floor with its names: what users write goes in, arrays come out."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.errors import InputError, unknown
from palace_gym.files.limits import MAX_CAPACITY, MAX_DEGREE, MAX_NODES, refuse_over
from palace_gym.files.schema import validate
from palace_gym.files.yaml_file import Source
from palace_gym.palace import grid
from palace_gym.palace import other_graphs as exchange
from palace_gym.palace.corridors import Way, expand
from palace_gym.palace.floor import Floor, build_floor, edge_between
from palace_gym.palace.parts import Block, Drawing, Edge, Node
from palace_gym.palace.relations import Relation
from palace_gym.palace.zones import partition


class Ride(NamedTuple):
    lift: int
    origin: int  # stops, by their place in the lift's list
    destination: int


class BlockNodes(NamedTuple):
    id: str
    nodes: Ints
    capacity: int
    same_direction: bool


class Palace:
    """An immutable floor. Nodes are numbered from 0, and `ids[node]` is a node's name."""

    ids: list[str]
    floor: Floor
    zones: list[str]
    positions: Floats  # x, y; NaN where a node has none
    tags: dict[str, Ints]

    def __init__(self, drawing: Drawing, source: Source | None = None) -> None:
        source = source or Source("")
        self.drawing = drawing
        self.nodes: list[Node] = []  # those written, then the waypoints; none on a grid
        self.cells: Ints | None = None  # on a grid, the node at each [y, x]
        self.doors: dict[int, tuple[str, ...]] = {}  # the tokens that a floor edge needs
        self.corridors: dict[int, Edge] = {}  # the written edge that a waypoint lies on
        self.measured: dict[int, Way] = {}  # the floor edges that have a length or a limit
        self.lifts = drawing.lifts or ()
        self.rides: dict[int, Ride] = {}  # the floor edges that are rides in a lift
        if drawing.grid and self.lifts:
            raise InputError(f"{source.place('palace', 'lifts')}: a grid has one level. Use nodes and edges.")
        if drawing.grid:
            self._lay_grid(drawing.grid, source)
        elif drawing.nodes:
            self._lay_graph(drawing.nodes, drawing.edges or (), source)
        else:
            raise InputError(f"{source.place('palace')}: the floor is empty. Give it nodes and edges.")
        self.blocks = [
            self._block(number, block, source) for number, block in enumerate(drawing.blocks or ())
        ]

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Palace":
        """From `{"nodes": [...], "edges": [...]}` or `{"grid": [...]}`, as in a scenario."""
        return cls(validate(Drawing, data, Source(""), ("palace",)))

    def to_dict(self) -> dict[str, Any]:
        return self.drawing.model_dump(mode="json", by_alias=True, exclude_defaults=True)

    @classmethod
    def from_networkx(cls, graph: Any) -> "Palace":
        """Any NetworkX graph. The keys of a scenario's nodes and edges are read from its attributes."""
        return cls(exchange.from_networkx(graph))

    def to_networkx(self) -> Any:
        """A `DiGraph` of the floor as written, with an arc for each way that can be walked."""
        if self.cells is None:
            return exchange.to_networkx(self.drawing.nodes or (), self.drawing.edges or ())
        tags = {node: (tag,) for tag, members in self.tags.items() for node in members.tolist()}
        places = enumerate(zip(self.ids, self.positions.tolist(), strict=True))
        nodes = [Node(id=id, x=x, y=y, tags=tags.get(node, ())) for node, (id, (x, y)) in places]
        pairs = zip(self.floor.tail.tolist(), self.floor.head.tolist(), strict=True)
        return exchange.to_networkx(
            nodes, [Edge(source=self.ids[a], target=self.ids[b]) for a, b in pairs if a < b]
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Palace of {len(self):,} nodes in {len(self.zones)} zones>"

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: node for node, name in enumerate(self.ids)}

    @cached_property
    def devices(self) -> dict[int, int]:
        """The duration of a run at each node that has a device."""
        return {number: node.device.duration for number, node in enumerate(self.nodes) if node.device}

    def node(self, name: str, place: str = "") -> int:
        """The number of the node with this id."""
        if name in self.index:
            return self.index[name]
        if self.cells is None:
            raise unknown("node", name, self.ids[:10_000], place)
        height, width = self.cells.shape
        raise InputError(
            f"{place}{': ' if place else ''}'{name}' is in a wall or off the {width} × {height} map. "
            "Name a free cell as x,y, where x is the column; quote it inside a YAML list."
        )

    def select(self, names: str | Sequence[str], place: str = "") -> Ints:
        """The nodes meant by a tag, an id, a zone, or a list of ids."""
        if not isinstance(names, str):
            return np.array([self.node(name, place) for name in names], np.int32)
        if names in self.tags:
            return self.tags[names]
        if names in self.index or (self.cells is not None and "," in names):
            return self.select([names], place)
        if names in self.zones:
            return np.flatnonzero(self.floor.zone == self.zones.index(names)).astype(np.int32)
        ids = self.ids[:10_000] if self.cells is None else []
        raise unknown("tag or node", names, [*self.tags, *ids], place)

    def describe(self, node: int) -> str:
        """A node in the user's terms: a waypoint also names the edge that was written."""
        if edge := self.corridors.get(node):
            return f"{self.ids[node]} (on the edge from {edge.source} to {edge.target})"
        return self.ids[node]

    def edge(self, tail: int, head: int) -> int:
        """The floor edge from one node to another, or -1."""
        return edge_between(self.floor, tail, head)

    def _lay_grid(self, rows: Sequence[str], source: Source) -> None:
        grid.check_rows(rows, len(rows[0]), lambda y: source.place("palace", "grid", y))
        letters = grid.letters_of(rows)
        self.cells = grid.number_cells(letters)
        y, x = np.nonzero(self.cells >= 0)
        numbers = np.array([str(number) for number in range(max(letters.shape))], object)
        self.ids = ((numbers + ",")[x] + numbers[y]).tolist()
        self.positions = np.stack([x, y], axis=1).astype(float)
        self.tags = {tag: self.cells[letters == ord(tag)] for tag in grid.TAGS if ord(tag) in letters}
        tail, head, port = grid.grid_edges(self.cells)
        zone = self._assign_zones({}, tail, head)
        floor = build_floor(tail, head, port, np.zeros_like(port), np.ones_like(x), zone)
        self.floor = floor._replace(ports=len(grid.COMPASS))

    def _lay_graph(self, nodes: Sequence[Node], edges: Sequence[Edge], source: Source) -> None:
        size = len(nodes) + sum((edge.steps - 1) * edge.lanes for edge in edges)
        refuse_over(size, MAX_NODES, "nodes and waypoints", source.place("palace"))
        self.ids = []
        for number, node in enumerate(nodes):
            self._add_node(node, source, "nodes", number)
        ways = sorted(self._ways(edges, source), key=lambda way: self.index[way.tail])
        tail = np.array([self.index[way.tail] for way in ways], np.int32)
        head = np.array([self.index[way.head] for way in ways], np.int32)
        port = np.arange(len(ways)) - np.searchsorted(tail, tail)
        if len(ways):
            hub = int(tail[port.argmax()])
            refuse_over(
                int(port.max()) + 1, MAX_DEGREE, f"edges at '{self.ids[hub]}'", source.place("palace")
            )
        self.doors = {edge: way.tokens for edge, way in enumerate(ways) if way.tokens}
        self.measured = {edge: way for edge, way in enumerate(ways) if way.edge.length or way.edge.speed}
        self.positions = np.array([(node.x, node.y) for node in self.nodes], float)
        tagged = defaultdict(list)
        named = {}
        for number, node in enumerate(self.nodes):
            for tag in dict.fromkeys(node.tags):
                tagged[tag].append(number)
            if name := node.zone or node.wing:
                named[number] = name
        self.tags = {tag: np.array(members, np.int32) for tag, members in tagged.items()}
        relation = np.array([Relation[way.edge.relation] for way in ways], np.int32)
        capacity = np.array([node.capacity for node in self.nodes])
        self.floor = build_floor(tail, head, port, relation, capacity, self._assign_zones(named, tail, head))
        for number, lift in enumerate(self.lifts):
            for (origin, start), (destination, end) in permutations(enumerate(lift.stops), 2):
                self.rides[self.edge(self.index[start], self.index[end])] = Ride(number, origin, destination)

    def _block(self, number: int, block: Block, source: Source) -> BlockNodes:
        """The waypoints between two of its places belong to it."""
        place = source.place("palace", "blocks", number, "places")
        nodes = set(np.concatenate([self.select(name, place) for name in block.places]).tolist())
        nodes |= {
            waypoint
            for waypoint, edge in self.corridors.items()
            if self.index[edge.source] in nodes and self.index[edge.target] in nodes
        }
        capacity = block.capacity or (MAX_CAPACITY if block.same_direction else 1)
        return BlockNodes(block.id, np.array(sorted(nodes), np.int32), capacity, block.same_direction)

    def _add_node(self, node: Node, source: Source, *path: str | int) -> None:
        if self.index.setdefault(node.id, len(self.ids)) != len(self.ids):
            raise InputError(
                f"{source.place('palace', *path)}: the id '{node.id}' is used twice. Rename one."
            )
        self.nodes.append(node)
        self.ids.append(node.id)

    def _ways(self, edges: Sequence[Edge], source: Source) -> list[Way]:
        ways: list[Way] = []
        joined: set[tuple[str, str]] = set()
        written = [(("edges", number), edge) for number, edge in enumerate(edges)]
        for number, lift in enumerate(self.lifts):
            written += [(("lifts", number), Edge(source=a, target=b)) for a, b in combinations(lift.stops, 2)]
        for path, edge in written:
            place = source.place("palace", *path)
            start, end = (self.nodes[self.node(name, place)] for name in (edge.source, edge.target))
            directions = {(start.id, end.id)} if edge.one_way else {(start.id, end.id), (end.id, start.id)}
            if start is end:
                raise InputError(f"{place}: this edge joins '{start.id}' to itself. Remove it.")
            if directions & joined and path[0] == "lifts":
                raise InputError(
                    f"{place}: '{start.id}' and '{end.id}' are already joined, by an edge or another lift. "
                    "Remove that edge, or give each lift stops of its own."
                )
            if directions & joined:
                raise InputError(
                    f"{place}: '{start.id}' and '{end.id}' are already joined. Keep one edge; "
                    "it is two-way unless it says `one_way: true`."
                )
            if edge.lanes > 1 and edge.steps == 1:
                raise InputError(f"{place}: lanes need room to pass in. Give this edge `steps: 2` or more.")
            joined |= directions
            waypoints, moves = expand(edge, start, end)
            for waypoint in waypoints:
                self.corridors[len(self.ids)] = edge
                self._add_node(waypoint, source, *path)
            ways += moves
        return ways

    def _assign_zones(self, named: dict[int, str], tail: Ints, head: Ints) -> Ints:
        numbers = {name: number for number, name in enumerate(dict.fromkeys(named.values()))}
        zone = np.full(len(self.ids), -1, np.int32)
        zone[list(named)] = [numbers[name] for name in named.values()]
        self.zones = list(numbers)
        if (unnamed := zone < 0).any():
            part = partition(unnamed, tail, head)
            zone[unnamed] = part[unnamed] + len(self.zones)
            self.zones += [f"part {number}" for number in range(part.max() + 1)]
        return zone
