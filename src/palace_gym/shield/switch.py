"""The simplex switch: from any proposal to the decisions that are executed."""

from palace_gym.compiled import Ints, inlined, inner
from palace_gym.palace.floor import ALL_OBSTRUCTIONS, NO_EDGE, edge_between
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE, WAIT
from palace_gym.shield.blockers import excuse_followers, name_blockers
from palace_gym.shield.claims import check_claims, check_starts
from palace_gym.shield.conflicts import Conflicts, clear_counts, count_moves, hold_conflicts, is_opposed
from palace_gym.shield.legality import breach_of, obstacle_to
from palace_gym.shield.resources import check_resources
from palace_gym.world.dynamics import Verdict
from palace_gym.world.rules import MONITOR, Rules
from palace_gym.world.state import EXECUTED, State, note


@inner
def shield_step(
    rules: Rules, state: State, proposed: Ints, claims: Ints, verdict: Verdict, conflicts: Conflicts
) -> None:
    """Fill the verdict, and count what it still violates: under `hold`, nothing."""
    is_conflict = judge_decisions(rules, state, proposed, verdict, conflicts)
    _audit(rules, state, verdict, conflicts, is_conflict)
    clear_counts(state, verdict, conflicts)
    check_claims(state, claims, verdict, conflicts)


@inner
def judge_decisions(
    rules: Rules, state: State, proposed: Ints, verdict: Verdict, conflicts: Conflicts
) -> bool:
    """Fill the verdict's decisions, and say whether moves conflicted. `conflicts` keeps their counts."""
    any_start = False
    for number in range(len(state.agents)):
        node = state.agents[number].node
        decision = proposed[number]
        edge = NO_EDGE
        reason = CLEAR
        if decision == node:
            decision = WAIT
        if decision != WAIT:
            if decision >= 0:
                edge = edge_between(rules.floor, node, decision)
            if state.agents[number].busy_until > state.clock[0].step:
                reason = codes.BUSY
            elif state.bodies[number].down_until > state.clock[0].step:
                reason = codes.STALLED
            elif rules.mode != MONITOR and decision != codes.NOWHERE:
                reason = breach_of(rules, state.agents[number], ALL_OBSTRUCTIONS, decision, edge)
            if reason == CLEAR and decision < 0:
                reason = obstacle_to(rules, state, number, decision)
        verdict.decisions[number] = decision if reason == CLEAR else WAIT
        verdict.edges[number], verdict.reasons[number] = edge, reason
        verdict.blockers[number] = NONE
        any_start |= decision == codes.START_RUN
    if any_start:
        check_starts(state, verdict, conflicts)
    check_resources(rules.site, rules, state, verdict, conflicts)
    is_conflict = count_moves(rules.floor, state, verdict, conflicts)
    if is_conflict and rules.mode != MONITOR:
        hold_conflicts(rules.floor, state, verdict, conflicts)
        name_blockers(rules.floor, state, verdict, conflicts)
    excuse_followers(rules.site, state, verdict)
    return is_conflict


@inner
def _audit(rules: Rules, state: State, verdict: Verdict, conflicts: Conflicts, is_conflict: bool) -> None:
    """One violation for each illegal action, each overfull node and each edge taken both ways."""
    for number in range(len(state.agents)):
        decision, edge = verdict.decisions[number], verdict.edges[number]
        node = decision if decision >= 0 else state.agents[number].node
        reason = breach_of(rules, state.agents[number], ALL_OBSTRUCTIONS, decision, edge)
        if reason != CLEAR:
            _count_violation(state, number, node, reason)
        if is_conflict and conflicts.nodes[node].load > rules.floor.capacity[node]:
            _count_violation(state, number, node, codes.CAPACITY)
            conflicts.nodes[node].load = 0
        if is_conflict and decision >= 0 and edge != NO_EDGE and is_opposed(rules.floor, conflicts, edge):
            _count_violation(state, number, node, codes.SWAP)
            conflicts.edges[edge].crossing = conflicts.edges[rules.floor.reverse[edge]].crossing = 0


@inlined
def _count_violation(state: State, number: int, node: int, reason: int) -> None:
    state.reasons[EXECUTED, reason] += 1
    note(state, codes.VIOLATION, number, NONE, node, reason)
