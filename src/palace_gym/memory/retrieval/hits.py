"""What recall hands back: each drawer with how it was found and how far to trust it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import islice, pairwise
from typing import Any

import numpy as np

from palace_gym.compiled import Flags
from palace_gym.memory import reliability
from palace_gym.memory.audience import EVERYONE, Audience
from palace_gym.memory.notes import Note
from palace_gym.memory.retrieval.index import Index
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind
from palace_gym.memory.storage.placement import Location, location
from palace_gym.palace.relations import Relation
from palace_gym.palace.reliability import FALSE_FROM, Reliability, Verdict
from palace_gym.search.costs import CONTEXTS
from palace_gym.search.semantic import Step, explain

_MOST_RELATED = 50


@dataclass(frozen=True)
class Related:
    """Another drawer, seen from a hit."""

    id: str
    text: str
    depth: int
    reliability: Reliability

    def to_json(self) -> dict[str, Any]:
        return {
            **asdict(self),
            "reliability": self.reliability._asdict(),
            "verdict": self.reliability.verdict,
        }


@dataclass(frozen=True)
class Hit:
    note: Note
    location: Location
    score: float  # the sum of `parts` times the product of `factors`
    parts: dict[str, float]
    factors: dict[str, float]
    path: list[str]  # ids, from the cue that surfaced it; a direct match is its own cue
    steps: list[Step]
    reliability: Reliability  # of the path
    verdict: Verdict
    neighbourhood: Reliability | None  # the mean over the drawers linked to it
    false_neighbours: list[Related]
    conflicts: list[Related]
    superseded_by: str | None
    associates: list[Related]

    @property
    def id(self) -> str:
        return self.note.id

    @property
    def text(self) -> str:
        return self.note.text

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "text": self.text,
            "source": self.note.source or None,
            "score": self.score,
            "verdict": self.verdict,
            **self.note.to_json(),
            "location": self.location._asdict(),
            "parts": self.parts,
            "factors": self.factors,
            "path": self.path,
            "steps": [asdict(step) for step in self.steps],
            "reliability": self.reliability._asdict(),
            "neighbourhood": self.neighbourhood and self.neighbourhood._asdict(),
            "false_neighbours": [other.to_json() for other in self.false_neighbours],
            "conflicts": [other.to_json() for other in self.conflicts],
            "superseded_by": self.superseded_by,
            "associates": [other.to_json() for other in self.associates],
        }


@dataclass(frozen=True)
class Recall:
    """The hits, best first, and what `Memory.learn` needs to know of how they were found."""

    question: str
    now: datetime | None
    hits: list[Hit]
    terms: list[str]  # of the question, the rarest first
    energies: dict[str, float]  # of the nodes that fired, by id, the strongest first
    asker: Audience = EVERYONE

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, rank: int) -> Hit:
        return self.hits[rank]


@dataclass(frozen=True)
class Describer:
    """Turns the chosen drawers of one query into hits."""

    graph: Graph
    index: Index
    is_open: Flags
    settings: Settings
    depth: int
    min_weight: float
    brief: bool
    testimony: reliability.Testimony | None

    def hit(
        self, route: Sequence[int], in_passage: bool, parts: dict[str, float], factors: dict[str, float]
    ) -> Hit:
        graph = self.graph
        drawer = route[-1]
        links = [None if in_passage else graph.link_between(*pair) for pair in pairwise(route)]
        unlinked = Relation.PRECEDES if in_passage else Relation.REFERENCES
        relations = [unlinked if link is None else graph.links["relation"][link] for link in links]
        levels = [(0.0 if link is None else float(graph.links["success"][link]), 0.0, 0.0) for link in links]
        along = reliability.of_path(graph, route, relations, self.settings.raw_similarity, self.testimony)
        conflicts = self._related(list(islice(self.index.facts.rivals(graph.notes[drawer]), _MOST_RELATED)))
        around = [] if self.brief else graph.around(drawer)
        neighbours = self._related([node for _, node in around if self._is_drawer(node)])
        mean = np.mean([other.reliability for other in neighbours], axis=0).tolist() if neighbours else None
        successor = graph.nodes["successor"][drawer]
        names = graph.ids(route)
        costs = CONTEXTS["memory_recall"]
        return Hit(
            note=graph.notes[drawer],
            location=location(graph, drawer),
            score=math.fsum(parts.values()) * math.prod(factors.values()),
            parts=parts,
            factors=factors,
            path=names,
            steps=[] if self.brief else explain(route, relations, levels, graph.vectors, costs, names),
            reliability=along,
            verdict="surface_contradiction" if conflicts else along.verdict,
            neighbourhood=Reliability(*mean) if mean else None,
            false_neighbours=[other for other in neighbours if other.reliability.falsity >= FALSE_FROM],
            conflicts=conflicts,
            superseded_by=graph.notes[successor].id if successor >= 0 and self.is_open[successor] else None,
            associates=self._associates(drawer),
        )

    def _is_drawer(self, node: int) -> bool:
        return bool(self.is_open[node] and self.graph.kind(node) == Kind.DRAWER)

    def _related(self, drawers: Sequence[int]) -> list[Related]:
        if not drawers:
            return []
        drawers = list(dict.fromkeys(drawers))
        notes = [self.graph.notes[drawer] for drawer in drawers]
        rows = reliability.of_nodes(self.graph, drawers, self.testimony).tolist()
        return [
            Related(note.id, note.text, 1, Reliability(*row)) for note, row in zip(notes, rows, strict=True)
        ]

    def _associates(self, drawer: int) -> list[Related]:
        """Breadth first. Two links through an entity or a hub make one hop."""
        graph = self.graph
        found = []
        routes: dict[int, tuple[list[int], list[int]]] = {drawer: ([drawer], [])}
        frontier = [drawer]
        for depth in range(1, self.depth + 1):
            queue, frontier = frontier, []
            for node in queue:
                nodes, relations = routes[node]
                for link, other in graph.around(node):
                    if (
                        other in routes
                        or not self.is_open[other]
                        or graph.links["weight"][link] < self.min_weight
                    ):
                        continue
                    route = [*nodes, other], [*relations, int(graph.links["relation"][link])]
                    if self._is_drawer(other):
                        routes[other] = route
                        frontier.append(other)
                        along = reliability.of_path(
                            graph, *route, self.settings.raw_similarity, self.testimony
                        )
                        found.append(Related(graph.notes[other].id, graph.notes[other].text, depth, along))
                        if len(found) == _MOST_RELATED:
                            return found
                    elif self._is_drawer(node):
                        routes[other] = route
                        queue.append(other)
        return found
