"""Nested dissection (George, 1973): a few nodes cut the floor into parts, and each part is cut likewise.

That makes a tree. The nodes of a cut form a chain, below which hang the parts that it separates, so every
way between two nodes passes one of their common ancestors.
"""

import numpy as np

from palace_gym.compiled import Ints, inlined, inner, tight_kernel
from palace_gym.palace.floor import Floor

NO_PARENT = -1
_SWEEPS = 3  # each starts where the last ended, at the far side of the part


def dissect(floor: Floor, most_ancestors: int) -> tuple[Ints, Ints, Ints] | None:
    """Each node's number in preorder, and by those numbers each one's parent and depth.

    None if the nodes have more than `most_ancestors` in all, as they do where no cut is small.
    """
    graph = floor.graph()
    graph = graph + graph.T
    size = len(floor.capacity)
    nodes, numbers = np.tile(np.arange(size, dtype=np.int32), (2, 1))
    parents, depths, levels, queue = np.zeros((4, size), np.int32)
    parts = np.zeros((size + 1, 3), np.int32)
    ways = graph.indptr.astype(np.int32), graph.indices.astype(np.int32)
    if not _dissect(*ways, most_ancestors, nodes, numbers, parents, depths, levels, queue, parts):
        return None
    return numbers, parents, depths


@tight_kernel
def _dissect(
    first: Ints,
    neighbours: Ints,
    most_ancestors: int,
    nodes: Ints,
    numbers: Ints,
    parents: Ints,
    depths: Ints,
    levels: Ints,
    queue: Ints,
    parts: Ints,
) -> bool:
    """A part is a range of `nodes`, with a parent. Its cut is moved to the front of that range."""
    parts[0, 0], parts[0, 1], parts[0, 2] = 0, len(nodes), NO_PARENT
    levels[:] = -1
    waiting, ancestors = 1, 0
    while waiting > 0 and ancestors <= most_ancestors:
        waiting -= 1
        low, end, parent = parts[waiting, 0], parts[waiting, 1], parts[waiting, 2]
        start, best_start, best_level, least = nodes[low], nodes[low], 0, np.inf
        for sweep in range(_SWEEPS + 1):
            start = start if sweep < _SWEEPS else best_start
            size = _sweep(first, neighbours, numbers, low, start, levels, queue)
            if sweep < _SWEEPS:
                level, sparsity = _sparsest_level(first, neighbours, levels, queue[:size])
                if sparsity < least:
                    best_start, best_level, least = start, level, sparsity
                start = queue[size - 1]
                _forget(levels, queue[:size])
        if low + size < end:  # the rest is not joined to these
            parts[waiting, 0] = low + size
            waiting += 1
        for i in range(size):
            _move(nodes, numbers, queue[i], low + i)
        end = low + size
        for node in queue[:size]:
            if levels[node] == best_level and (size == 1 or _leads_on(first, neighbours, levels, node)):
                _move(nodes, numbers, node, low)
                parents[low] = parent
                depths[low] = 0 if parent == NO_PARENT else depths[parent] + 1
                ancestors += end - low
                parent = low
                low += 1
        _forget(levels, queue[:size])
        if low < end:
            parts[waiting, 0], parts[waiting, 1], parts[waiting, 2] = low, end, parent
            waiting += 1
    return ancestors <= most_ancestors


@inner
def _sweep(
    first: Ints, neighbours: Ints, numbers: Ints, low: int, start: int, levels: Ints, queue: Ints
) -> int:
    """Breadth first within a part. The cuts around it are numbered below `low`."""
    levels[start], queue[0] = 0, start
    done, size = 0, 1
    while done < size:
        node = queue[done]
        done += 1
        for other in neighbours[first[node] : first[node + 1]]:
            if levels[other] < 0 and numbers[other] >= low:
                levels[other], queue[size] = levels[node] + 1, other
                size += 1
    return size


@inner
def _sparsest_level(first: Ints, neighbours: Ints, levels: Ints, swept: Ints) -> tuple[int, float]:
    """The level whose cut has the fewest nodes for the pairs that it separates, and that ratio."""
    best, least, cut = 0, np.inf, 0
    for i in range(len(swept) - 1):
        cut += int(_leads_on(first, neighbours, levels, swept[i]))
        if levels[swept[i + 1]] != levels[swept[i]]:
            sparsity = cut / ((i + 2 - cut) * (len(swept) - i))
            if sparsity < least:
                best, least = levels[swept[i]], sparsity
            cut = 0
    return best, least


@inner
def _leads_on(first: Ints, neighbours: Ints, levels: Ints, node: int) -> bool:
    leads_on = False
    for other in neighbours[first[node] : first[node + 1]]:
        leads_on |= levels[other] > levels[node]
    return leads_on


@inlined
def _forget(levels: Ints, swept: Ints) -> None:
    for node in swept:
        levels[node] = -1


@inlined
def _move(nodes: Ints, numbers: Ints, node: int, number: int) -> None:
    other = nodes[number]
    nodes[numbers[node]], numbers[other] = other, numbers[node]
    nodes[number], numbers[node] = node, number
