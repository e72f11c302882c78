"""Plans, and the moves that they give in this step.

A plan is a list of visits. Where visits have an order of entry, keeping it makes a valid plan safe under
any delays: it is an action dependency graph (Hönig et al., 2019).
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, Table, inlined, inner, row_type, tight_kernel
from palace_gym.record import codes
from palace_gym.record.codes import WAIT

VISIT = row_type(
    decision=np.int32,  # the node to be on next, or an action
    entries=np.int32,  # how many entries into that node come first
    exits=np.int32,  # and how many exits from it come first, or in the same step
)
_PROGRESS = row_type(
    length=np.int32,
    cursor=np.int32,  # the next visit
    place=np.int32,  # where the plan has the agent before that visit
)
_TALLY = row_type(entries=np.int32, exits=np.int32, leaving=np.int32)


class Plans(NamedTuple):
    visits: Table  # [agent, i]
    progress: Table  # [agent]
    nodes: Table  # the entries and exits that have been made; `leaving` is scratch


def new_plans(agents: int, most_visits: int, nodes: int) -> Plans:
    return Plans(np.zeros((agents, most_visits), VISIT), np.zeros(agents, _PROGRESS), np.zeros(nodes, _TALLY))


def ordered_plans(paths: Ints, capacity: Ints) -> Plans:
    """From each agent's node at each time, [agent, time], with the order of entry that those times give."""
    plans = new_plans(len(paths), paths.shape[1] - 1, len(capacity))
    _write_order(paths, capacity, np.bincount(paths[:, 0], minlength=len(capacity)), plans)
    return plans


@inlined
def begin(plans: Plans, agent: int, place: int, length: int) -> None:
    """An agent's visits have been written anew, from this place."""
    progress = plans.progress[agent]
    progress.length = length
    progress.cursor = 0
    progress.place = place


@tight_kernel
def follow(plans: Plans, places: Ints, can_move: Flags, decisions: Ints, causes: Ints) -> None:
    """Each agent's decision and, where it has to wait, the cause.

    An agent finds its place in its plan, so one that is late or was held goes on from where it is. One
    that cannot move still tries, but nobody counts on its leaving.
    """
    for agent in range(len(places)):
        has_plan = _catch_up(plans, agent, places[agent])
        decisions[agent] = plans.visits[agent, plans.progress[agent].cursor].decision if has_plan else WAIT
        causes[agent] = codes.CLEAR if has_plan else codes.UNPLANNED
        if has_plan and not _is_move(decisions[agent], places[agent]):
            plans.progress[agent].cursor += 1
        elif has_plan and can_move[agent]:
            plans.nodes[places[agent]].leaving += 1
    while _hold_back(plans, places, can_move, decisions, causes):
        pass
    for place in places:
        plans.nodes[place].leaving = 0


@inlined
def _is_move(decision: int, place: int) -> bool:
    return decision >= 0 and decision != place


@inner
def _catch_up(plans: Plans, agent: int, place: int) -> bool:
    """Pass over the visits that an agent has made, and say whether one is left."""
    progress, visits = plans.progress[agent], plans.visits[agent]
    reached, expected = progress.cursor, progress.place
    while reached < progress.length and expected != place:
        if visits[reached].decision >= 0:
            expected = visits[reached].decision
        reached += 1
    if expected != place:
        return False
    for passed in range(progress.cursor, reached):
        if _is_move(visits[passed].decision, progress.place):
            plans.nodes[progress.place].exits += 1
            progress.place = visits[passed].decision
            plans.nodes[progress.place].entries += 1
    progress.cursor = reached
    return bool(reached < progress.length)


@inner
def _hold_back(plans: Plans, places: Ints, can_move: Flags, decisions: Ints, causes: Ints) -> bool:
    """One pass over those whose turn has not come. Agents in a ring count on each other, and so all move."""
    any_held = False
    for agent in range(len(places)):
        if _is_move(decisions[agent], places[agent]):
            visit, node = plans.visits[agent, plans.progress[agent].cursor], plans.nodes[decisions[agent]]
            if node.entries < visit.entries or node.exits + node.leaving < visit.exits:
                decisions[agent], causes[agent] = WAIT, codes.AWAITS_TURN
                plans.nodes[places[agent]].leaving -= int(can_move[agent])
                any_held = True
    return any_held


@tight_kernel
def _write_order(paths: Ints, capacity: Ints, starters: Ints, plans: Plans) -> None:
    """An entry waits for no more exits than make room, so one who rests in a room bars nobody.

    Nor does it wait for more than the paths have. So where they collide, the shield gets to see that.
    """
    visits, nodes = plans.visits, plans.nodes
    for time in range(visits.shape[1]):
        for agent in range(len(paths)):
            visits[agent, time].decision = paths[agent, time + 1]
            visits[agent, time].entries = nodes[paths[agent, time + 1]].entries
        for agent in range(len(paths)):
            if paths[agent, time] != paths[agent, time + 1]:
                nodes[paths[agent, time]].exits += 1
                nodes[paths[agent, time + 1]].entries += 1
        for agent in range(len(paths)):
            node = paths[agent, time + 1]
            surplus = starters[node] + nodes[node].entries - capacity[node]
            visits[agent, time].exits = min(surplus, nodes[node].exits)
    for node in range(len(nodes)):
        nodes[node].entries = nodes[node].exits = 0
    for agent in range(len(paths)):
        begin(plans, agent, paths[agent, 0], visits.shape[1])
