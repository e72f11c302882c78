"""An allocator for as many jobs as possible, where the fleet may choose among them."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from palace_gym.compiled import Floats, Ints, Table, tight_kernel
from palace_gym.methods.contract import Setting
from palace_gym.methods.kernel.allocators import Greedy, Matching
from palace_gym.palace.floor import Floor
from palace_gym.search.distances import Distances
from palace_gym.world.jobs.stops import trip_length
from palace_gym.world.rules import AS_POOL, Demand
from palace_gym.world.view import View


@dataclass
class Shortest(Matching):
    """A matching in which a pair also costs `length_weight` for each step of the job's own trip.

    A long job is still done in the end, by `waiting_weight`.
    """

    length_weight: Annotated[float, Field(ge=0, le=100)] = 0.3
    waiting_weight: Annotated[float, Field(ge=0, le=100)] = 0.01
    breadth: Annotated[int, Field(ge=1, le=10**6)] = 1_000

    def worth(self, view: View, slots: Ints) -> Floats:
        lengths = np.zeros(len(slots))
        _measure_trips(view.floor, view.distances, view.rules.demand, view.jobs, slots, lengths)
        return super().worth(view, slots) - self.length_weight * lengths


class ShortestForPools(Shortest):
    """`Shortest` where the jobs are a pool to choose from, and `Greedy` anywhere else.

    Only in a pool does the choice of jobs change how much there is to do. Elsewhere `Greedy` keeps a
    kernel comparable with the others, from which it then differs in its router alone.
    """

    def reset(self, setting: Setting) -> None:
        self._has_pool = bool((setting.rules.demand.streams["pace"] == AS_POOL).any())
        self.serves_in_turn = not self._has_pool

    def assign(self, view: View, queue: Ints) -> Ints:
        return super().assign(view, queue) if self._has_pool else Greedy().assign(view, queue)


@tight_kernel
def _measure_trips(
    floor: Floor, distances: Distances, demand: Demand, jobs: Table, slots: Ints, lengths: Floats
) -> None:
    """From each job's next stop to its last, for an agent that may go anywhere."""
    for i, slot in enumerate(slots):
        lengths[i] = trip_length(distances, floor, demand, jobs[slot], jobs[slot].stop, 0)
