"""When an agent goes to charge, and where. This rule sits under every method."""

from palace_gym.compiled import inlined, inner
from palace_gym.execution.reach import far_job_for, is_looking_for_work, is_short_for_a_job, moves_between
from palace_gym.palace.floor import NO_OBSTRUCTIONS, overlay_of
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances
from palace_gym.world.jobs.lifecycle import give_back
from palace_gym.world.jobs.stops import is_seeking
from palace_gym.world.rules import NEVER, Rules
from palace_gym.world.site import Site
from palace_gym.world.state import State

_RESERVE_SHARE = 20  # a twentieth of the range is kept for detours and pushes
_UNAVAILABLE = NEVER // 2


@inner
def mind_batteries(site: Site | None, rules: Rules, state: State, distances: Distances) -> None:
    if site is None:
        return
    if site.range == 0:
        return
    for number in range(len(state.agents)):
        agent, body = state.agents[number], state.bodies[number]
        if body.down_until == NEVER:
            _leave_charger(state, number)
        elif agent.busy_until <= state.clock[0].step:
            if body.activity == codes.CHARGING:
                body.activity = codes.CLEAR
                agent.charge = site.range
                _leave_charger(state, number)
                if _is_detour_too_long(site, rules, state, distances, number):
                    give_back(rules, state, number, codes.NO_WAY)
            elif not agent.charging:
                body.charges_near = far_job_for(site, rules, state, distances, number)
                if body.charges_near != NONE or _must_charge(site, rules, state, distances, number):
                    agent.charging = True
                    agent.job = agent.job if agent.carrying else NONE
                    body.wants_charge_since = state.clock[0].step
        if (
            body.charger != NONE
            and moves_between(rules, distances, agent, agent.node, body.charger) > agent.charge
        ):
            _leave_charger(state, number)  # it was pushed away, or the way has closed
            agent.charging = True
    while _send_one(site, rules, state, distances):
        pass
    for number in range(len(state.agents)):
        agent, body = state.agents[number], state.bodies[number]
        if body.charger == agent.node and agent.busy_until <= state.clock[0].step:
            missing = site.range - int(agent.charge)
            body.activity = codes.CHARGING
            agent.busy_until = state.clock[0].step + max(1, -(-site.charge_steps * missing // site.range))
        # A full battery keeps no reserve, so that any job within the range is taken in the end.
        used = site.range - agent.charge
        agent.spent = _UNAVAILABLE if agent.charging else used + min(used, site.range // _RESERVE_SHARE)


@inner
def _must_charge(site: Site, rules: Rules, state: State, distances: Distances, number: int) -> bool:
    """Between jobs under the threshold, and at any time if there is work that the charge does not cover."""
    agent = state.agents[number]
    if agent.charge == site.range:
        return False
    if agent.carrying:
        target = state.jobs[agent.job].target
        moves = moves_between(rules, distances, agent, agent.node, target)
        return moves != NEVER and bool(moves + site.to_charger[agent.role, target] > agent.charge)
    if agent.charge < site.threshold:
        return True
    return is_looking_for_work(state, number) and is_short_for_a_job(rules, state, distances, number)


@inner
def _send_one(site: Site, rules: Rules, state: State, distances: Distances) -> bool:
    """Of those who can reach a free charger, the one that has waited longest gets its best.

    That is the nearest of those that leave it least short of its target.
    """
    chosen, its_charger = NONE, NONE
    for number in range(len(state.agents)):
        agent, body = state.agents[number], state.bodies[number]
        is_first = chosen == NONE or body.wants_charge_since < state.bodies[chosen].wants_charge_since
        if agent.charging and body.charger == NONE and is_first:
            least_short, fewest = NEVER, NEVER
            for charger in site.chargers:
                if state.node_uses[charger].booked >= rules.floor.capacity[charger]:
                    continue
                moves = moves_between(rules, distances, agent, agent.node, charger)
                short = _shortfall(site, rules, state, distances, number, charger)
                is_better = short < least_short or (short == least_short and moves < fewest)
                if moves <= agent.charge and is_better:
                    least_short, fewest = short, moves
                    chosen, its_charger = number, charger
    if chosen != NONE:
        state.bodies[chosen].charger = its_charger
        state.node_uses[its_charger].booked += 1
    return chosen != NONE


@inner
def _shortfall(
    site: Site, rules: Rules, state: State, distances: Distances, number: int, charger: int
) -> int:
    """The moves that a full battery would lack, from this charger to a carrier's target and on to another.

    For an agent that is sent towards a far job, they are all the moves to that job.
    """
    agent = state.agents[number]
    if not agent.carrying:
        job_place = state.bodies[number].charges_near
        return 0 if job_place == NONE else moves_between(rules, distances, agent, charger, job_place)
    target = state.jobs[agent.job].target
    moves = moves_between(rules, distances, agent, charger, target)
    return NEVER if moves == NEVER else max(0, moves + int(site.to_charger[agent.role, target]) - site.range)


@inner
def _is_detour_too_long(site: Site, rules: Rules, state: State, distances: Distances, number: int) -> bool:
    """Whether obstructions keep a carrier's target, and any better charger, beyond a full battery.

    Another agent may do better, unless the job is this one's own or its target is only a guess.
    """
    agent = state.agents[number]
    if not agent.carrying or overlay_of(agent.lacks) == NO_OBSTRUCTIONS:
        return False
    if state.jobs[agent.job].owner != NONE or is_seeking(state.jobs[agent.job]):
        return False
    short = _shortfall(site, rules, state, distances, number, agent.node)
    if short == 0 or short == NEVER:  # with no way at all, `give_back_if_hopeless` decides
        return False
    for charger in site.chargers:
        is_in_range = moves_between(rules, distances, agent, agent.node, charger) <= site.range
        if is_in_range and _shortfall(site, rules, state, distances, number, charger) < short:
            return False
    return True


@inlined
def _leave_charger(state: State, number: int) -> None:
    body = state.bodies[number]
    if body.charger != NONE:
        state.node_uses[body.charger].booked -= 1
    body.charger = NONE
    state.agents[number].charging = False
