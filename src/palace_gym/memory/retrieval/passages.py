"""A drawer read together with its neighbours: "Yes, last May" means little without the line before."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints, tight_kernel
from palace_gym.memory.arithmetic import FINE_GRID
from palace_gym.memory.settings import Settings

REACH = 2  # drawers on each side

_FAR = 7  # drawers this far apart share a room's subject, but no train of thought
_FULL_COHESION = 0.2  # standard deviations
_MOST_SAMPLED = 4000


class Passages(NamedTuple):
    shares: Floats  # [slot, REACH + offset]: how much of the drawer at that offset a passage takes in
    norms: Floats  # the length of each passage's summed embedding
    cohesion: float

    def gather(self, values: Floats) -> Floats:
        """For each passage, its drawers' values times their shares, summed."""
        gathered = np.zeros(len(values))
        _gather(self.shares, values, gathered)
        return gathered


def passages(vectors: Floats, drawers: Ints, carries_on: Flags, asks: Flags, settings: Settings) -> Passages:
    run = np.cumsum(~carries_on, dtype=np.int64)
    strength = cohesion(vectors, drawers, run)
    previous = np.where(np.roll(asks, 1), settings.from_question, settings.from_previous)
    shares = np.ones((len(drawers), 2 * REACH + 1))
    offsets = {-2: settings.from_two_away, -1: previous, 1: settings.from_next, 2: settings.from_two_away}
    for offset, share in offsets.items():
        slots = np.arange(len(drawers)) + offset
        joined = (slots >= 0) & (slots < len(drawers)) & (np.roll(run, -offset) == run)
        shares[:, REACH + offset] = joined * strength * share
    squares = np.empty(len(drawers))
    _find_squares(vectors, drawers, shares, np.zeros(vectors.shape[1]), squares)
    norms = np.maximum(np.sqrt(squares) / FINE_GRID, 1e-6)
    return Passages(shares, norms, strength)


def cohesion(vectors: Floats, drawers: Ints, run: Ints) -> float:
    """From 0 to 1: how much more alike adjacent drawers are than distant ones of the same room.

    In a list of unrelated notes it is 0, and neighbours lend each other nothing. Where rooms are too
    small to tell, their drawers are compared with those of other rooms.
    """
    slots = np.arange(1, len(drawers))[:: len(drawers) // _MOST_SAMPLED + 1]
    slots = slots[run[slots] == run[slots - 1]]
    if len(slots) < 2:
        return 0.0
    distant = (slots + _FAR) % len(drawers)
    same_room = run[distant] == run[slots]
    compared = same_room if same_room.mean() > 0.25 else np.ones(len(slots), bool)
    near = np.einsum("ij,ij->i", vectors[drawers[slots]], vectors[drawers[slots - 1]])
    far = np.einsum("ij,ij->i", vectors[drawers[slots[compared]]], vectors[drawers[distant[compared]]])
    gap = (near.mean() - far.mean()) / (np.sqrt((near.var() + far.var()) / 2) + 1e-6)
    standard_error = np.sqrt(1 / len(near) + 1 / len(far))
    return float(np.clip((gap - standard_error) / _FULL_COHESION, 0, 1))


@tight_kernel
def _gather(shares: Floats, values: Floats, gathered: Floats) -> None:
    for slot in range(len(values)):
        for other in range(max(slot - REACH, 0), min(slot + REACH + 1, len(values))):
            gathered[slot] += shares[slot, REACH + other - slot] * values[other]


@tight_kernel
def _find_squares(vectors: Floats, drawers: Ints, shares: Floats, total: Floats, squares: Floats) -> None:
    """The squared length of each passage's summed embedding, on the fine grid. `total` holds that sum."""
    for slot in range(len(drawers)):
        for other in range(max(slot - REACH, 0), min(slot + REACH + 1, len(drawers))):
            share = shares[slot, REACH + other - slot]
            drawer = drawers[other]
            for axis in range(len(total)):
                total[axis] += share * vectors[drawer, axis]
        square = 0.0
        for axis in range(len(total)):
            whole = np.rint(total[axis] * FINE_GRID)
            square += whole * whole
            total[axis] = 0
        squares[slot] = square
