"""Where drawers stand: wings, rooms and closets, and the order of the drawers in a room."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import scipy.sparse

from palace_gym.compiled import Flags, Ints
from palace_gym.memory.arithmetic import unit_rows
from palace_gym.memory.notes import Note
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind, Status
from palace_gym.palace.relations import Relation

_DEFAULT_WING = "main"
_HOLDS = {
    Kind.DRAWER: Relation.HAS_DRAWER,
    Kind.CLOSET: Relation.HAS_CLOSET,
    Kind.ROOM: Relation.HAS_ROOM,
    Kind.WING: Relation.CONTAINS,
}


class Location(NamedTuple):
    """Ids, from the wing down."""

    wing: str
    room: str
    closet: str
    drawer: str


def location(graph: Graph, drawer: int) -> Location:
    parent = graph.nodes["parent"]
    closet = parent[drawer]
    return Location(*graph.ids([parent[parent[closet]], parent[closet], closet, drawer]))


def in_reading_order(graph: Graph, drawers: Ints) -> tuple[Ints, Flags]:
    """The drawers room by room, and for each whether it carries on from the one before.

    A fact or an agent's note stands alone, so that nobody can write into another's passage.
    """
    nodes = graph.nodes
    alone = np.array(
        [bool(graph.notes[drawer].agent or graph.notes[drawer].subject) for drawer in drawers], bool
    )
    keys = np.stack(
        [
            nodes["position"][drawers],
            alone,
            nodes["batch"][drawers],
            nodes["parent"][nodes["parent"][drawers]],
        ]
    )
    order = np.lexsort(keys)
    carries_on = np.zeros(len(drawers), bool)
    carries_on[1:] = np.all(np.diff(keys[1:, order]) == 0, axis=0)
    return drawers[order], carries_on & ~alone[order]


class DrawerPlacer:
    """Finds each drawer its closet, making the wing, room and closet where they are new."""

    def __init__(self, graph: Graph, settings: Settings) -> None:
        self._graph = graph
        self._settings = settings
        parent = graph.nodes["parent"]
        closets = parent[graph.live(Kind.DRAWER) & (parent >= 0)]
        self._held = Counter([*closets.tolist(), *parent[closets].tolist()])
        self._first_with_space: dict[str, int] = {}

    def place(self, drawer: int) -> None:
        note = self._graph.notes[drawer]
        settings = self._settings
        wing = self._child(
            self._node("@palace", "palace", Kind.PALACE, -1), Kind.WING, note.wing or _DEFAULT_WING
        )
        room = self._child(wing, Kind.ROOM, note.room, settings.room_size)
        closet = self._child(room, Kind.CLOSET, note.closet, settings.closet_size)
        self.put(drawer, closet)

    def put(self, drawer: int, closet: int) -> None:
        parent = self._graph.nodes["parent"]
        parent[drawer] = closet
        self._held.update((closet, int(parent[closet])))

    def _child(self, parent: int, kind: Kind, name: str, size: int = 0) -> int:
        """The child of this name; without a name, the first numbered one that has space."""
        above = self._graph.notes[parent].id.partition("/")[2]
        prefix = f"@{kind.name.lower()}/{above}{'/' if above else ''}"
        if name:
            return self._node(prefix + name.replace("%", "%25").replace("/", "%2F"), name, kind, parent)
        for number in count(self._first_with_space.get(prefix, 1)):
            child = self._node(f"{prefix}~{number}", "", kind, parent)
            if self._held[child] < size:
                self._first_with_space[prefix] = number
                break
        return child

    def _node(self, name: str, text: str, kind: Kind, parent: int) -> int:
        graph = self._graph
        if name not in graph.number:
            node = graph.add_node(Note(text, name), kind, self._settings.threshold)
            graph.nodes["parent"][node] = parent
        return graph.number[name]


def rebuild_structure(graph: Graph, closets: Sequence[int], settings: Settings) -> None:
    """After drawers came to or left these closets: renew the links and the embeddings above them."""
    nodes = graph.nodes
    links = graph.links
    parent = nodes["parent"]
    graph.cut((links["relation"] == Relation.HAS_DRAWER) & (parent[links["target"]] != links["source"]))
    holders = np.unique(np.array(closets, np.int64))
    _chain(graph, np.unique(parent[holders]), settings)
    for kind, relation in _HOLDS.items():
        children = np.flatnonzero(graph.live(kind) & np.isin(parent, holders))
        graph.connect(np.stack([parent[children], children], axis=1), relation, settings.structure_weight)
        entries = np.ones(len(children), np.float32), (np.searchsorted(holders, parent[children]), children)
        graph.vectors[holders] = unit_rows(
            scipy.sparse.csr_array(entries, (len(holders), len(graph))) @ graph.vectors
        )
        graph.touch(holders)
        holders = np.unique(parent[holders])


def _chain(graph: Graph, rooms: Ints, settings: Settings) -> None:
    """Make PRECEDES follow the present order in these rooms."""
    nodes = graph.nodes
    links = graph.links
    in_rooms = (nodes["kind"] == Kind.DRAWER) & np.isin(nodes["parent"][nodes["parent"]], rooms)
    order, carries_on = in_reading_order(graph, np.flatnonzero(in_rooms & (nodes["status"] < Status.REMOVED)))
    pairs = np.stack([np.roll(order, 1), order], axis=1)[carries_on]
    following = np.full(len(graph), -1)
    following[pairs[:, 0]] = pairs[:, 1]
    stale = (following[links["source"]] != links["target"]) & graph.touching(np.flatnonzero(in_rooms))
    graph.cut(stale & (links["relation"] == Relation.PRECEDES))
    graph.connect(pairs, Relation.PRECEDES, settings.content_weight)
