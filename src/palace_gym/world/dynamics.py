"""Applying one step's decisions, all at once, and opening the next step."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, inlined, inner
from palace_gym.palace.floor import NO_EDGE
from palace_gym.palace.pheromones import WAITING, deposit, mark_crossing
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.search.distances import Distances
from palace_gym.world.access import refresh_access, spend_tokens
from palace_gym.world.headway import give_back_if_hopeless, track_headway
from palace_gym.world.jobs.lifecycle import (
    arrive,
    finish_runs,
    give_back,
    is_at_target,
    queue_run,
    read_drawer,
    start_run,
    take,
)
from palace_gym.world.jobs.offers import refresh_offers
from palace_gym.world.jobs.releases import is_exhausted, release_due_jobs
from palace_gym.world.jobs.stops import is_taken_anywhere
from palace_gym.world.rules import TOKEN_BITS, Rules
from palace_gym.world.state import REFUSED, State, is_underway


class Verdict(NamedTuple):
    """What the shield lets happen, for each agent."""

    decisions: Ints
    edges: Ints  # the floor edge of a move
    claims: Ints
    reasons: Ints
    blockers: Ints  # who was in the way of a held move, or NONE
    causes: Ints  # what it spends the step on; CLEAR for a plain move, and without work


def new_verdict(agents: int) -> Verdict:
    decisions, edges, claims, blockers = np.zeros((4, agents), np.int32)
    reasons, causes = np.zeros((2, agents), np.int8)
    return Verdict(decisions, edges, claims, reasons, blockers, causes)


@inner
def apply_claims(rules: Rules, state: State, verdict: Verdict) -> None:
    for number in range(len(state.agents)):
        agent = state.agents[number]
        if not agent.carrying:
            agent.job = verdict.claims[number]
            job = state.jobs[agent.job]
            if agent.job != NONE and is_taken_anywhere(job):
                take(rules, state, number, agent.job)
            # Whoever already stands on a claimed job leaves with it in this same step.
            elif agent.job != NONE and job.target == agent.node and not job.one_stop_a_step:
                arrive(rules, state, number)


@inner
def apply_decisions(rules: Rules, state: State, verdict: Verdict) -> None:
    """Events carry the step at whose end they are true: a move made in step t arrives at t + 1."""
    clock, agents = state.clock[0], state.agents
    clock.step += 1
    for number in range(len(agents)):
        decision = verdict.decisions[number]
        _tally(state, number, verdict.reasons[number])
        if decision >= 0:
            _move(rules, state, number, decision, verdict.edges[number])
        elif decision == codes.QUEUE_RUN:
            queue_run(rules, state, number)
        elif decision == codes.START_RUN:
            start_run(rules, state, number)
        elif decision == codes.READ:
            read_drawer(rules, state, number)
        elif decision == codes.GIVE_BACK:
            give_back(rules, state, number, codes.CLEAR)
        elif is_underway(agents[number]) and agents[number].busy_until < clock.step:
            deposit(state.on_nodes[agents[number].node], rules.kept, WAITING, clock.step, 1.0)


@inner
def close_step(rules: Rules, state: State) -> None:
    """Arrivals, and the runs that end."""
    clock, agents = state.clock[0], state.agents
    for number in range(len(agents)):
        if agents[number].job != NONE and is_at_target(rules.site, state, number):
            arrive(rules, state, number)
    finish_runs(state)
    is_stalling = clock.released > clock.completed
    for event in state.events[: clock.events]:  # a visit that is claimed on the spot has the earlier time
        is_stalling &= event.kind != codes.JOB_DONE
    clock.stall = clock.stall + 1 if is_stalling else 0
    clock.longest_stall = max(clock.longest_stall, clock.stall)


@inner
def open_step(rules: Rules, state: State, distances: Distances) -> None:
    """Release what is due, and bring offers, tokens and each agent's target up to date."""
    clock = state.clock[0]
    release_due_jobs(rules, state, distances)
    refresh_offers(rules, state)
    state.backlog[clock.step] = clock.released - clock.completed
    if rules.floor.all_bars != 0:
        refresh_access(rules.floor, state)
    all_at_rest = True
    for number in range(len(state.agents)):
        agent = state.agents[number]
        if agent.job != NONE and not agent.carrying and not state.jobs[agent.job].open:
            agent.job = NONE
        if agent.carrying and state.bodies[number].cut_off_for > 0:
            give_back_if_hopeless(rules, state, distances, number)
        if agent.job == NONE:
            agent.target = agent.rest
            agent.action = WAIT
            agent.priority = NONE
        else:
            job = state.jobs[agent.job]
            agent.target = job.target
            agent.action = job.action
            agent.priority = job.priority
        if agent.charging:
            agent.target = state.bodies[number].charger
            agent.action = WAIT
        track_headway(rules, state, distances, number)
        agent.heard = clock.step
        all_at_rest &= agent.rest == NONE or (agent.rest == agent.node and agent.busy_until <= clock.step)
    clock.finished = all_at_rest and clock.released == clock.completed and is_exhausted(rules, state)


@inlined
def _tally(state: State, number: int, reason: int) -> None:
    agent = state.agents[number]
    is_timing = reason == codes.BUSY or reason == codes.BEHIND or reason == codes.AWAITS_LIFT
    agent.held = codes.CLEAR if is_timing else reason  # its move was right, only early
    agent.held_for = agent.held_for + 1 if codes.IS_HOLD[reason] else 0
    agent.stalled = reason == codes.STALLED or agent.stalled
    agent.stalled &= state.bodies[number].down_until > state.clock[0].step
    state.reasons[REFUSED, reason] += 1


@inlined
def _move(rules: Rules, state: State, number: int, node: int, edge: int) -> None:
    agent = state.agents[number]
    body = state.bodies[number]
    step = state.clock[0].step
    if agent.target != NONE and node == body.came_from:  # it was pushed back
        deposit(state.on_nodes[agent.node], rules.kept, WAITING, step, 1.0)
    if agent.target == agent.node or agent.target == node:
        agent.since = step
    body.came_from, agent.node = agent.node, node
    if edge != NO_EDGE:  # under `monitor` an agent may jump
        mark_crossing(state.on_edges, rules.kept, edge, step)
        if rules.floor.all_bars != 0 and rules.floor.bars[edge] & TOKEN_BITS:
            spend_tokens(state, number, rules.floor.bars[edge])
        if agent.carrying:
            if body.trail < state.trails.shape[1]:
                state.trails[number, body.trail] = edge
            body.trail += 1
