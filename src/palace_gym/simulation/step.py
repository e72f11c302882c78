"""One step as one compiled call: shield, time the moves, apply them, and open the next step."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, inner, tight_kernel
from palace_gym.execution.battery import mind_batteries
from palace_gym.execution.causes import account_for_step
from palace_gym.execution.claims import admit_claims
from palace_gym.execution.motion import finish_moves, schedule_moves
from palace_gym.faults.physical import count_strikes, strike
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import CLEAR
from palace_gym.search.distances import Distances
from palace_gym.shield.conflicts import Conflicts, new_conflicts
from palace_gym.shield.recovery import Baseline, take_over
from palace_gym.shield.switch import shield_step
from palace_gym.world.dynamics import (
    Verdict,
    apply_claims,
    apply_decisions,
    close_step,
    new_verdict,
    open_step,
)
from palace_gym.world.jobs.lifecycle import vacate_finished
from palace_gym.world.rules import Rules
from palace_gym.world.state import State, is_cramped


class StepBuffers(NamedTuple):
    """What a step is given, what it decides, and its scratch. None of it outlasts the step."""

    proposed: Ints
    claims: Ints
    causes: Ints  # why the method lets each agent wait, where it says; else CLEAR
    verdict: Verdict
    conflicts: Conflicts


def new_buffers(floor: Floor, agents: int) -> StepBuffers:
    proposed, claims = np.zeros((2, agents), np.int32)
    causes = np.zeros(agents, np.int8)
    return StepBuffers(proposed, claims, causes, new_verdict(agents), new_conflicts(floor, agents))


@tight_kernel
def advance(
    rules: Rules,
    state: State,
    distances: Distances,
    buffers: StepBuffers,
    baseline: Baseline | None,
    is_first: bool,
) -> bool:
    """Returns whether the state needs `with_room`. The first call of a run only opens step 0."""
    if not is_first:
        vacate_finished(state)
        state.clock[0].events = 0
        admit_claims(rules.site, rules, state, distances, buffers.claims)
        _judge(rules, state, distances, buffers, baseline)
        apply_claims(rules, state, buffers.verdict)
        schedule_moves(rules.site, rules.floor, state, buffers.verdict)
        account_for_step(rules, state, buffers.causes, buffers.verdict)
        apply_decisions(rules, state, buffers.verdict)
        finish_moves(rules.site, state)
        close_step(rules, state)
    strike(rules, state)
    mind_batteries(rules.site, rules, state, distances)
    open_step(rules, state, distances)
    count_strikes(rules, state)
    return is_cramped(rules, state)


@inner
def _judge(
    rules: Rules, state: State, distances: Distances, buffers: StepBuffers, baseline: Baseline | None
) -> None:
    """The shield has the last word, on the baseline controller's moves too."""
    verdict = buffers.verdict
    if baseline is not None:
        take_over(rules, state, distances, buffers.proposed, verdict, buffers.conflicts, baseline)
    shield_step(rules, state, buffers.proposed, buffers.claims, verdict, buffers.conflicts)
    if baseline is not None:
        for number in range(len(state.agents)):
            if verdict.reasons[number] == CLEAR:
                verdict.reasons[number] = baseline.reasons[number]
                verdict.blockers[number] = baseline.blockers[number]
