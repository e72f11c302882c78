"""What each agent spends a step on, and so why one with work stands still."""

from palace_gym.compiled import Ints, inlined, inner
from palace_gym.execution.motion import activity_of
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE, WAIT
from palace_gym.world.dynamics import Verdict
from palace_gym.world.rules import NEVER, Rules
from palace_gym.world.state import BLOCKED, CAUSES, CHARGING, DWELLING, EMPTY, IDLE, State, is_loaded


@inner
def account_for_step(rules: Rules, state: State, told: Ints, verdict: Verdict) -> None:
    """Fill `verdict.causes`, and add to the shares of time. `told` has the causes that the method gave."""
    clock = state.clock[0]
    for number in range(len(state.agents)):
        has_load = is_loaded(state, number)
        is_moving = verdict.decisions[number] >= 0
        if state.agents[number].busy_until > clock.step:
            cause = activity_of(state, number)
            share = _share_of(cause, has_load)
        elif is_moving:
            cause = told[number] if told[number] == codes.ESCORTED else CLEAR
            share = EMPTY + int(has_load)
        else:
            cause = _cause_of_standing(rules, state, number, verdict, told[number])
            share = _share_of(cause, has_load)
        verdict.causes[number] = cause
        clock.shares[share] += 1
        clock.moves[int(has_load)] += int(is_moving)
        state.reasons[CAUSES, cause] += 1


@inner
def _cause_of_standing(rules: Rules, state: State, number: int, verdict: Verdict, told: int) -> int:
    """CLEAR for an agent without work."""
    agent, body = state.agents[number], state.bodies[number]
    if verdict.decisions[number] != WAIT:
        return codes.WORKING
    is_displaced = agent.rest != NONE and agent.rest != agent.node
    if agent.job == NONE and not (agent.charging or is_displaced or told == codes.UNPLANNED):
        return CLEAR
    if body.down_until > state.clock[0].step:
        return codes.CRASHED if body.down_until == NEVER else codes.STALLED
    if agent.charging and body.charger == NONE:
        return codes.AWAITS_CHARGER
    if verdict.reasons[number] != CLEAR:
        return int(verdict.reasons[number])
    is_there = agent.job != NONE and state.jobs[agent.job].target == agent.node
    if is_there and state.frozen[rules.floor.zone[agent.node]]:
        return codes.UNAVAILABLE
    if body.cut_off_for > 0:
        return codes.NO_WAY
    return told if told != CLEAR else codes.METHOD_WAITS


@inlined
def _share_of(cause: int, has_load: bool) -> int:
    if cause == codes.DRIVING or cause == codes.TURNING or cause == codes.RIDING:
        return EMPTY + int(has_load)
    if cause == codes.DWELLING or cause == codes.WORKING:
        return DWELLING
    if cause == codes.CHARGING:
        return CHARGING
    return IDLE if cause == CLEAR else BLOCKED
