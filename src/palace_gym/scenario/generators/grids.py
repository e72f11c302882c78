"""Generated grids. On each, every free cell can be reached from every other."""

from itertools import pairwise
from typing import Literal

import numpy as np
from pydantic import Field, model_validator

from palace_gym.compiled import Flags, Ints, Words
from palace_gym.files.limits import MAX_GRID_SIDE, MAX_NODES
from palace_gym.palace.grid import COMPASS
from palace_gym.palace.parts import Drawing
from palace_gym.scenario.generators.layout import Layout

FLOOR, WALL, PICKING, STATION = b".@SE"

_LEAST_SIDE = 8


class Grid(Layout):
    width: int = Field(32, ge=_LEAST_SIDE, le=MAX_GRID_SIDE)
    height: int = Field(32, ge=_LEAST_SIDE, le=MAX_GRID_SIDE)

    @model_validator(mode="after")
    def _fits(self) -> "Grid":
        if self.most_nodes > MAX_NODES:
            raise ValueError(f"that is over the limit of {MAX_NODES:,} cells. Use a smaller width or height.")
        return self

    @property
    def most_nodes(self) -> int:
        return self.width * self.height

    @property
    def most_ports(self) -> int:
        return len(COMPASS)

    def draw(self, rng: np.random.Generator) -> Drawing:
        letters = np.full((self.height, self.width), WALL, np.uint8)
        self.carve(letters, rng)
        return Drawing(grid=tuple(row.tobytes().decode() for row in letters))

    def carve(self, letters: Words, rng: np.random.Generator) -> None:
        """Cut the floor out of solid wall."""
        raise NotImplementedError


class Random(Grid):
    """Scattered obstacles. Pockets that they cut off are filled in."""

    kind: Literal["random"] = "random"
    density: float = Field(0.2, ge=0, le=0.4)  # past 0.4 a grid falls apart into pockets

    def carve(self, letters: Words, rng: np.random.Generator) -> None:
        from scipy.ndimage import label  # slow to import, and only needed here

        pockets, _ = label(rng.random(letters.shape) >= self.density)
        letters[pockets == 1 + np.bincount(pockets.ravel())[1:].argmax()] = FLOOR


class Maze(Grid):
    kind: Literal["maze"] = "maze"
    corridor: int = Field(1, ge=1, le=MAX_GRID_SIDE)  # its width
    loops: float = Field(0.3, ge=0, le=1)  # the chance that a wall which a perfect maze keeps is opened

    def carve(self, letters: Words, rng: np.random.Generator) -> None:
        _carve_lattice(letters, self.corridor, MAX_GRID_SIDE, self.loops, rng)


class Rooms(Grid):
    kind: Literal["rooms"] = "rooms"
    room: int = Field(7, ge=2, le=MAX_GRID_SIDE)  # its side
    door: int = Field(1, ge=1, le=MAX_GRID_SIDE)  # its width
    loops: float = Field(0.7, ge=0, le=1)  # the chance of a door where none is needed

    def carve(self, letters: Words, rng: np.random.Generator) -> None:
        _carve_lattice(letters, self.room, self.door, self.loops, rng)


class Warehouse(Grid):
    """Rows of shelves with cross aisles, between two halls. Cells at a shelf are S, and stations are E."""

    kind: Literal["warehouse"] = "warehouse"
    shelf: int = Field(8, ge=2, le=MAX_GRID_SIDE)  # the longest; the shortest is half of that
    aisle: int = Field(2, ge=1, le=MAX_GRID_SIDE)  # the widest; the narrowest is 1

    def carve(self, letters: Words, rng: np.random.Generator) -> None:
        hall = min(3, self.width // 4)
        across = self._shelved(self.width - 2 * hall, (self.shelf + 1) // 2, self.shelf, rng)
        down = self._shelved(self.height - 2, 1, 2, rng)
        shelves = np.pad(np.outer(down, across), ((1, 1), (hall, hall)))
        letters[:] = FLOOR
        letters[np.roll(shelves, 1, axis=0) | np.roll(shelves, -1, axis=0)] = PICKING
        letters[shelves] = WALL
        letters[1::2, [0, -1]] = STATION

    def _shelved(self, length: int, least: int, most: int, rng: np.random.Generator) -> Flags:
        """Along one axis, shelves and aisles in turn."""
        runs = rng.integers([least, 1], [most + 1, self.aisle + 1], (length // least, 2)).ravel()
        run_at = np.searchsorted(np.cumsum(runs), np.arange(length), "right")
        return np.asarray(run_at % 2 == 0)


def _carve_lattice(letters: Words, side: int, opening: int, loops: float, rng: np.random.Generator) -> None:
    """Square cells with walls between them. A random spanning tree opens some, and `loops` opens more."""
    rows, columns = (_spans(length, side) for length in letters.shape)
    letters[:] = FLOOR
    letters[[start - 1 for start, _ in rows[1:]]] = WALL
    letters[:, [start - 1 for start, _ in columns[1:]]] = WALL
    cells = np.arange(len(rows) * len(columns)).reshape(len(rows), -1)
    beside = np.stack([cells[:, :-1].ravel(), cells[:, 1:].ravel()], axis=1)
    above = np.stack([cells[:-1].ravel(), cells[1:].ravel()], axis=1)
    walls = rng.permutation(np.concatenate([beside, above]))
    opened = walls[_spanning_tree(walls, cells.size) | (rng.random(len(walls)) < loops)]
    for (first, second), lot in zip(opened.tolist(), rng.random(len(opened)).tolist(), strict=True):
        row, column = divmod(first, len(columns))
        if second == first + len(columns):
            letters[rows[row][1], _part_of(columns[column], opening, lot)] = FLOOR
        else:
            letters[_part_of(rows[row], opening, lot), columns[column][1]] = FLOOR


def _spans(length: int, side: int) -> list[tuple[int, int]]:
    """Where each cell begins and ends along one axis. The last takes what is left."""
    starts = [*range(0, max(1, length - side // 2), side + 1), length + 1]
    return [(start, following - 1) for start, following in pairwise(starts)]


def _part_of(span: tuple[int, int], width: int, lot: float) -> slice:
    start, end = span
    start += int(lot * max(0, end - start - width + 1))
    return slice(start, min(end, start + width))


def _spanning_tree(pairs: Ints, count: int) -> Flags:
    """Kruskal's algorithm, in the order given."""
    parents = list(range(count))
    joins = []
    for first, second in pairs.tolist():
        while parents[first] != first:
            parents[first] = parents[parents[first]]
            first = parents[first]
        while parents[second] != second:
            parents[second] = parents[parents[second]]
            second = parents[second]
        parents[first] = second
        joins.append(first != second)
    return np.array(joins, np.bool_)
