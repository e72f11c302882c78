"""What agents leave on the floor as they work.

A channel holds a level and the step at which it was last touched. It fades when it is read, so a
step costs nothing for the parts of the palace that nobody walks.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, inlined, inner, row_type, tight_kernel

CHANNELS = ("success", "traversal", "recency", "waiting", "work")
SUCCESS, TRAVERSAL, RECENCY, WAITING, WORK = range(5)
EDGE_CHANNELS = 3
CROSSING_DEPOSIT = 0.1

MARK = row_type(level=np.float32, touched=np.int32)
_TABULATED_AGES = 512


class Pheromones(NamedTuple):
    on_edges: Table  # [edge, channel]: success, traversal and recency, per direction
    on_nodes: Table  # waiting
    on_zones: Table  # work
    kept: Floats  # [channel, age]: the share that is left after so many steps

    def levels(self, channel: str, step: int) -> Floats:
        """One channel at a step: a value for each floor edge, node (waiting) or zone (work)."""
        number = CHANNELS.index(channel)
        marks = {WAITING: self.on_nodes, WORK: self.on_zones}.get(number)
        marks = self.on_edges[:, number] if marks is None else marks
        levels = np.empty(len(marks), np.float32)
        _read_all(marks, self.kept, number, step, levels)
        return levels


def fading(losses: list[float]) -> Floats:
    """`Pheromones.kept`, from the share that each channel loses per step."""
    factors = np.repeat(1 - np.array(losses)[:, None], _TABULATED_AGES, axis=1)
    factors[:, 0] = 1
    return np.cumprod(factors, axis=1)


@inlined
def level(mark: Table, kept: Floats, channel: int, step: int) -> float:
    value: float = float(mark["level"])
    age = step - mark["touched"]
    while age >= _TABULATED_AGES and value > 1e-12:
        value *= kept[channel, _TABULATED_AGES - 1]
        age -= _TABULATED_AGES - 1
    return value * kept[channel, age] if age < _TABULATED_AGES and value > 1e-12 else 0.0


@inlined
def deposit(mark: Table, kept: Floats, channel: int, step: int, amount: float) -> None:
    mark["level"] = level(mark, kept, channel, step) + amount
    mark["touched"] = step


@inlined
def mark_crossing(on_edges: Table, kept: Floats, edge: int, step: int) -> None:
    deposit(on_edges[edge, TRAVERSAL], kept, TRAVERSAL, step, CROSSING_DEPOSIT)
    on_edges[edge, RECENCY].level = 1.0
    on_edges[edge, RECENCY].touched = step


@inner
def mark_success(on_edges: Table, kept: Floats, trail: Ints, length: int, step: int) -> None:
    """Edge i of a finished job's n gets 1 − i/n. `trail` holds as many of the first as fit."""
    for i in range(min(length, len(trail))):
        deposit(on_edges[trail[i], SUCCESS], kept, SUCCESS, step, 1 - i / length)


@tight_kernel
def _read_all(marks: Table, kept: Floats, channel: int, step: int, levels: Floats) -> None:
    for i in range(len(marks)):
        levels[i] = level(marks[i], kept, channel, step)
