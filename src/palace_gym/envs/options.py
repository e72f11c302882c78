"""The numbers that every environment takes."""

from typing import Any

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.errors import InputError

_SEEDS = 2**62


def whole_number(value: Any, name: str, most: int, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= value <= most:
        raise InputError(f"{name}: it is {value!r}. Give a whole number from {least} to {most:,}.")
    return int(value)


def episode_seed(given: int | None, last: int | None) -> int:
    """The one given; else one that follows from `last`; else, as in Gymnasium, a random one.

    Pass `last` only once a seed has been given, or copies of an environment would all play alike.
    """
    if given is None:
        return int(np.random.default_rng(last).integers(_SEEDS))
    keys_of(given)  # refuses what is no seed
    return int(given)
