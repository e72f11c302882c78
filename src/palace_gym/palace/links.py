"""Typed, directed edges as compressed rows, for searches from either end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from palace_gym.compiled import Ints, kernel
from palace_gym.errors import InputError
from palace_gym.palace.relations import Relation


class Rows(NamedTuple):
    """Node n's edges are `edge[start[n]:start[n + 1]]`, and `other` holds their far ends."""

    start: Ints
    edge: Ints
    other: Ints


class LinkGraph(NamedTuple):
    """Edges keep the numbers they were given in, so any per-edge array lines up with them."""

    source: Ints
    target: Ints
    relation: Ints
    leaving: Rows
    entering: Rows

    @property
    def node_count(self) -> int:
        return len(self.leaving.start) - 1


def link_graph(node_count: int, source: ArrayLike, target: ArrayLike, relation: ArrayLike) -> LinkGraph:
    """Index directed edges. A two-way link is two edges."""
    tails, heads, kinds = (np.array(column, np.int32) for column in (source, target, relation))
    if tails.ndim != 1 or not tails.shape == heads.shape == kinds.shape:
        raise InputError("source, target and relation must be lists of one length, with an entry per edge.")
    for name, column, limit in (
        ("source", tails, node_count),
        ("target", heads, node_count),
        ("relation", kinds, len(Relation)),
    ):
        wrong = np.flatnonzero((column < 0) | (column >= limit))
        if len(wrong):
            raise InputError(f"edge {wrong[0]}: its {name} is {column[wrong[0]]}. Use 0 to {limit - 1}.")
    return LinkGraph(tails, heads, kinds, rows(node_count, tails, heads), rows(node_count, heads, tails))


@kernel
def rows(node_count: int, near: Ints, far: Ints) -> Rows:
    """Group edges by their near end, with a counting sort that keeps their order."""
    start = np.zeros(node_count + 1, np.int32)
    for node in near:
        start[node + 1] += 1
    for node in range(node_count):
        start[node + 1] += start[node]
    free = start[:-1].copy()
    edge = np.empty(len(near), np.int32)
    other = np.empty(len(near), np.int32)
    for number in range(len(near)):
        slot = free[near[number]]
        free[near[number]] += 1
        edge[slot] = number
        other[slot] = far[number]
    return Rows(start, edge, other)
