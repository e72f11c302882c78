"""A memory's nodes and links, as growable arrays that remember which rows have changed."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from palace_gym.compiled import Flags, Floats, Ints
from palace_gym.memory.notes import WORD_PREFIX, Note
from palace_gym.memory.text.embedders import DIMENSIONS
from palace_gym.palace.links import Rows, rows
from palace_gym.palace.relations import Relation


class Kind(IntEnum):
    PALACE = 0
    WING = 1
    ROOM = 2
    CLOSET = 3
    DRAWER = 4
    ENTITY = 5
    WORD = 6  # from a question, learned as a way to its answer
    HUB = 7  # of a hyperedge


class Status(IntEnum):
    LIVE = 0
    QUARANTINED = 1
    SUPERSEDED = 2
    REMOVED = 3  # by the owner; building again does not bring it back. From here on, a drawer is erased
    GONE = 4  # from its file, or forgotten


class Origin(IntEnum):
    READ = 0  # from the notes, at its first weight
    REWEIGHTED = 1
    LEARNED = 2
    MEMBERSHIP = 3  # joins a hub to a member, and lasts as long as the hub


NODE = np.dtype(
    [
        ("kind", "i1"),
        ("status", "i1"),
        ("type", "i1"),
        ("subtype", "i1"),
        ("parent", "i4"),
        ("batch", "i4"),  # the file or folder that it was built from, counted from 1
        ("position", "i4"),  # among the notes of its batch
        ("confirmations", "i4"),
        ("doubts", "i4"),
        ("refutations", "i4"),
        ("successor", "i4"),
        ("last_used", "f8"),  # seconds since 1970, or 0 for never
        ("threshold", "f8"),
        ("salience", "f8"),  # a hub's, as of `cycle`
        ("cycle", "i8"),
    ],
    align=True,
)
LINK = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("relation", "i1"),
        ("origin", "i1"),
        ("weight", "f8"),  # 0 marks a free row
        ("success", "f8"),  # pheromone
        ("cycle", "i8"),  # when it was last of use
    ],
    align=True,
)

# Indexed by relation: the links that activation crosses and that learning may change.
ASSOCIATIVE = np.isin(
    np.arange(len(Relation)),
    [Relation.SIMILAR_TO, Relation.REFERENCES, Relation.RELATES_TO, Relation.LINKED_BY],
)


@dataclass
class Bookkeeping:
    """What a memory keeps besides nodes and links. It is stored as JSON, under the name `ledger`."""

    embedder_revision: str = ""  # format 1 did not keep it
    language: str = ""  # that its builder named; else it is told from the notes
    batches: list[str] = field(default_factory=list)  # each file or folder, as seen from the store
    places: dict[str, str] = field(default_factory=dict)  # by batch: its full path when it was last read
    cycle: int = 0  # questions learned from
    consolidated_at: int = 0
    sitting_links: int = 0
    sitting_time: float = 0.0
    firings: dict[str, int] = field(default_factory=dict)  # by three ids, as JSON
    trails: dict[str, int] = field(default_factory=dict)
    telemetry: dict[str, float | None] = field(default_factory=dict)


class Graph:
    """Node numbers never shift. Whoever writes to `nodes` or `links` calls `touch` or `touch_links`."""

    def __init__(self) -> None:
        self.notes: list[Note] = []  # every node has one, for its id and its text
        self.number: dict[str, int] = {}
        self.private_words: set[int] = set()  # the learned words that name a scope or a user
        self.bookkeeping = Bookkeeping()
        self.edition = 0  # rises whenever what recall indexes may have changed
        self.has_erased = False  # text, since the changes were last forgotten
        self._nodes = np.zeros(0, NODE)
        self._vectors = np.zeros((0, DIMENSIONS), np.float32)
        self._links = np.zeros(0, LINK)
        self._link_count = 0
        self._changed_nodes = np.zeros(0, bool)
        self._changed_links = np.zeros(0, bool)
        self._adjacency: Rows | None = None

    def __len__(self) -> int:
        return len(self.notes)

    @property
    def nodes(self) -> NDArray[np.void]:
        return self._nodes[: len(self)]

    @property
    def vectors(self) -> Floats:
        return self._vectors[: len(self)]

    @property
    def links(self) -> NDArray[np.void]:
        return self._links[: self._link_count]

    def copy(self) -> "Graph":
        twin = Graph()
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        twin.bookkeeping = copy.deepcopy(self.bookkeeping)
        return twin

    def live(self, kind: Kind) -> Flags:
        return np.asarray((self.nodes["kind"] == kind) & (self.nodes["status"] == Status.LIVE))

    def kind(self, node: int) -> int:
        """As a plain number: comparing NumPy's own scalars with an enum is slow."""
        return int(self._nodes["kind"][node])

    def ids(self, nodes: Sequence[int] | Ints) -> list[str]:
        return [self.notes[node].id for node in nodes]

    def reserve(self, node_count: int) -> None:
        self._nodes = _with_room(self._nodes, node_count)
        self._vectors = _with_room(self._vectors, node_count)
        self._changed_nodes = _with_room(self._changed_nodes, node_count)

    def add_node(self, note: Note, kind: Kind, threshold: float, node: int | None = None) -> int:
        """Append a node, or put it in the place of another."""
        node = len(self) if node is None else node
        self.set_note(node, note)
        self._nodes[node] = 0
        record = self._nodes[node]
        record["kind"] = kind
        record["threshold"] = threshold
        record["parent"] = -1
        record["successor"] = -1
        self._vectors[node] = 0
        self._changed_nodes[node] = True
        return node

    def set_note(self, node: int, note: Note) -> None:
        if node == len(self):
            self.reserve(node + 1)
            self.notes.append(note)
            self._adjacency = None
        elif self.number.get(self.notes[node].id) == node:
            del self.number[self.notes[node].id]
        self.notes[node] = note
        self.number[note.id] = node
        self.private_words.discard(node)
        if (note.scope or note.user) and note.id.startswith(WORD_PREFIX):
            self.private_words.add(node)

    def set_status(self, nodes: ArrayLike, status: Status) -> None:
        chosen = np.asarray(nodes, np.int64)
        self.nodes["status"][chosen] = status
        self.touch(chosen)
        self.edition += bool(np.any(self.nodes["kind"][chosen] == Kind.DRAWER))

    def touch(self, nodes: ArrayLike) -> None:
        self._changed_nodes[np.asarray(nodes, np.int64)] = True

    def touch_links(self, links: ArrayLike) -> None:
        self._changed_links[np.asarray(links, np.int64)] = True

    def changes(self) -> tuple[Ints, Ints]:
        return np.flatnonzero(self._changed_nodes), np.flatnonzero(self._changed_links)

    def forget_changes(self) -> None:
        self._changed_nodes[:] = self._changed_links[:] = False
        self.has_erased = False

    def connect(
        self, pairs: ArrayLike, relation: Relation, weight: float, origin: Origin = Origin.READ
    ) -> Ints:
        """Link each pair of nodes that this relation does not yet join, either way. Returns the new links."""
        ends = np.asarray(pairs, np.int64).reshape(-1, 2)
        if not len(ends) or weight <= 0:
            return np.empty(0, np.int64)
        links = self.links
        involved = np.zeros(len(self), bool)
        involved[ends] = True
        alive = links["weight"] > 0
        rivals = links[
            alive & (links["relation"] == relation) & involved[links["source"]] & involved[links["target"]]
        ]
        keys, first = np.unique(_pair_keys(ends[:, 0], ends[:, 1]), return_index=True)
        ends = ends[np.sort(first[~np.isin(keys, _pair_keys(rivals["source"], rivals["target"]))])]
        ends = ends[ends[:, 0] != ends[:, 1]]

        records = np.zeros(len(ends), LINK)
        records["source"], records["target"] = ends.T
        records["relation"] = relation
        records["origin"] = origin
        records["weight"] = weight
        records["cycle"] = self.bookkeeping.cycle
        return self.add_links(records)

    def add_links(self, records: NDArray[np.void]) -> Ints:
        free = np.flatnonzero(self.links["weight"] <= 0)[: len(records)]
        numbers = np.concatenate([free, len(self.links) + np.arange(len(records) - len(free))])
        self.set_links(numbers, records)
        self.touch_links(numbers)
        return numbers

    def set_links(self, numbers: Ints, records: NDArray[np.void]) -> None:
        if len(numbers):
            self._link_count = max(self._link_count, int(numbers.max()) + 1)
            self._links = _with_room(self._links, self._link_count)
            self._changed_links = _with_room(self._changed_links, self._link_count)
            self._links[numbers] = records
            self._adjacency = None

    def cut(self, links: Ints | Flags) -> int:
        """Remove links, by number or by mask. Returns how many there were."""
        numbers = np.flatnonzero(links) if links.dtype == bool else links
        numbers = numbers[self.links["weight"][numbers] > 0]
        if len(numbers):
            self.links["weight"][numbers] = 0
            self.touch_links(numbers)
            self._adjacency = None
        return len(numbers)

    def touching(self, nodes: ArrayLike) -> Flags:
        """A mask of the links with an end among `nodes`."""
        among = np.zeros(len(self), bool)
        among[np.asarray(nodes, np.int64)] = True
        links = self.links
        return np.asarray((among[links["source"]] | among[links["target"]]) & (links["weight"] > 0))

    def adjacency(self) -> Rows:
        """Each node's associative links, whichever way they point. `edge` holds link numbers."""
        if self._adjacency is None:
            self._adjacency = self.rows_of(self.links["weight"] > 0)
        return self._adjacency

    def rows_of(self, chosen: Flags) -> Rows:
        """The adjacency that these links alone give."""
        links = self.links
        numbers = np.flatnonzero(chosen & ASSOCIATIVE[links["relation"]]).astype(np.int32)
        source, target = links["source"][numbers], links["target"][numbers]
        both = rows(len(self), np.concatenate([source, target]), np.concatenate([target, source]))
        return both._replace(edge=np.tile(numbers, 2)[both.edge])

    def with_adjacency(self, adjacency: Rows) -> "Graph":
        """A view for reading, in which only these links lead anywhere."""
        view = copy.copy(self)
        view._adjacency = adjacency
        return view

    def around(self, node: int) -> list[tuple[int, int]]:
        """A node's associative links, each as its number and its other end."""
        start, edge, other = self.adjacency()
        span = slice(start[node], start[node + 1])
        return list(zip(edge[span].tolist(), other[span].tolist(), strict=True))

    def link_between(self, first: int, second: int) -> int | None:
        """The strongest associative link that joins two nodes."""
        start, edge, other = self.adjacency()
        span = slice(start[first], start[first + 1])
        links = edge[span][other[span] == second]
        return int(links[self.links["weight"][links].argmax()]) if len(links) else None


def _pair_keys(first: Ints, second: Ints) -> Ints:
    return np.asarray(np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second))


def _with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    if length <= len(array):
        return array
    grown = np.zeros((max(length, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown
