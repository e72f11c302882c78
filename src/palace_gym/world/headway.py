"""Whether each agent gets nearer its target, and giving back a job that it can no longer do."""

from palace_gym.compiled import inlined, inner
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.jobs.lifecycle import give_back
from palace_gym.world.rules import Rules
from palace_gym.world.state import State


@inlined
def track_headway(rules: Rules, state: State, distances: Distances, number: int) -> None:
    """Only the steps in which it is free to move count, so that dwelling never looks like a jam."""
    agent, body, clock = state.agents[number], state.bodies[number], state.clock[0]
    left = 0
    if agent.target != NONE and agent.target != agent.node:
        left = hops_between(distances, rules.floor, agent.node, agent.target, agent.lacks)
    body.cut_off_for = body.cut_off_for + 1 if left == UNREACHABLE else 0
    if left == 0 or left < body.nearest or agent.target != body.last_target:
        body.last_target = agent.target
        body.nearest = left
        body.waited = 0
    elif agent.busy_until <= clock.step and body.down_until <= clock.step:
        body.waited += 1
        clock.longest_agent_wait = max(clock.longest_agent_wait, body.waited)


@inner
def give_back_if_hopeless(rules: Rules, state: State, distances: Distances, number: int) -> None:
    """For a carrier that knows no way to its target. Tokens that have run out do not come back."""
    agent, step = state.agents[number], state.clock[0].step
    job, lacks = state.jobs[agent.job], int(rules.access.roles[agent.role].lacks)
    if agent.busy_until > step or job.target == agent.rest:
        return
    for kind in range(state.tokens.shape[1]):
        token = state.tokens[number, kind]
        lacks |= int(token.uses == 0 or token.end <= step) << kind
    if hops_between(distances, rules.floor, agent.node, job.target, lacks) == UNREACHABLE:
        give_back(rules, state, number, codes.DOOR)
