"""Hub labels: the exact distances between all nodes, in a small share of the room that rows would take.

A node's two labels hold its distances to and from each of its ancestors in a nested dissection. A distance
is the least sum over the ancestors that two nodes have in common. The labels are worked out as in
customizable contraction hierarchies (Dibbelt, Strasser and Wagner, 2016).
"""

import numpy as np

from palace_gym.compiled import Ints, Words, inlined, inner, outlined
from palace_gym.palace.floor import IN_MOVES, Floor, may_cross
from palace_gym.search.dissection import NO_PARENT, dissect

UNREACHABLE = 0xFFFF

# The rows of a tree. The first is by node, and gives the number by which the others go.
NUMBER, _START, _PARENT, _PATH, _LOG, _DEPTH = range(6)  # row _DEPTH + k has the least of 2**k depths
NO_TREE = np.zeros((0, 0), np.int32)


def new_tree(floor: Floor, most_entries: int) -> Ints:
    """NO_TREE if the labels of one direction would have more than `most_entries` in all."""
    dissection = dissect(floor, min(most_entries, 2**31 - 1))
    if dissection is None:
        return NO_TREE
    numbers, parents, depths = dissection
    size = len(numbers)
    tree = np.zeros((_DEPTH + size.bit_length(), size), np.int32)
    tree[NUMBER], tree[_PARENT], tree[_DEPTH] = numbers, parents, depths
    tree[_START, 1:] = np.cumsum(depths[:-1] + 1)
    tree[_LOG] = np.frexp(np.arange(size))[1] - 1
    for k in range(size.bit_length() - 1):
        tree[_DEPTH + k + 1, : -(2**k)] = np.minimum(tree[_DEPTH + k, : -(2**k)], tree[_DEPTH + k, 2**k :])
    return tree


def entries_of(tree: Ints) -> int:
    return int(tree[_START, -1] + tree[_DEPTH, -1] + 1) if tree.size else 0


@outlined
def look_up(tree: Ints, labels: Words, pair: int, node: int, end: int) -> int:
    """From a node to the one numbered `end`. Rows `2 * pair` and the next have the labels up and down."""
    start = tree[NUMBER, node]
    if start == end:
        return 0
    low, high = min(start, end), max(start, end)
    k = tree[_LOG, high - low]
    common = min(tree[_DEPTH + k, low + 1], tree[_DEPTH + k, high + 1 - (1 << k)])
    up, down = labels[2 * pair, tree[_START, start] :], labels[2 * pair + 1, tree[_START, end] :]
    least = np.uint16(UNREACHABLE)
    for i in range(np.uint64(common)):
        least = min(least, _sum(up[i], down[i]))
    return int(least)


@inner
def write_labels(tree: Ints, floor: Floor, lacks: int, up: Words, down: Words) -> bool:
    """False if some are so long that a sum might not fit."""
    up[:], down[:] = UNREACHABLE, UNREACHABLE
    starts, depths, path = tree[_START], tree[_DEPTH], tree[_PATH]
    for edge in range(len(floor.head)):
        if may_cross(floor, edge, lacks & ~IN_MOVES):
            tail, head = tree[NUMBER, floor.tail[edge]], tree[NUMBER, floor.head[edge]]
            labels = up if tail > head else down
            entry = starts[max(tail, head)] + depths[min(tail, head)]
            labels[entry] = min(labels[entry], 1 if lacks & IN_MOVES else floor.cost[edge])
    path[:] = NO_PARENT
    for number in range(len(starts) - 1, -1, -1):  # a way through a node joins two of its ancestors
        own, above = starts[number], tree[_PARENT, number]
        while above != NO_PARENT and path[depths[above]] != above:
            path[depths[above]] = above
            above = tree[_PARENT, above]
        for i in range(depths[number]):
            if min(up[own + i], down[own + i]) != UNREACHABLE:
                _shorten(up, starts[path[i]], own, i, down[own + i])
                _shorten(down, starts[path[i]], own, i, up[own + i])
    is_long = False
    for number in range(len(starts)):  # and a way to an ancestor goes on to those above it
        own = starts[number]
        path[depths[number]] = number
        up[own + depths[number]] = down[own + depths[number]] = 0
        for i in range(depths[number]):
            if min(up[own + i], down[own + i]) != UNREACHABLE:
                _shorten(up, own, starts[path[i]], i, up[own + i])
                _shorten(down, own, starts[path[i]], i, down[own + i])
    for entry in range(len(up)):
        is_long |= (up[entry] > UNREACHABLE // 2) & (up[entry] != UNREACHABLE)
        is_long |= (down[entry] > UNREACHABLE // 2) & (down[entry] != UNREACHABLE)
    return not is_long


@inner
def _shorten(labels: Words, start: int, via: int, count: int, leg: np.uint16) -> None:
    own, others = labels[start:], labels[via:]
    for i in range(np.uint64(count)):
        own[i] = min(own[i], _sum(leg, others[i]))


@inlined
def _sum(one: np.uint16, other: np.uint16) -> np.uint16:
    """At most UNREACHABLE. It stays within 16 bits, so that a processor does many at once."""
    return np.uint16(one + min(other, np.uint16(UNREACHABLE - one)))
