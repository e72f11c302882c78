"""How an agent chooses its job and its way, by its group's genome and what it believes of the zones."""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Floats, Ints, Table, Words, inlined, inner, row_type, tight_kernel
from palace_gym.methods.local.evolution.experience import DELAY, WASTE, Experience, note
from palace_gym.methods.local.intentions import doubt, intend, is_free, shuns
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.record.codes import NONE, NOWHERE, WAIT
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between, row_to
from palace_gym.world.board import MEMORY, MOST_SENSED, Board, believed_hops, was_announced

_WAIT_UNIT = 25
_LOOKAHEAD = 8  # moves
_WORTH_A_CHOICE = 1.0  # ways that differ by less are left to right of way, which knows the neighbours

# What an agent was doing a step ago.
PAST = row_type(claimed_zone=np.int32, target=np.int32, hops=np.int32)


class Population(NamedTuple):
    genes: Table  # [group]
    weights: Floats  # [group, zone]
    intentions: Table  # [agent]
    past: Table
    moves: Ints  # [agent, i]
    ranks: Floats  # scratch


@tight_kernel
def decide(
    floor: Floor,
    distances: Distances,
    board: Board,
    agents: Table,
    population: Population,
    experience: Experience,
    candidates: int,
    key: int,
) -> None:
    for number in range(len(agents)):
        agent, intention, past = agents[number], population.intentions[number], population.past[number]
        if past.claimed_zone != NONE and intention.row == NONE:
            note(experience, number, past.claimed_zone, WASTE, not agent.carrying and past.hops > 1)
        if is_free(agent, intention):
            _claim(
                floor,
                distances,
                board,
                agent,
                number,
                population,
                experience.beliefs[number],
                candidates,
                key,
            )
        target, past.claimed_zone = agent.target if agent.carrying else NONE, NONE
        if intention.row != NONE:
            target = board.jobs[intention.row].target
            past.claimed_zone = floor.zone[target]
        population.moves[number] = NOWHERE
        if target != NONE:
            hops = distances.hops[row_to(distances, floor, target, agent.lacks)]
            if target == past.target and past.hops > 0 and agent.busy_until <= board.step:
                note(experience, number, floor.zone[agent.node], DELAY, hops[agent.node] >= past.hops)
            past.hops = hops[agent.node]
            if 0 < past.hops < UNREACHABLE:
                lot = draw(key, number, board.step)
                _rank_moves(floor, hops, agent, number, population, experience.beliefs[number], lot)
        past.target = target


@inlined
def _toll(population: Population, number: int, beliefs: Floats, zone: int) -> float:
    group = number % len(population.genes)
    return float(population.weights[group, zone] + population.genes[group].avoidance * beliefs[zone, DELAY])


@inner
def _claim(
    floor: Floor,
    distances: Distances,
    board: Board,
    agent: Table,
    number: int,
    population: Population,
    beliefs: Floats,
    candidates: int,
    key: int,
) -> None:
    """The cheapest of the jobs in sight and the most urgent of those announced."""
    groups, intention, least = len(population.genes), population.intentions[number], np.inf
    genes = population.genes[number % groups]
    for i in range(MOST_SENSED + (len(board.queue) if board.step - board.editions[number] <= MEMORY else 0)):
        row = board.sensed[number, i] if i < MOST_SENSED else board.queue[i - MOST_SENSED]
        if row == NONE or (i >= MOST_SENSED and not was_announced(board, number, row)):
            continue
        job, hops = board.jobs[row], believed_hops(floor, distances, board, agent, number, row)
        if hops == UNREACHABLE:
            continue
        reach = board.radius + genes.reach * (board.step - board.listings[row].opened)
        if hops <= reach and not shuns(board, intention, row):
            zone = floor.zone[job.target]
            cost = hops + _toll(population, number, beliefs, zone) + genes.caution * beliefs[zone, WASTE]
            cost += genes.spread * uniform(draw(key, number, 0), job.id, 1) - genes.priority * job.priority
            cost -= genes.waiting * (board.step - job.released) / _WAIT_UNIT
            cost += doubt(board, number, hops)
            cost -= genes.loyalty * (job.id % groups == number % groups)
            if job.then != NONE:
                cost += genes.length * hops_between(
                    distances, floor, job.target, job.then, int(agent["lacks"])
                )
            if cost < least:
                least = cost
                intend(
                    board,
                    intention,
                    row,
                    hops,
                    board.step if hops <= board.radius else board.editions[number],
                )
        candidates -= int(i >= MOST_SENSED)
        if candidates == 0:
            return


@inner
def _rank_moves(
    floor: Floor, hops: Words, agent: Table, number: int, population: Population, beliefs: Floats, lot: int
) -> None:
    """Of the shortest ways, the one through the lightest zones first. A weight never buys a detour."""
    place, moves, ranks = agent["node"], population.moves[number], population.ranks
    moves[:], ranks[0], count, lightest, heaviest = WAIT, hops[place] + 0.5, 1, np.inf, 0.0
    for edge in range(floor.first[place], floor.first[place + 1]):
        node = floor.head[edge]
        if may_cross(floor, edge, int(agent["lacks"])):
            rank = hops[node] + uniform(lot, edge, 0) / 1e6
            if hops[node] < hops[place]:
                toll = _toll_ahead(floor, hops, node, int(agent["lacks"]), number, population, beliefs)
                rank += toll / (1 + toll)
                lightest, heaviest = min(lightest, toll), max(heaviest, toll)
            i = count
            while i > 0 and ranks[i - 1] > rank:
                moves[i], ranks[i] = moves[i - 1], ranks[i - 1]
                i -= 1
            moves[i], ranks[i] = node, rank
            count += 1
    if heaviest - lightest < _WORTH_A_CHOICE:
        moves[:] = NOWHERE


@inlined
def _toll_ahead(
    floor: Floor, hops: Words, node: int, lacks: int, number: int, population: Population, beliefs: Floats
) -> float:
    """Along a shortest path from this node that takes the lightest zone at each turn."""
    total = _toll(population, number, beliefs, floor.zone[node])
    for _ in range(_LOOKAHEAD):
        if hops[node] == 0:
            break
        least, here = np.inf, node
        for edge in range(floor.first[here], floor.first[here + 1]):
            if hops[floor.head[edge]] < hops[here] and may_cross(floor, edge, lacks):
                toll = _toll(population, number, beliefs, floor.zone[floor.head[edge]])
                if toll < least:
                    least, node = toll, floor.head[edge]
        total += least
    return total
