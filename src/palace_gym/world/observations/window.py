"""The square of grid cells around an agent."""

from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Words, inlined
from palace_gym.record.codes import NONE

_STRIP = 8  # the cells that are read and written at once
_VALUES = (np.arange(256)[:, None] >> np.arange(_STRIP) & 1).astype(np.float32)  # [byte, cell]


class Window(NamedTuple):
    """The grid with a border of walls as wide as the radius. Rows are bits, which few cache lines hold.

    Indices are unsigned, which spares Numba its test for negative ones.
    """

    walls: Words  # [y, x // _STRIP]: two strips of cells from there, so that any strip lies in one word
    agents: Words  # alike; between calls it has none
    corners: Words  # [node, (y, x)]: where its window begins
    radius: int


def new_window(cells: Ints, radius: int) -> Window:
    height, width = cells.shape
    strips = (width + 2 * radius) // _STRIP + 2
    is_wall = np.ones((height + 2 * radius, strips * _STRIP), np.bool_)
    is_wall[radius:-radius, radius : radius + width] = cells < 0
    halves = np.packbits(is_wall, axis=1, bitorder="little").astype(np.uint16)
    walls: Any = halves[:, :-1] | halves[:, 1:] << _STRIP
    corners = np.ascontiguousarray(np.argwhere(cells >= 0), np.uint16)
    return Window(walls, np.zeros_like(walls), corners, radius)


def no_window() -> Window:
    """Empty and not None, so that one compiled form serves both kinds of observation."""
    nothing = np.zeros((0, 0), np.uint16)
    return Window(nothing, nothing, nothing, 0)


@inlined
def mark_cell(window: Window, node: int, has_agent: bool) -> None:
    if window.radius:
        y = np.int64(window.corners[node, 0]) + window.radius
        strip, bit = divmod(np.int64(window.corners[node, 1]) + window.radius, _STRIP)
        words = window.agents
        words[y, strip] = words[y, strip] & ~(1 << bit) | np.int64(has_agent) << bit
        if strip > 0:
            bit += _STRIP
            words[y, strip - 1] = words[y, strip - 1] & ~(1 << bit) | np.int64(has_agent) << bit


@inlined
def write_window(window: Window, node: int, target: int, out: Floats) -> None:
    """Into zeros."""
    side = 2 * window.radius + 1
    top, left = np.int64(window.corners[node, 0]), np.int64(window.corners[node, 1])
    _write_plane(window.walls, top, left, side, out)
    _write_plane(window.agents, top, left, side, out[side * side :])
    if target != NONE:  # one that is out of sight shows on the rim
        row, column = _offset(window, node, target, 0), _offset(window, node, target, 1)
        out[(2 * side + row) * side + column] = 1


@inlined
def _write_plane(words: Words, top: np.int64, left: np.int64, side: int, out: Floats) -> None:
    """A row's last strip runs over with zeros, into what is written later."""
    first, shift = left // _STRIP, left % _STRIP
    last = (side - 1) // _STRIP
    last_bits = (1 << side - last * _STRIP) - 1
    for y in range(side):
        for strip in range(last + 1):
            bits = np.int64(words[np.uint64(top + y), np.uint64(first + strip)]) >> shift
            byte = np.uint64(bits & (last_bits if strip == last else 0xFF))
            start = np.uint64(y * side + strip * _STRIP)
            for x in range(_STRIP):
                out[start + np.uint64(x)] = _VALUES[byte, x]


@inlined
def _offset(window: Window, node: int, target: int, axis: int) -> int:
    apart = np.int64(window.corners[target, axis]) - np.int64(window.corners[node, axis])
    return window.radius + max(-window.radius, min(window.radius, int(apart)))
