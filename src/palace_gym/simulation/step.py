"""One step as one compiled call: shield, apply, lay pheromones, and open the next step."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, inner, tight_kernel
from palace_gym.faults.physical import count_strikes, strike
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import CLEAR
from palace_gym.search.distances import Distances
from palace_gym.shield.conflicts import Conflicts, new_conflicts
from palace_gym.shield.switch import shield_step
from palace_gym.world.dynamics import Verdict, apply_verdict, new_verdict, open_step
from palace_gym.world.jobs import vacate_finished
from palace_gym.world.rules import Rules
from palace_gym.world.state import State, is_cramped


class StepBuffers(NamedTuple):
    """What a step is given, what it decides, and its scratch. None of it outlasts the step."""

    proposed: Ints
    claims: Ints
    changed: Ints  # why `recover` changed a decision before the shield saw it; else CLEAR
    verdict: Verdict
    conflicts: Conflicts


def new_buffers(floor: Floor, agents: int) -> StepBuffers:
    proposed, claims = np.zeros(agents, np.int32), np.zeros(agents, np.int32)
    return StepBuffers(
        proposed, claims, np.zeros(agents, np.int8), new_verdict(agents), new_conflicts(floor, agents)
    )


@inner
def take_step(rules: Rules, state: State, distances: Distances, buffers: StepBuffers, is_first: bool) -> bool:
    """Returns whether the state needs `with_room`. The first call of a run only opens step 0."""
    if not is_first:
        vacate_finished(state)
        state.clock[0].events = 0
        shield_step(rules, state, buffers.proposed, buffers.claims, buffers.verdict, buffers.conflicts)
        for number in range(len(buffers.changed)):
            if buffers.verdict.reasons[number] == CLEAR:
                buffers.verdict.reasons[number] = buffers.changed[number]
        apply_verdict(rules, state, buffers.verdict)
    strike(rules, state)
    open_step(rules, state, distances)
    count_strikes(rules, state)
    return is_cramped(rules, state)


@tight_kernel
def advance(rules: Rules, state: State, distances: Distances, buffers: StepBuffers, is_first: bool) -> bool:
    return take_step(rules, state, distances, buffers, is_first)
