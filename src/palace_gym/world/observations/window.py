"""The square of grid cells around an agent."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, Words, inlined
from palace_gym.search.distances import UNREACHABLE

# A cell is one word, so that a window takes one scattered read a cell; the rest is vectorised.
_WALL, _AGENT = np.uint32(1 << 29), np.uint32(1 << 30)
_FLAGS = _WALL | _AGENT
_NUMBER = ~_FLAGS


class Window(NamedTuple):
    """The grid, row after row, with a border of walls as wide as the radius.

    Indices are unsigned, which spares Numba its test for negative ones.
    """

    cells: Words  # a node, and flags; between calls none has an agent
    corners: Words  # [node]: the first cell of its window
    cut: Words  # scratch: one window's cells, with distances in place of nodes
    width: int
    radius: int


def new_window(cells: Ints, radius: int) -> Window:
    padded = np.pad(np.where(cells < 0, _WALL, cells), radius, constant_values=_WALL)
    (y, x), width = np.nonzero(cells >= 0), padded.shape[1]
    cut = np.zeros((2 * radius + 1) ** 2, np.uint32)
    return Window(padded.ravel().astype(np.uint32), (y * width + x).astype(np.uint32), cut, width, radius)


@inlined
def mark_agents(window: Window, agents: Table, are_there: bool) -> None:
    centre = window.radius * (window.width + 1)
    for number in range(len(agents)):
        node = agents[number].node
        window.cells[window.corners[node] + centre] = node | _AGENT if are_there else node


@inlined
def write_window(window: Window, node: int, hops: Words, distance: int, out: Floats) -> None:
    cut, size, side = window.cut, len(window.cut), np.uint64(2 * window.radius + 1)
    for y in range(side):
        source, start = window.corners[node] + np.uint64(y) * np.uint64(window.width), np.uint64(y) * side
        for x in range(side):
            cell = window.cells[source + np.uint64(x)]
            cut[start + np.uint64(x)] = cell & _FLAGS | hops[cell & _NUMBER]
    # On open floor the slope reaches 1 at a corner.
    one, here = np.float32(1), np.float32(distance)
    scale = np.float32(0 if distance == UNREACHABLE else 0.5 / window.radius)
    walls, agents, slope = out[:size], out[size : 2 * size], out[2 * size :]
    for i in range(size):
        cell = cut[i]
        walls[i], agents[i] = np.uint32(cell & _WALL) != 0, np.uint32(cell & _AGENT) != 0
        gain = (here - np.float32(np.int32(cell & UNREACHABLE))) * scale
        slope[i] = max(-one, min(one, gain)) * (one - walls[i])
