"""Whether a job that was given back was given back for the reason that the record names."""

import numpy as np

from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.referee.access import AccessCheck

_OBSTACLES = (codes.EDGES_CLOSED, codes.AGENT_CRASHED, codes.TOKENS_REVOKED)


def fault_of_return(
    access: AccessCheck, time: int, agent: int, cause: int, way: tuple[int, int]
) -> str | None:
    """For a return that the method did not ask for. `way` leads to the next stop, which may be NONE."""
    world, (place, stop) = access.world, way
    if cause == codes.CRASHED:
        return None if world.outages.is_on(codes.AGENT_CRASHED, agent, time) else "without having crashed"
    if cause not in (codes.DOOR, codes.NO_WAY):
        return "for no reason that allows it"
    # What an agent believed of a fault is not in the record.
    if stop == NONE or (cause == codes.NO_WAY and any(map(world.outages.subjects, _OBSTACLES))):
        return None
    tokens = access.tokens_left(agent, time) if cause == codes.DOOR else ()
    moves = world.moves_to(np.array([stop]), int(world.role_of[agent]), tokens)[place]
    return None if np.isinf(moves) else f"though it has a way to {world.name(stop)}"
