"""Sorting and heaps for kernels that may not allocate."""

import numpy as np

from palace_gym.compiled import Ints, Table, inlined, inner, row_type

EMPTY = -1
HEAP_LINK = row_type(
    key=np.int64,
    child=np.int32,  # the first
    before=np.int32,  # a sibling, or the parent of a first child
    after=np.int32,
)


@inner
def sort_descending(items: Ints, count: int, keys: Ints) -> None:
    """Shell sort of the first `count` items, the one with the greatest `keys[item]` first."""
    gap = 1
    while gap < count // 3:
        gap = 3 * gap + 1
    while gap > 0:
        for end in range(gap, count):
            item = items[end]
            hole = end
            while hole >= gap and keys[items[hole - gap]] < keys[item]:
                items[hole] = items[hole - gap]
                hole -= gap
            items[hole] = item
        gap //= 3


@inlined
def heap_push(heap: Ints, size: int, key: int) -> int:
    """Add to a binary min-heap and return its new size."""
    hole = size
    while hole > 0 and heap[(hole - 1) >> 1] > key:
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole] = key
    return size + 1


@inlined
def heap_drop_least(heap: Ints, size: int) -> int:
    """Remove `heap[0]` and return the new size."""
    size -= 1
    key = heap[size]
    hole = 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        if child + 1 < size and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= key:
            break
        heap[hole] = heap[child]
        hole = child
    heap[hole] = key
    return size


@inlined
def linked_push(links: Table, top: int, item: int, key: int) -> int:
    """Add to a pairing heap (Fredman et al., 1986) and return its top, the item with the least key.

    A heap is known by its top, or is EMPTY. Many can share `links`, if no item is in two of them.
    """
    links[item].key = key
    links[item].child = EMPTY
    return _meld(links, top, item)


@inner
def linked_remove(links: Table, top: int, item: int) -> int:
    """Take any item out of a pairing heap, and return its top."""
    below = _meld_siblings(links, int(links[item].child))
    if item == top:
        return below
    before, after = links[item].before, links[item].after
    if links[before].child == item:
        links[before].child = after
    else:
        links[before].after = after
    if after != EMPTY:
        links[after].before = before
    return _meld(links, top, below)


@inlined
def _meld(links: Table, one: int, other: int) -> int:
    if one == EMPTY or other == EMPTY:
        return int(max(one, other))
    top, lower = (other, one) if links[other].key < links[one].key else (one, other)
    sibling = links[top].child
    links[lower].before, links[lower].after = top, sibling
    if sibling != EMPTY:
        links[sibling].before = lower
    links[top].child = lower
    return int(top)


@inlined
def _meld_siblings(links: Table, item: int) -> int:
    """In pairs from the first, and then the pairs from the last: that is what keeps the heap shallow."""
    pairs = EMPTY
    while item != EMPTY:
        second = int(links[item].after)
        rest = EMPTY if second == EMPTY else int(links[second].after)
        pair = _meld(links, item, second)
        links[pair].after = pairs
        pairs = pair
        item = rest
    top = EMPTY
    while pairs != EMPTY:
        rest = int(links[pairs].after)
        top = _meld(links, top, pairs)
        pairs = rest
    return top
