"""The one table of relations between nodes."""

from enum import IntEnum
from typing import NamedTuple


class Relation(IntEnum):
    HALL = 0
    TUNNEL = 1
    HAS_CLOSET = 2
    CONTAINS = 3
    HAS_ROOM = 4
    HAS_DRAWER = 5
    SIMILAR_TO = 6
    SUPERSEDES = 7
    REFERENCES = 8
    RELATES_TO = 9
    PRECEDES = 10
    LINKED_BY = 11
    OTHER = 12


class Traits(NamedTuple):
    structural_cost: float
    walkable: bool
    reliability: tuple[float, float, float] | None  # T, I, F; None where it follows from the cosine


_CERTAIN = (1.0, 0.0, 0.0)

TRAITS = {
    Relation.HALL: Traits(0.5, True, _CERTAIN),
    Relation.TUNNEL: Traits(0.7, True, _CERTAIN),
    Relation.HAS_CLOSET: Traits(0.3, True, _CERTAIN),
    Relation.CONTAINS: Traits(0.2, False, _CERTAIN),
    Relation.HAS_ROOM: Traits(0.3, False, _CERTAIN),
    Relation.HAS_DRAWER: Traits(0.3, False, _CERTAIN),
    Relation.SIMILAR_TO: Traits(0.4, False, None),
    Relation.SUPERSEDES: Traits(1.0, False, None),
    Relation.REFERENCES: Traits(0.5, False, (0.55, 0.30, 0.15)),
    Relation.RELATES_TO: Traits(0.8, False, (0.55, 0.30, 0.15)),
    Relation.PRECEDES: Traits(1.0, False, (0.50, 0.35, 0.15)),
    Relation.LINKED_BY: Traits(1.0, False, (0.85, 0.10, 0.05)),
    Relation.OTHER: Traits(1.0, False, (0.0, 1.0, 0.0)),
}
