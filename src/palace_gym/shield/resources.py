"""The limits of a site: a battery's range, a block's room and direction, and one ride at a time in a lift."""

from palace_gym.compiled import inlined, inner
from palace_gym.ordering import sort_descending
from palace_gym.palace.floor import NO_EDGE
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.shield.conflicts import Conflicts, rank_of
from palace_gym.world.dynamics import Verdict
from palace_gym.world.rules import MONITOR, Rules
from palace_gym.world.site import Site, can_join, is_in_block, memberships
from palace_gym.world.state import EXECUTED, State, note

_HAS_ROOM = 1 << 60  # a turn must not go to one who cannot use it


@inner
def check_resources(
    site: Site | None, rules: Rules, state: State, verdict: Verdict, conflicts: Conflicts
) -> None:
    """Those who enter a block or ride a lift are admitted by rank."""
    if site is None:
        return
    count = 0
    for number in range(len(state.agents)):
        agent, node = state.agents[number], verdict.decisions[number]
        if node < 0:
            continue
        if site.range > 0 and agent.charge <= site.to_charger[agent.role, node]:
            verdict.decisions[number], verdict.reasons[number] = WAIT, codes.BATTERY
        elif len(memberships(site, node)) or _lift_of(site, verdict.edges[number]) != NONE:
            has_room = state.node_uses[node].present < rules.floor.capacity[node]
            conflicts.ranks[number] = rank_of(state, number) + _HAS_ROOM * int(has_room)
            conflicts.pending[count] = number
            count += 1
    if count > 0:
        _prepare(site, state)
        if rules.mode != MONITOR:  # there all enter, and the count of violations must not rest on a draw
            sort_descending(conflicts.pending, count, conflicts.ranks)
        for number in conflicts.pending[:count]:
            _admit(site, rules, state, verdict, number)


@inner
def _prepare(site: Site, state: State) -> None:
    for lift in range(len(state.lift_uses)):
        state.lift_uses[lift].admitted = 0
    for block in range(len(state.block_uses)):
        use = state.block_uses[block]
        use.admitted = 0
        use.admitted_way = use.way
        use.occupant = NONE
    for number in range(len(state.agents) if len(state.block_uses) else 0):
        is_busy = state.agents[number].busy_until > state.clock[0].step
        for node in (state.agents[number].node, state.bodies[number].place):
            for index in memberships(site, node):
                block = site.block_of[index]
                if is_busy or state.block_uses[block].occupant == NONE:
                    state.block_uses[block].occupant = number


@inner
def _admit(site: Site, rules: Rules, state: State, verdict: Verdict, number: int) -> None:
    origin = state.agents[number].node
    node = verdict.decisions[number]
    edge = verdict.edges[number]
    lift = _lift_of(site, edge)
    if lift != NONE and not _has_seat(site, state, lift, edge):
        verdict.decisions[number], verdict.reasons[number] = WAIT, codes.AWAITS_LIFT
        return
    for index in memberships(site, node):
        block = site.block_of[index]
        if not is_in_block(site, origin, block) and not _may_enter(site, state, block, edge):
            if rules.mode == MONITOR:
                state.reasons[EXECUTED, codes.BLOCK] += 1
                note(state, codes.VIOLATION, number, NONE, node, codes.BLOCK)
                break
            verdict.decisions[number], verdict.reasons[number] = WAIT, codes.BLOCK
            verdict.blockers[number] = state.block_uses[block].occupant
            return
    for index in memberships(site, node):
        block = site.block_of[index]
        if not is_in_block(site, origin, block):
            use = state.block_uses[block]
            use.admitted += 1
            use.admitted_way = edge
            use.occupant = number if use.occupant == NONE else use.occupant
    if lift != NONE:
        state.lift_uses[lift].admitted += 1
        state.lift_uses[lift].admitted_edge = edge


@inlined
def _may_enter(site: Site, state: State, block: int, edge: int) -> bool:
    """Those who are leaving count until they have left."""
    use, limits = state.block_uses[block], site.blocks[block]
    inside = use.present + use.admitted
    is_opposed = limits.same_direction and inside > 0 and use.admitted_way != edge
    return bool(inside < limits.capacity and not is_opposed)


@inlined
def _has_seat(site: Site, state: State, lift: int, edge: int) -> bool:
    use = state.lift_uses[lift]
    seats = int(site.lifts[lift].capacity)
    if can_join(site, use, edge, state.clock[0].step):
        seats -= use.riders
    return bool(use.admitted == 0 or (use.admitted_edge == edge and use.admitted < seats))


@inlined
def _lift_of(site: Site, edge: int) -> int:
    return NONE if edge == NO_EDGE else int(site.edges[edge].lift)
