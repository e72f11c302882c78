"""No job is taken or started twice, or by an agent that it is not meant for.

A claim is an intent: rivals may both head for a job, as they would in the field. The shield steps
in where two would take it at once.
"""

from palace_gym.compiled import Ints, Table, inlined, inner
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.shield.conflicts import Conflicts, rank_of
from palace_gym.world.access import is_eligible
from palace_gym.world.dynamics import Verdict
from palace_gym.world.jobs.stops import is_taken_anywhere
from palace_gym.world.rules import NEVER
from palace_gym.world.state import REFUSED, State, note

_ALREADY_THERE = 1 << 60


@inner
def check_claims(state: State, claims: Ints, verdict: Verdict, conflicts: Conflicts) -> None:
    """Settle `verdict.claims`, once the moves are known."""
    contenders = 0
    for number in range(len(state.agents)):
        agent = state.agents[number]
        slot = NONE if agent.carrying or state.bodies[number].down_until == NEVER else claims[number]
        verdict.claims[number] = slot
        if slot != NONE:
            job = state.jobs[slot]
            if job.status != codes.WAITING and job.status != codes.QUEUED:
                _refuse_claim(state, verdict, number, codes.DUPLICATE)
            elif not is_eligible(agent, number, job):
                _refuse_claim(state, verdict, number, codes.RBAC)
            elif is_taken_anywhere(job) or (
                job.status == codes.WAITING and job.target in (agent.node, verdict.decisions[number])
            ):
                conflicts.pending[contenders] = number
                contenders += 1
    for number in conflicts.pending[:contenders]:
        slot = verdict.claims[number]
        loser = _contend(state, conflicts, number, state.jobs[slot].target, slot)
        if loser != NONE:
            _refuse_claim(state, verdict, loser, codes.DUPLICATE)
    for number in conflicts.pending[:contenders]:
        _bucket(conflicts, claims[number])["first"] = NONE


@inner
def check_starts(state: State, verdict: Verdict, conflicts: Conflicts) -> None:
    """Of those who start one device, the best-ranked does."""
    for number in range(len(state.agents)):
        if verdict.decisions[number] == codes.START_RUN:
            device = state.agents[number].node
            loser = _contend(state, conflicts, number, device, device)
            if loser != NONE:
                verdict.decisions[loser], verdict.reasons[loser] = WAIT, codes.DUPLICATE
    for number in range(len(state.agents)):
        if verdict.decisions[number] == codes.START_RUN:
            _bucket(conflicts, state.agents[number].node)["first"] = NONE


@inner
def _contend(state: State, conflicts: Conflicts, number: int, node: int, prize: int) -> int:
    """Contend for a job's slot or a device at a node; return the one who loses by it, or NONE."""
    conflicts.ranks[number] = rank_of(state, number) + _ALREADY_THERE * int(state.agents[number].node == node)
    bucket = _bucket(conflicts, prize)
    rival = bucket["first"]
    while rival != NONE and conflicts.agents[rival].wanted != prize:
        rival = conflicts.agents[rival].other
    if rival != NONE and conflicts.ranks[rival] >= conflicts.ranks[number]:
        return number
    conflicts.agents[number].wanted, conflicts.agents[number].other = prize, bucket["first"]
    bucket["first"] = number
    return int(rival)


@inlined
def _bucket(conflicts: Conflicts, prize: int) -> Table:
    """By the prize and not by its node, where thousands may be on offer."""
    bucket: Table = conflicts.agents[prize % len(conflicts.agents)]
    return bucket


@inlined
def _refuse_claim(state: State, verdict: Verdict, number: int, reason: int) -> None:
    note(state, codes.CLAIM_REFUSED, number, verdict.claims[number], state.agents[number].node, reason)
    state.reasons[REFUSED, reason] += 1
    verdict.claims[number] = NONE
