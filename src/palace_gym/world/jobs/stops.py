"""A job is a list of stops. This says which comes next, and what is done there."""

from palace_gym.compiled import Table, inlined, inner
from palace_gym.palace.floor import Floor
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.rules import Demand


@inlined
def stop_of(demand: Demand, job: Table, index: int) -> int:
    """The origin, the stops on the way, the destination if it has one, and then NONE."""
    if index == 0:
        return int(job["at"])
    if index <= job["vias"]:
        return int(demand.places[job["first_via"] + index - 1])
    return int(job["to"]) if index == job["vias"] + 1 else NONE


@inner
def trip_length(
    distances: Distances, floor: Floor, demand: Demand, job: Table, first: int, lacks: int
) -> int:
    """From a job's stop of this index to its last."""
    length = 0
    for index in range(first, 0 if job["to"] == NONE else job["vias"] + 1):
        start, end = stop_of(demand, job, index), stop_of(demand, job, index + 1)
        leg = hops_between(distances, floor, start, end, lacks)
        if leg == UNREACHABLE:
            return UNREACHABLE
        length = min(length + leg, UNREACHABLE - 1)
    return length


@inlined
def aim_at(demand: Demand, job: Table, index: int) -> None:
    last = job["vias"] + 1
    action = codes.QUEUE_RUN if job["kind"] == codes.RUN else WAIT
    job["stop"] = index
    job["target"] = stop_of(demand, job, index)
    job["action"] = action if index == last else WAIT
    job["then"] = stop_of(demand, job, index + 1)
    job["then_action"] = action if index + 1 == last else WAIT


@inlined
def is_seeking(job: Table) -> bool:
    """Whether its target is only a guess at where a drawer or an item is, so that arriving makes no stop."""
    return bool(job["kind"] == codes.INQUIRY or (job["kind"] == codes.FETCH and job["stop"] == 0))


@inlined
def is_taken_anywhere(job: Table) -> bool:
    """A fetch is an order, with nothing to collect where it was released."""
    return bool(job["kind"] == codes.FETCH and job["open"])
