"""The square of grid cells around an agent."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, Words, inlined
from palace_gym.search.distances import UNREACHABLE


class Window(NamedTuple):
    """The grid, row after row, with a border of walls as wide as the radius.

    Indices are unsigned, which spares Numba its test for negative ones.
    """

    nodes: Words  # [cell]; 0 in a wall
    walls: Floats  # [cell]
    agents: Floats  # [cell]: scratch, clean between calls
    corners: Words  # [node]: the first cell of its window
    offsets: Words  # from a window's first cell to each of its cells
    scale: float  # of the slope: a window's corner is 1 away on open floor


def new_window(cells: Ints, radius: int) -> Window:
    padded, side = np.pad(cells, radius, constant_values=-1), np.arange(2 * radius + 1)
    (y, x), width = np.nonzero(cells >= 0), padded.shape[1]
    return Window(
        padded.clip(0).ravel().astype(np.uint32),
        (padded < 0).ravel().astype(np.float32),
        np.zeros(padded.size, np.float32),
        (y * width + x).astype(np.uint32),
        (side[:, None] * width + side).ravel().astype(np.uint32),
        1 / (2 * radius),
    )


@inlined
def mark_agents(window: Window, agents: Table, value: int) -> None:
    centre = window.offsets[len(window.offsets) // 2]
    for number in range(len(agents)):
        window.agents[window.corners[agents[number].node] + centre] = value


@inlined
def write_window(window: Window, node: int, hops: Words, distance: int, out: Floats) -> None:
    size, corner = len(window.offsets), window.corners[node]
    walls, agents, slope = out[:size], out[size : 2 * size], out[2 * size :]
    for i in range(size):
        cell = corner + window.offsets[i]
        walls[i], agents[i], slope[i] = window.walls[cell], window.agents[cell], hops[window.nodes[cell]]
    one, here = np.float32(1), np.float32(distance)
    scale = np.float32(0 if distance == UNREACHABLE else window.scale)
    for i in range(size):
        slope[i] = max(-one, min(one, (here - slope[i]) * scale)) * (one - walls[i])
