"""What a site asks of claims before the moves are judged."""

from palace_gym.compiled import Ints, inner
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances
from palace_gym.world.access import is_eligible, is_within_range
from palace_gym.world.jobs.lifecycle import arrive
from palace_gym.world.rules import NEVER, Rules
from palace_gym.world.site import Site, dwell_at
from palace_gym.world.state import REFUSED, State, note


@inner
def admit_claims(site: Site | None, rules: Rules, state: State, distances: Distances, claims: Ints) -> None:
    """No agent takes a job that would strand it, and none leaves with a job before it is loaded."""
    if site is None:
        return
    for number in range(len(state.agents)):
        agent, slot = state.agents[number], claims[number]
        if slot == NONE or agent.carrying or state.bodies[number].down_until == NEVER:
            continue
        job = state.jobs[slot]
        if not (job.open and is_eligible(agent, number, job)):
            continue  # the shield deals with it
        if agent.charging:
            claims[number] = NONE
        elif not is_within_range(distances, rules.floor, agent, job):
            note(state, codes.CLAIM_REFUSED, number, slot, agent.node, codes.BATTERY)
            state.reasons[REFUSED, codes.BATTERY] += 1
            claims[number] = NONE
        elif job.status == codes.WAITING and job.target == agent.node:
            of_job = job.dropoff_dwell if job.to == NONE else job.pickup_dwell
            if dwell_at(site, agent.node, of_job) > 0:
                agent.job = slot
                arrive(rules, state, number)
