"""Grids: rows of characters, where each free cell is a node with up to four neighbours."""

from collections.abc import Callable, Sequence

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.errors import InputError
from palace_gym.files.limits import MAX_GRID_SIDE, MAX_NODES, refuse_over

FREE = ".GSE"
BLOCKED = "@OTW"
TAGS = "SE"
COMPASS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # ports 0 to 3: north, east, south, west

_IS_FREE = np.isin(np.arange(128), list(FREE.encode()))


def check_rows(rows: Sequence[str], width: int, place_of_row: Callable[[int], str]) -> None:
    refuse_over(max(len(rows), width), MAX_GRID_SIDE, "cells a side", place_of_row(0))
    for y, row in enumerate(rows):
        if len(row) != width:
            raise InputError(
                f"{place_of_row(y)}: this row has {len(row)} cells, but the map is {width} wide. "
                "Make every row that long."
            )
        if strange := row.strip(FREE + BLOCKED):
            raise InputError(
                f"{place_of_row(y)}: {strange[0]!r} at x = {row.index(strange[0])} is no cell. "
                f"Use one of {FREE} for floor and one of {BLOCKED} for walls."
            )
    free = sum(map("".join(rows).count, FREE))
    refuse_over(free, MAX_NODES, "free cells", place_of_row(0))
    if not free:
        raise InputError(f"{place_of_row(0)}: the map has no free cell. Mark the floor with '.'.")


def letters_of(rows: Sequence[str]) -> Ints:
    return np.frombuffer("".join(rows).encode(), np.int8).reshape(len(rows), -1)


def number_cells(letters: Ints) -> Ints:
    """The node at each [y, x], or -1 in a wall."""
    free = _IS_FREE[letters]
    return np.where(free, np.cumsum(free).reshape(free.shape) - 1, -1).astype(np.int32)


def grid_edges(cells: Ints) -> tuple[Ints, Ints, Ints]:
    """Tail, head and port of every move, sorted by tail."""
    y, x = np.nonzero(cells >= 0)
    padded = np.pad(cells, 1, constant_values=-1)
    around = np.stack([padded[y + 1 + dy, x + 1 + dx] for dx, dy in COMPASS], axis=1)
    tail, port = np.nonzero(around >= 0)
    return tail, around[tail, port], port
