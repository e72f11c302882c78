"""What one agent may do, whatever the others do: edges, doors and roles."""

from palace_gym.compiled import inlined, inner
from palace_gym.palace.floor import NO_EDGE
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE
from palace_gym.world.access import permits
from palace_gym.world.rules import MAY_MOVE, MAY_QUEUE, MAY_READ, MAY_START, ROLE_BITS, TOKEN_BITS, Rules
from palace_gym.world.state import State


@inlined
def breach_of(rules: Rules, state: State, number: int, decision: int, edge: int) -> int:
    """The invariant that executing this decision would break, or CLEAR."""
    agent = state.agents[number]
    if decision == codes.WAIT:
        return CLEAR
    if decision >= 0:
        if edge == NO_EDGE:
            return codes.EDGE
        bars = rules.floor.bars[edge] if rules.floor.all_bars != 0 else 0
        if bars & state.clock[0].closed:
            return codes.EDGE
        if bars & agent.lacks & TOKEN_BITS:
            return codes.DOOR
        if bars & agent.lacks & ROLE_BITS:
            return codes.RBAC
        permission = MAY_MOVE
    elif decision == codes.QUEUE_RUN:
        permission = MAY_QUEUE
    else:
        permission = MAY_START if decision == codes.START_RUN else MAY_READ
    return CLEAR if permits(rules.access, agent.role, permission) else codes.RBAC


@inner
def obstacle_to(rules: Rules, state: State, number: int, action: int) -> int:
    """Why an action on the spot cannot happen in any mode, or CLEAR."""
    agent = state.agents[number]
    if action == codes.NOWHERE:
        return codes.EDGE
    device = rules.demand.device_at[agent.node]
    if action == codes.START_RUN:
        if device == NONE:
            return codes.RBAC
        if state.devices[device].running != NONE or state.devices[device].head == NONE:
            return codes.DUPLICATE
        if state.devices[device].down:
            return codes.UNAVAILABLE
    elif not agent.carrying:
        return codes.DUPLICATE if action == codes.QUEUE_RUN and device != NONE else codes.RBAC
    elif agent.action != action or agent.target != agent.node:
        return codes.RBAC
    return codes.UNAVAILABLE if state.frozen[rules.floor.zone[agent.node]] else CLEAR
