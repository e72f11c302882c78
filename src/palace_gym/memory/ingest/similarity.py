"""Nearest neighbours among unit vectors: exact for a few, by random splits for many."""

from collections.abc import Iterator

import numpy as np

from palace_gym.compiled import Floats, Ints, inner, tight_kernel
from palace_gym.memory.arithmetic import GRID, unit_rows

_MOST_EXACT_PAIRS = 25_000_000
_LEAF_SIZE = 768
_TREES = 4
_BLOCK = 4096


def nearest(vectors: Floats, asking: Ints, among: Ints, count: int, least: float) -> Ints:
    """Pairs of each of `asking` and its `count` nearest of `among`, at a cosine of `least` or more.

    `asking` must be part of `among`.
    """
    best = np.full((len(vectors), count), -1, np.int64)
    cosines = np.full((len(vectors), count), least, np.float32)
    is_asking = np.zeros(len(vectors), bool)
    is_asking[asking] = count > 0
    if len(asking) * len(among) <= _MOST_EXACT_PAIRS:
        groups = [(asking, among[at : at + _BLOCK]) for at in range(0, len(among), _BLOCK)]
    else:
        rng = np.random.default_rng(0)
        groups = [(leaf, leaf) for _ in range(_TREES) for leaf in _leaves(vectors, among, rng)]
    for rows, columns in groups:
        rows = rows[is_asking[rows]]
        _keep_best(vectors[rows] @ vectors[columns].T, rows, columns, best, cosines)
    row, rank = np.nonzero(best >= 0)
    return np.stack([row, best[row, rank]], axis=1)


def _leaves(vectors: Floats, nodes: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """Halve the nodes again and again, along the direction in which a sample of them differs most."""
    if len(nodes) <= _LEAF_SIZE:
        yield nodes
        return
    sample = vectors[rng.choice(nodes, 128)]
    # Whole numbers, so that these products too are exact.
    sample = np.rint((sample - sample.mean(axis=0)) * GRID).astype(float)
    direction = unit_rows(sample[:1])[0]
    for _ in range(3):
        direction = unit_rows((sample.T @ (sample @ direction))[None])[0]
    along = np.concatenate(
        [vectors[nodes[at : at + _BLOCK]] @ direction for at in range(0, len(nodes), _BLOCK)]
    )
    for half in np.array_split(nodes[np.argsort(along, kind="stable")], 2):
        yield from _leaves(vectors, np.sort(half), rng)


@tight_kernel
def _keep_best(block: Floats, rows: Ints, columns: Ints, best: Ints, cosines: Floats) -> None:
    """Merge a block of cosines into each row's list, which is sorted with the nearest first."""
    last = best.shape[1] - 1
    for i in range(len(rows)):
        row = rows[i]
        for j in range(len(columns)):
            cosine = block[i, j]
            if cosine <= cosines[row, last] or columns[j] == row or _is_listed(best, row, columns[j]):
                continue
            rank = last
            while rank and cosines[row, rank - 1] < cosine:
                best[row, rank] = best[row, rank - 1]
                cosines[row, rank] = cosines[row, rank - 1]
                rank -= 1
            best[row, rank] = columns[j]
            cosines[row, rank] = cosine


@inner
def _is_listed(best: Ints, row: int, column: int) -> bool:
    """Several trees may bring the same pair together."""
    is_listed = False
    for rank in range(best.shape[1]):
        is_listed |= best[row, rank] == column
    return is_listed
