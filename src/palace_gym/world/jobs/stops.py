"""A job is a list of stops. This says which comes next, and what is done there."""

from palace_gym.compiled import Table, inlined
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.world.rules import Demand


@inlined
def stop_of(demand: Demand, job: Table, index: int) -> int:
    """The origin, the stops on the way, the destination if it has one, and then NONE."""
    if index == 0:
        return int(job["at"])
    if index <= job["vias"]:
        return int(demand.places[job["first_via"] + index - 1])
    return int(job["to"]) if index == job["vias"] + 1 else NONE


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
