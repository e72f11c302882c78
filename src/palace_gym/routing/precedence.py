"""Right of way for whoever is nearest their target: they leave the crowd soonest."""

from palace_gym.compiled import Floats, Table, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.routing.trips import Trips
from palace_gym.search.distances import Distances, hops_between

_CLASS = 1e6
_STEPS_PER_HOP = 8  # of waiting, so that nobody starves


@tight_kernel
def rate_nearness(
    floor: Floor, distances: Distances, trips: Trips, agents: Table, step: int, keys: Floats
) -> None:
    """A key for each rank of `trips.order`; the least goes first. A job's priority still comes before all."""
    for rank, number in enumerate(trips.order):
        agent = agents[number]
        keys[rank] = 2 * _CLASS
        if trips.targets[number] >= 0 and agent.priority >= 0:
            hops = hops_between(
                distances, floor, trips.places[number], trips.targets[number], trips.lacks[number]
            )
            keys[rank] = hops - (step - agent.since) / _STEPS_PER_HOP - _CLASS * agent.priority
