"""When a move ends.

A move is committed in the step in which the shield lets it pass, and from then on it always completes. So
`agent.node`, where an agent is bound to be, never breaks a rule, and all that is left to decide is the time.
An agent arrives once it has turned and driven, its lift has come, and those whose place it takes have left.
"""

from palace_gym.compiled import inlined, inner
from palace_gym.palace.floor import NO_EDGE, Floor
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.world.dynamics import Verdict
from palace_gym.world.site import FULL_TURN, TICKS_PER_STEP, Site, can_join, is_in_block, is_turn, memberships
from palace_gym.world.state import State, is_loaded

_QUARTER_TURN = FULL_TURN // 4
_FREE_BEND = FULL_TURN // 8
_ROUNDING = 1  # two rounded bearings can be this much further apart than the true ones


@inner
def schedule_moves(site: Site | None, floor: Floor, state: State, verdict: Verdict) -> None:
    """Give each of this step's moves its time of arrival."""
    if site is None:
        return
    for number in range(len(state.agents)):
        if verdict.decisions[number] >= 0:
            _commit(site, floor, state, number, verdict.decisions[number], verdict.edges[number])
        elif is_turn(verdict.decisions[number]):
            _turn(site, state, number, verdict.decisions[number])
    is_forward = True
    while _wait_for_room(floor, state, verdict, is_forward):
        is_forward = not is_forward
    for number in range(len(state.agents)):
        if verdict.decisions[number] >= 0:
            _book(site, state, number, verdict.edges[number])


@inner
def finish_moves(site: Site | None, state: State) -> None:
    """Those whose time has come leave their last place."""
    if site is None:
        return
    for number in range(len(state.agents)):
        agent, body = state.agents[number], state.bodies[number]
        if body.place != agent.node and agent.busy_until <= state.clock[0].step:
            state.node_uses[body.place].present -= 1
            for index in memberships(site, body.place):
                block = site.block_of[index]
                state.block_uses[block].present -= int(not is_in_block(site, agent.node, block))
            body.place = agent.node
            if agent.node == agent.rest:  # its cost in a one-shot problem runs until it is there
                agent.since = state.clock[0].step


@inlined
def activity_of(state: State, number: int) -> int:
    """What a busy agent does in this step. It waits where it has to, and only then drives."""
    body, step = state.bodies[number], state.clock[0].step
    if body.activity != codes.DRIVING and body.activity != codes.RIDING:
        return int(body.activity)
    if step < body.turned:
        return codes.TURNING
    if step < body.departs:
        return codes.AWAITS_LIFT if body.activity == codes.RIDING else codes.BEHIND
    return int(body.activity)


@inlined
def quarter_turns(heading: int, bearing: int) -> int:
    """A bend under 45° is free, and a larger one takes a turn for each 90° or part of it."""
    bend = abs(heading - bearing)
    bend = min(bend, FULL_TURN - bend)
    if heading == NONE or bearing == NONE or bend < _FREE_BEND - _ROUNDING:
        return 0
    return (bend - _ROUNDING + _QUARTER_TURN - 1) // _QUARTER_TURN


@inlined
def _turn(site: Site, state: State, number: int, decision: int) -> None:
    """On the spot, so an agent can face its next place while that is still taken."""
    agent = state.agents[number]
    if agent.heading != NONE:
        bend = _QUARTER_TURN if decision == codes.TURN_RIGHT else FULL_TURN - _QUARTER_TURN
        agent.heading = (agent.heading + bend) % FULL_TURN
    agent.busy_until = state.clock[0].step + site.turn_steps
    state.bodies[number].activity = codes.TURNING


@inner
def _commit(site: Site, floor: Floor, state: State, number: int, node: int, edge: int) -> None:
    """The earliest arrival, were there room."""
    agent = state.agents[number]
    body = state.bodies[number]
    clock = state.clock[0]
    if edge != NO_EDGE and site.edges[edge].lift != NONE:
        _call_lift(site, state, number, edge)
    else:
        _drive(site, floor, state, number, edge)
    state.node_uses[node].present += 1
    left = state.node_uses[agent.node]
    left.cleared = max(left.cleared, agent.busy_until)
    for index in memberships(site, node):
        block = site.block_of[index]
        if not is_in_block(site, agent.node, block):
            state.block_uses[block].present += 1
            state.block_uses[block].way = edge
    agent.charge -= int(site.range > 0)
    body.has_dwelt = False
    if edge != NO_EDGE:
        clock.metres[int(is_loaded(state, number))] += site.edges[edge].metres


@inner
def _drive(site: Site, floor: Floor, state: State, number: int, edge: int) -> None:
    agent = state.agents[number]
    body = state.bodies[number]
    step = state.clock[0].step
    is_rolling = body.activity == codes.DRIVING and agent.busy_until == step
    start = int(body.ticks) if is_rolling else int(step) * TICKS_PER_STEP
    turning, ticks = 0, TICKS_PER_STEP
    if edge != NO_EDGE:  # under `monitor` an agent may jump
        way = site.edges[edge]
        ticks = int(way.metres / min(site.speeds[agent.role], way.limit) * TICKS_PER_STEP)
        turning = site.turn_steps * quarter_turns(int(agent.heading), int(way.bearing))
        agent.heading = agent.heading if way.bearing == NONE else way.bearing
    body.activity = codes.DRIVING
    body.ticks = start + turning * TICKS_PER_STEP + ticks
    body.turned = body.departs = step + turning
    agent.busy_until = max(body.departs + 1, -(-body.ticks // TICKS_PER_STEP))
    if edge != NO_EDGE and len(state.edge_free_at) and floor.reverse[edge] != NO_EDGE:
        oncoming = state.edge_free_at[floor.reverse[edge]]
        _delay(state, number, oncoming + agent.busy_until - body.departs)


@inner
def _call_lift(site: Site, state: State, number: int, edge: int) -> None:
    """Rides are served in the order of their calls. The cabin comes from wherever the last one ends."""
    agent = state.agents[number]
    body = state.bodies[number]
    clock = state.clock[0]
    way = site.edges[edge]
    use, ride = state.lift_uses[way.lift], site.lifts[way.lift].ride
    if not can_join(site, use, edge, clock.step):
        use.departs = max(clock.step, use.free_at) + ride * abs(use.stop - way.origin)
        use.edge = edge
        use.stop = way.destination
        use.riders = 0
    use.riders += 1
    clock.rides += 1
    body.activity = codes.RIDING
    body.turned = clock.step
    body.departs = use.departs
    agent.heading = NONE
    agent.busy_until = use.departs + ride * abs(way.destination - way.origin)


@inner
def _wait_for_room(floor: Floor, state: State, verdict: Verdict, is_forward: bool) -> bool:
    """One pass, which says whether anyone was delayed. A chain or a ring moves at the pace of its slowest."""
    count = len(state.agents)
    any_delayed = False
    for i in range(count):
        number = i if is_forward else count - 1 - i
        node, agent = verdict.decisions[number], state.agents[number]
        if node >= 0 and state.node_uses[node].present > floor.capacity[node]:
            any_delayed |= state.node_uses[node].cleared > agent.busy_until
            _delay(state, number, state.node_uses[node].cleared)
            left = state.node_uses[agent.node]
            left.cleared = max(left.cleared, agent.busy_until)
    return any_delayed


@inlined
def _delay(state: State, number: int, arrival: int) -> None:
    """A rider waits in the cabin, and a driver before it sets off."""
    agent, body = state.agents[number], state.bodies[number]
    if arrival > agent.busy_until:
        if body.activity == codes.DRIVING:
            body.departs += arrival - agent.busy_until
            body.ticks += int(arrival - agent.busy_until) * TICKS_PER_STEP
        agent.busy_until = arrival


@inlined
def _book(site: Site, state: State, number: int, edge: int) -> None:
    """The edge and the lift are in use until the agent has arrived."""
    arrival = state.agents[number].busy_until
    if edge != NO_EDGE and site.edges[edge].lift != NONE:
        use = state.lift_uses[site.edges[edge].lift]
        use.free_at = max(use.free_at, arrival)
    elif edge != NO_EDGE and len(state.edge_free_at):
        state.edge_free_at[edge] = max(state.edge_free_at[edge], arrival)
