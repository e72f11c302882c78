"""Sorting and a heap for kernels that may not allocate."""

from palace_gym.compiled import Ints, inlined, inner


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
