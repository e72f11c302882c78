"""Whether each agent gets nearer its target, and giving back a job that it can no longer do."""

from palace_gym.compiled import inlined, inner
from palace_gym.palace.floor import may_cross
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.access import hops_to_job
from palace_gym.world.jobs.lifecycle import give_back
from palace_gym.world.rules import Rules
from palace_gym.world.state import State

_PATIENCE = 30  # steps


@inlined
def track_headway(rules: Rules, state: State, distances: Distances, number: int) -> None:
    """Only the steps in which it is free to move count, so that dwelling never looks like a jam."""
    agent = state.agents[number]
    body = state.bodies[number]
    clock = state.clock[0]
    left = 0
    if agent.target != NONE and agent.target != agent.node:
        left = hops_between(distances, rules.floor, agent.node, agent.target, agent.lacks)
    body.cut_off_for = body.cut_off_for + 1 if left == UNREACHABLE else 0
    if left == 0 or left < body.nearest or agent.target != body.last_target:
        body.last_target = agent.target
        body.nearest = left
        body.waited = 0
    elif body.was_free:
        body.waited += 1
        clock.longest_agent_wait = max(clock.longest_agent_wait, body.waited)
    body.was_free = agent.busy_until <= clock.step and body.down_until <= clock.step


@inner
def give_back_if_hopeless(rules: Rules, state: State, distances: Distances, number: int) -> None:
    """For a carrier that knows no way to its target.

    Tokens that have run out do not come back, so then it does not wait. Otherwise a way may open again, so
    it waits a while, and then for as long as it has nothing else to do.
    """
    agent, step = state.agents[number], state.clock[0].step
    job = state.jobs[agent.job]
    lacks = int(rules.access.roles[agent.role].lacks)
    if agent.busy_until > step or agent.charging or job.target == agent.rest:
        return
    for kind in range(state.tokens.shape[1]):
        token = state.tokens[number, kind]
        lacks |= int(token.uses == 0 or token.end <= step) << kind
    if hops_between(distances, rules.floor, agent.node, job.target, lacks) == UNREACHABLE:
        give_back(rules, state, number, codes.DOOR)
    elif state.bodies[number].cut_off_for % _PATIENCE == 0 and _has_other_work(
        rules, state, distances, number
    ):
        state.bodies[number].goals_returned += int(job.owner == number)
        give_back(rules, state, number, codes.NO_WAY)


@inner
def _has_other_work(rules: Rules, state: State, distances: Distances, number: int) -> bool:
    """An agent with goals of its own that can go nowhere would only draw one after another."""
    agent, floor = state.agents[number], rules.floor
    if rules.access.roles[agent.role].stream != NONE:
        can_move = False
        for edge in range(floor.first[agent.node], floor.first[agent.node + 1]):
            can_move |= may_cross(floor, edge, agent.lacks)
        return can_move
    for slot in state.shortlist[: state.clock[0].shortlisted]:
        job = state.jobs[slot]
        if job.open and hops_to_job(distances, floor, agent, number, job) != UNREACHABLE:
            return True
    return False
