"""What one agent may do, whatever the others do: edges, doors and roles."""

from palace_gym.compiled import Table, inlined, inner
from palace_gym.palace.floor import NO_EDGE, OVERLAY_BITS, Floor, is_known
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE
from palace_gym.world.access import permits
from palace_gym.world.rules import MAY_MOVE, MAY_QUEUE, MAY_READ, MAY_START, ROLE_BITS, TOKEN_BITS, Rules
from palace_gym.world.site import dwell_at, has_turning, is_turn
from palace_gym.world.state import State


@inlined
def breach_of(rules: Rules, agent: Table, overlay: int, decision: int, edge: int) -> int:
    """The invariant that this decision would break, or CLEAR. Only the closures in the overlay count."""
    if decision == codes.WAIT or decision == codes.GIVE_BACK:
        return CLEAR
    if decision >= 0:
        if edge == NO_EDGE:
            return codes.EDGE
        bars = rules.floor.bars[edge] if rules.floor.all_bars != 0 else 0
        if rules.floor.all_bars & OVERLAY_BITS and _is_closed(rules.floor, overlay, edge):
            return codes.EDGE
        if bars & agent["lacks"] & TOKEN_BITS:
            return codes.DOOR
        if bars & agent["lacks"] & ROLE_BITS:
            return codes.RBAC
        permission = MAY_MOVE
    elif is_turn(decision):
        permission = MAY_MOVE
    elif decision == codes.QUEUE_RUN:
        permission = MAY_QUEUE
    else:
        permission = MAY_START if decision == codes.START_RUN else MAY_READ
    return CLEAR if permits(rules.access, int(agent["role"]), permission) else codes.RBAC


@inlined
def _is_closed(floor: Floor, overlay: int, edge: int) -> bool:
    mark = floor.obstructed[edge]
    return bool(mark.is_closed) and is_known(floor.overlays, overlay, int(mark.obstruction))


@inner
def obstacle_to(rules: Rules, state: State, number: int, action: int) -> int:
    """Why an action on the spot cannot happen in any mode, or CLEAR."""
    agent = state.agents[number]
    if action == codes.NOWHERE:
        return codes.EDGE
    if is_turn(action):
        return CLEAR if has_turning(rules.site) else codes.RBAC
    if action == codes.GIVE_BACK:  # not a job of its own, or it could pick the easy goals
        return CLEAR if agent.carrying and state.jobs[agent.job].owner == NONE else codes.RBAC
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
    elif action == codes.QUEUE_RUN and _is_yet_to_unload(rules, state, number):
        return codes.UNAVAILABLE
    return codes.UNAVAILABLE if state.frozen[rules.floor.zone[agent.node]] else CLEAR


@inlined
def _is_yet_to_unload(rules: Rules, state: State, number: int) -> bool:
    """As one is that came while the zone took no work."""
    agent = state.agents[number]
    steps = dwell_at(rules.site, agent.node, state.jobs[agent.job].dropoff_dwell)
    return steps > 0 and not state.bodies[number].has_dwelt
