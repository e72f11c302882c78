"""Seeded draws that are pure functions of a key and two counters.

A draw does not depend on the draws before it. So two methods on one seed meet the same jobs and
faults whatever they do, and a state needs no generator to be copied.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import inlined
from palace_gym.errors import InputError


class Keys(NamedTuple):
    """The separate streams of one seed."""

    layout: int
    starts: int
    jobs: int
    faults: int
    network: int
    method: int
    shield: int


def keys_of(seed: int) -> Keys:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed: {seed!r} is not a seed. Give a whole number, 0 or more.")
    words = np.random.SeedSequence(int(seed)).generate_state(len(Keys._fields), np.uint64)
    return Keys(*(words >> np.uint64(1)).tolist())


@inlined
def _mix(word: np.uint64) -> np.uint64:
    "The SplitMix64 finaliser. Run as plain Python, NumPy's functions wrap silently, where `*` would warn."
    word = np.multiply(word ^ (word >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    word = np.multiply(word ^ (word >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return word ^ (word >> np.uint64(31))  # type: ignore[no-any-return]


@inlined
def _advance(word: np.uint64, counter: int) -> np.uint64:
    golden = np.uint64(0x9E3779B97F4A7C15)
    advanced: np.uint64 = np.add(word, np.multiply(golden, np.uint64(int(counter) + 1)))
    return advanced


@inlined
def draw(key: int, first: int, second: int) -> int:
    """63 random bits, which also serve as a key for further draws. The counters are 0 or more."""
    word = _mix(_advance(np.uint64(key), first))
    return np.int64(_mix(_advance(word, second)) >> np.uint64(1))  # type: ignore[return-value]


@inlined
def uniform(key: int, first: int, second: int) -> float:
    """A draw in [0, 1)."""
    return (draw(key, first, second) >> 10) * 2.0**-53
