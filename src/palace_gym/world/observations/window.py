"""The square of grid cells around an agent."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, Words, inlined
from palace_gym.record.codes import NONE

_FREE, _WALL, _AGENT = range(3)


class Window(NamedTuple):
    """The grid, row after row, with a border of walls as wide as the radius.

    Indices are unsigned, which spares Numba its test for negative ones.
    """

    cells: Words  # between calls none has an agent
    corners: Words  # [node, (y, x)]: where its window begins
    cut: Words  # scratch: one window's cells in a row, from which the planes are written with vectors
    width: int
    radius: int


def new_window(cells: Ints, radius: int) -> Window:
    padded = np.pad(np.where(cells < 0, _WALL, _FREE), radius, constant_values=_WALL).astype(np.uint8)
    corners = np.ascontiguousarray(np.argwhere(cells >= 0), np.uint16)
    return Window(padded.ravel(), corners, np.zeros((2 * radius + 1) ** 2, np.uint8), padded.shape[1], radius)


@inlined
def mark_agents(window: Window, agents: Table, are_there: bool) -> None:
    centre = window.radius * (window.width + 1)
    for number in range(len(agents)):
        window.cells[_first_cell(window, agents[number].node) + centre] = _AGENT if are_there else _FREE


@inlined
def write_window(window: Window, node: int, target: int, out: Floats) -> None:
    cut, size, side = window.cut, len(window.cut), 2 * window.radius + 1
    source, start = np.uint64(_first_cell(window, node)), np.uint64(0)
    for _ in range(side):
        for x in range(np.uint64(side)):
            cut[start + np.uint64(x)] = window.cells[source + np.uint64(x)]
        source, start = source + np.uint64(window.width), start + np.uint64(side)
    walls, agents, targets = out[:size], out[size : 2 * size], out[2 * size :]
    for i in range(size):
        walls[i], agents[i], targets[i] = cut[i] == _WALL, cut[i] == _AGENT, 0
    if target != NONE:  # one that is out of sight shows on the rim
        targets[_offset(window, node, target, 0) * side + _offset(window, node, target, 1) + size // 2] = 1


@inlined
def _first_cell(window: Window, node: int) -> int:
    return int(np.int64(window.corners[node, 0]) * window.width + np.int64(window.corners[node, 1]))


@inlined
def _offset(window: Window, node: int, target: int, axis: int) -> int:
    apart = np.int64(window.corners[target, axis]) - np.int64(window.corners[node, axis])
    return max(-window.radius, min(window.radius, int(apart)))
