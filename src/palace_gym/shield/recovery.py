"""The baseline controller: a PIBT step for agents that the method cannot be left with.

Under `recover`, those are the ones that have been held too long. Under a method that knows nothing of
batteries, they are also the ones that have to charge.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw
from palace_gym.compiled import Flags, Ints, Words, inner, tight_kernel
from palace_gym.ordering import sort_descending
from palace_gym.palace.floor import ALL_OBSTRUCTIONS, with_overlay
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.routing.crowd import Crowd, Step, decide, disperse, gather, new_crowd
from palace_gym.routing.pibt import settle
from palace_gym.routing.trips import FORBIDDEN, STAY, Trips, new_trips, write_scores
from palace_gym.search.distances import Distances
from palace_gym.search.guides import Guide, find_rows
from palace_gym.shield.conflicts import Conflicts, clear_counts
from palace_gym.shield.switch import judge_decisions
from palace_gym.world.dynamics import Verdict
from palace_gym.world.rules import MONITOR, RECOVER, Rules
from palace_gym.world.state import State, is_underway

_HELD = 1 << 60


class Baseline(NamedTuple):
    trips: Trips
    crowd: Crowd
    rows: Ints
    costs: Words
    scores: Ints
    urgency: Ints
    stuck: Flags
    reasons: Ints  # for each decision that it changed; else CLEAR
    blockers: Ints
    drives_to_chargers: bool
    escorted: Ints  # the next node of each agent that has an escort; else NONE. See `rescue`
    closed: Flags  # [node]: to all others


def new_baseline(rules: Rules, agents: int, drives_to_chargers: bool) -> Baseline | None:
    """None where it would never act."""
    floor = rules.floor
    drives_to_chargers &= rules.site is not None and rules.site.range > 0 and rules.mode != MONITOR
    if rules.mode != RECOVER and not drives_to_chargers:
        return None

    def column(kind: type) -> Ints:
        return np.zeros(agents, kind)

    return Baseline(
        new_trips(column(np.int64)),
        new_crowd(floor, agents),
        column(np.int32),
        floor.cost.copy(),
        np.zeros((agents, floor.ports + 1), np.int32),
        column(np.int64),
        np.zeros(agents, np.bool_),
        column(np.int8),
        column(np.int32),
        drives_to_chargers,
        np.full(agents, NONE, np.int32),
        np.zeros(len(floor.capacity), np.bool_),
    )


@tight_kernel
def take_over(
    rules: Rules,
    state: State,
    distances: Distances,
    proposed: Ints,
    verdict: Verdict,
    conflicts: Conflicts,
    baseline: Baseline,
) -> None:
    """Put its moves into `proposed`, which the shield then checks like any other proposal.

    Whoever moves or works safely goes on doing so. Those held too long take the baseline's step, and
    may push aside anyone who would only have waited.
    """
    for number in range(len(state.agents)):
        is_driven = baseline.drives_to_chargers and state.agents[number].charging
        baseline.reasons[number] = codes.RECOVERED if is_driven and proposed[number] != WAIT else codes.CLEAR
        baseline.blockers[number] = NONE
        proposed[number] = WAIT if is_driven else proposed[number]
        _heed_escorts(state, baseline, proposed, number)
    judge_decisions(rules, state, proposed, verdict, conflicts)
    clear_counts(state, verdict, conflicts)
    floor = rules.floor
    trips = baseline.trips
    crowd = baseline.crowd
    order = baseline.trips.order
    any_stuck = _describe_trips(rules, state, verdict, baseline)
    for number in range(len(order)):
        order[number] = number
    if not any_stuck:
        return
    sort_descending(order, len(order), baseline.urgency)
    find_rows(distances, floor, trips.places, trips.targets, trips.lacks, baseline.rows)
    guide = Guide(distances.hops, baseline.rows, baseline.costs, 1)
    write_scores(floor, trips, guide, baseline.scores)
    gather(trips, crowd)
    for number in order:
        place, decision = trips.places[number], verdict.decisions[number]
        if trips.pinned[number]:
            decide(crowd, number, place, decision if decision >= 0 else place)
        elif not baseline.stuck[number]:
            baseline.scores[number, STAY] = 0
        for edge in range(floor.first[place], floor.first[place + 1]):
            if baseline.closed[floor.head[edge]]:
                baseline.scores[number, edge - floor.first[place]] = FORBIDDEN
    key = draw(state.clock[0].shield_key, state.clock[0].step, 0)
    settle(Step(floor, trips, guide, baseline.scores, key, crowd))
    disperse(trips, crowd)
    for number in order:
        if not trips.pinned[number] and crowd.moves[number] != trips.places[number]:
            proposed[number], baseline.reasons[number] = crowd.moves[number], codes.RECOVERED
        elif verdict.reasons[number] != codes.CLEAR:  # it stays held, or it would upset the baseline's moves
            proposed[number], baseline.reasons[number] = WAIT, verdict.reasons[number]
            baseline.blockers[number] = verdict.blockers[number]


@inner
def _heed_escorts(state: State, baseline: Baseline, proposed: Ints, number: int) -> None:
    """One that stays where it is may still do its work there."""
    place = state.agents[number].node
    wish = proposed[number]
    move = baseline.escorted[number]
    is_barred = 0 <= wish < len(baseline.closed) and wish != place and (move != NONE or baseline.closed[wish])
    has_to_move = move != NONE and move != place
    if wish != move and (has_to_move or is_barred):
        proposed[number] = move if has_to_move else WAIT
        baseline.reasons[number] = codes.RECOVERED


@inner
def _describe_trips(rules: Rules, state: State, verdict: Verdict, baseline: Baseline) -> bool:
    trips = baseline.trips
    clock = state.clock[0]
    any_stuck = False
    for number in range(len(state.agents)):
        agent = state.agents[number]
        is_held = codes.IS_HOLD[verdict.reasons[number]] and is_underway(agent)
        is_stuck = rules.mode == RECOVER and is_held and agent.held_for >= rules.patience
        is_driven = baseline.drives_to_chargers and agent.charging and is_underway(agent)
        is_stuck |= is_driven
        trips.places[number], trips.targets[number] = agent.node, agent.target
        trips.lacks[number] = with_overlay(agent.lacks, ALL_OBSTRUCTIONS * int(clock.is_obstructed))
        trips.pinned[number] = (
            verdict.decisions[number] != WAIT or state.bodies[number].down_until > clock.step
        )
        trips.busy[number] = max(0, agent.busy_until - clock.step)
        trips.pinned[number] |= trips.busy[number] > 0 or baseline.escorted[number] != NONE
        # Of the held, the longest on its way is never pushed back, or two would undo each other.
        baseline.urgency[number] = (
            int(is_held or is_driven) * _HELD
            | int(clock.step - agent.since) << 20
            | draw(clock.shield_key, 0, number) >> 43
        )
        baseline.stuck[number] = is_stuck
        any_stuck |= is_stuck
    return any_stuck
