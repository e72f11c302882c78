"""The router's settings. They follow the crowding that agents meet, and the effort."""

from dataclasses import dataclass

import numpy as np

from palace_gym.palace.floor import Floor
from palace_gym.routing.trips import Trips
from palace_gym.search.trails import TrailWeights

# Between these rows a setting is interpolated. The denser the crowd, the firmer its lanes, and the more it
# pays to serve a few agents first.
_BY_CROWDING = np.array(
    [
        # crowding, the four weights of the trails, ageing, noise, power
        (0.17, 0.5, 1, 0, 0.05, 0.06, 2, 0.2),
        (0.30, 2, 4, 1, 0.3, 0.06, 2, 0.5),
        (0.48, 3, 6, 2, 0.4, 0.06, 2, 0.5),
        (0.62, 10, 20, 10, 0.7, 0.06, 2, 1),
        (0.74, 16, 32, 8, 0.7, 0.05, 1, 1.5),
        (0.82, 32, 96, 3, 0.7, 0.03, 0, 3),
        (0.95, 48, 128, 3, 0.7, 0.01, 0, 4),
    ]
)
_SHORT_ABOVE, _LONG_BELOW = 0.53, 0.45  # the crowding; between them the window stays as it is
_LONG_FROM_EFFORT = 0.25
_LEAST_EFFORT = 0.01  # with no tries at all, a short window does worse in a crowd than plain PIBT
_MOST_AGENTS_LONG = 2_500  # for each unit of effort
_LEAST_CROWDING_SHORT = 0.6  # a short window sees less coming, so it needs lanes even on an open floor


@dataclass(frozen=True)
class Tuning:
    trails: TrailWeights
    ageing: float  # the moves that a step under way is worth in the right of way
    noise: float  # in moves
    power: float  # how steeply an agent's weight falls with its rank
    is_long: bool
    steps: int  # of the window
    passes: float  # tries to improve, for each agent


def crowding_of(floor: Floor, trips: Trips) -> float:
    """The share of the places next to agents under way that are taken."""
    size = len(floor.capacity)
    taken = np.bincount(trips.places, minlength=size) / floor.capacity
    is_under_way = (trips.targets >= 0) & (trips.targets != trips.places)
    walkers = np.bincount(trips.places[is_under_way], minlength=size)[floor.tail]
    return float((walkers * taken[floor.head]).sum() / max(1, walkers.sum()))


def tuning_for(crowding: float, agents: int, is_turning: bool, effort: float, was_long: bool) -> Tuning:
    can_be_long = effort >= _LONG_FROM_EFFORT and agents <= _MOST_AGENTS_LONG * effort
    is_long = can_be_long and crowding < (_SHORT_ABOVE if was_long else _LONG_BELOW)
    if is_long:
        steps = int(np.clip(round(12 + 2 * np.log2(effort)), 8, 20))
        passes = 8 * effort
    else:
        crowding = max(crowding, _LEAST_CROWDING_SHORT)
        steps = 2 + int(is_turning) + int(is_turning or effort >= _LONG_FROM_EFFORT)
        passes = 4 * max(effort, _LEAST_EFFORT) ** 0.5 if effort < 1 else 4 * effort
    against, lane, waiting, intent, ageing, noise, power = (
        round(float(np.interp(crowding, _BY_CROWDING[:, 0], column)), 3) for column in _BY_CROWDING.T[1:]
    )
    trails = TrailWeights(against=against, against_lane=lane, waiting=waiting, intent=intent)
    return Tuning(trails, ageing, noise, power, is_long, steps, passes)
