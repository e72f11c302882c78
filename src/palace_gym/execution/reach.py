"""Open jobs that an idle agent's battery does not reach: for now, or from where it is."""

from palace_gym.compiled import Table, inlined, inner
from palace_gym.palace.floor import IN_MOVES
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.access import hops_to_job, is_eligible, is_within_range
from palace_gym.world.rules import NEVER, Rules
from palace_gym.world.site import Site
from palace_gym.world.state import State

_LOOK_EVERY = 8  # steps


@inlined
def is_looking_for_work(state: State, number: int) -> bool:
    return bool(state.agents[number].job == NONE and state.clock[0].step % _LOOK_EVERY == 0)


@inner
def is_short_for_a_job(rules: Rules, state: State, distances: Distances, number: int) -> bool:
    """Whether a full battery would let it take a job that it cannot take now."""
    agent = state.agents[number]
    spent = agent.spent
    for slot in state.shortlist[: state.clock[0].shortlisted]:
        job = state.jobs[slot]
        if job.open and is_eligible(agent, number, job):
            is_short = hops_to_job(distances, rules.floor, agent, number, job) == UNREACHABLE
            agent.spent = 0
            is_short &= hops_to_job(distances, rules.floor, agent, number, job) != UNREACHABLE
            agent.spent = spent
            if is_short:
                return True
    return False


@inner
def far_job_for(site: Site, rules: Rules, state: State, distances: Distances, number: int) -> int:
    """The place of a job that is beyond everyone's full battery, or NONE.

    It goes to the nearest idle agent that can get there from charger to charger.
    """
    if not is_looking_for_work(state, number):
        return NONE
    agent = state.agents[number]
    for slot in state.shortlist[: state.clock[0].shortlisted]:
        job = state.jobs[slot]
        is_far = job.open and not _is_in_full_range(rules, distances, agent, agent.node, job)
        if is_far and _agent_to_send(site, rules, state, distances, job) == number:
            return int(job.target)
    return NONE


@inner
def _agent_to_send(site: Site, rules: Rules, state: State, distances: Distances, job: Table) -> int:
    chosen = NONE
    fewest = NEVER
    for number in range(len(state.agents)):
        agent, body = state.agents[number], state.bodies[number]
        if body.down_until == NEVER or not is_eligible(agent, number, job):
            continue
        is_on_its_way = agent.charging and body.charges_near == job["target"]
        if is_on_its_way or _is_in_full_range(rules, distances, agent, agent.node, job):
            return NONE
        moves = moves_between(rules, distances, agent, agent.node, int(job["target"]))
        is_idle = agent.job == NONE and not agent.charging
        if is_idle and moves < fewest and _can_get_in_range(site, rules, distances, agent, job):
            chosen = number
            fewest = moves
    return chosen


@inner
def _is_in_full_range(rules: Rules, distances: Distances, agent: Table, start: int, job: Table) -> bool:
    """Whether the agent could see the job through, if it stood there with a full battery."""
    node, spent = agent["node"], agent["spent"]
    agent["node"], agent["spent"] = start, 0
    is_in_range = is_within_range(distances, rules.floor, agent, job)
    agent["node"], agent["spent"] = node, spent
    return is_in_range


@inner
def _can_get_in_range(site: Site, rules: Rules, distances: Distances, agent: Table, job: Table) -> bool:
    """Some charger has the job in range, and the agent can get to one that is nearer the job than itself."""
    here = int(agent["node"])
    place = int(job["target"])
    is_possible = has_next = False
    for charger in site.chargers:
        is_possible |= _is_in_full_range(rules, distances, agent, charger, job)
        if moves_between(rules, distances, agent, here, charger) <= site.range:
            moves = moves_between(rules, distances, agent, charger, place)
            has_next |= moves < moves_between(rules, distances, agent, here, place)
    return is_possible and has_next


@inner
def moves_between(rules: Rules, distances: Distances, agent: Table, start: int, end: int) -> int:
    """NEVER where the agent knows no way."""
    moves = hops_between(distances, rules.floor, start, end, int(agent["lacks"]) | IN_MOVES)
    return NEVER if moves == UNREACHABLE else moves
