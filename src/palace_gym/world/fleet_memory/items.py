"""Where items truly are. People move them unseen, by draws that depend on the seed alone."""

from typing import Any, NamedTuple

import numpy as np

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Floats, Ints, Table, frozen, inlined, inner, row_type
from palace_gym.record.codes import NONE
from palace_gym.record.fleet_memory import PLACEMENT
from palace_gym.world.jobs.lifecycle import pick_up
from palace_gym.world.rules import Rules
from palace_gym.world.state import State, is_loaded

_MOVED, _PUT_AWAY = range(2)  # an item's separate draws

# Reports are about subjects: the items, then each agent's wreck, and then each edge that can close.
SUBJECT = row_type(
    node=np.int64,  # NONE for an item that is carried or in use, an agent that works, or an open edge
    beside=np.int64,  # the next on that node, or NONE
)
SPOT = row_type(first=np.int64, emptied=np.int64)  # a node's first subject, and when one last left it
ITEM = row_type(
    carrier=np.int32,
    job=np.int32,  # the id of the one that it is carried for
    free_at=np.int32,  # the step at which it is put away
    uses=np.int32,
)


class ItemRules(NamedTuple):
    """What a scenario fixes. A place is a position in `places`."""

    kind_of: Ints  # [item]
    first_item: Ints  # a kind's items are first_item[kind] .. first_item[kind + 1]
    starts: Ints  # [item]: a node, or NONE for one by lot
    places: Ints  # the nodes on which items lie
    place_at: Ints  # [node]: its place, or NONE
    first_usual: Ints  # a kind's usual nodes are usual[first_usual[kind] .. first_usual[kind + 1]]
    usual: Ints
    appeal: Floats  # [kind, place]: how much it draws a search
    usual_share: float
    move_chance: float
    use_steps: int
    sight: int

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen, (ItemRules, *self)


class Stock(NamedTuple):
    """The truth."""

    subjects: Table
    spots: Table  # [node]
    items: Table
    edges: Ints  # those that can close
    placements: Table  # of this step
    placed: Ints  # [0]: how many of those there are
    key: int


def new_stock(rules: ItemRules, agents: int, edges: Ints, key: int) -> Stock:
    items = np.zeros(len(rules.kind_of), ITEM)
    subjects = np.zeros(len(items) + agents + len(edges), SUBJECT)
    spots = np.zeros(len(rules.place_at), SPOT)
    items["carrier"] = subjects["node"] = spots["first"] = NONE
    placements = np.zeros(2 * len(items), PLACEMENT)
    return Stock(subjects, spots, items, edges.astype(np.int64), placements, np.zeros(1, np.int64), key)


@inlined
def first_edge(stock: Stock) -> int:
    """The subject of the first edge."""
    return len(stock.subjects) - len(stock.edges)


@inner
def put(stock: Stock, number: int, node: int, step: int) -> None:
    """Move a subject to a node, or to NONE."""
    subject = stock.subjects[number]
    if subject.node != NONE:
        spot = stock.spots[subject.node]
        spot.emptied = step
        if spot.first == number:
            spot.first = subject.beside
        else:
            before = stock.subjects[spot.first]
            while before.beside != number:
                before = stock.subjects[before.beside]
            before.beside = subject.beside
    subject.node = node
    if node != NONE:
        subject.beside, stock.spots[node].first = stock.spots[node].first, number


@inner
def move_items(rules: ItemRules, state: State, stock: Stock) -> None:
    """An item that is delivered or given back is in use for a while, and is then put away."""
    step = state.clock[0].step
    stock.placed[0] = 0
    for number in range(len(stock.items)):
        item, key = stock.items[number], draw(stock.key, number, 0)
        if item.carrier != NONE and not _is_still_carried(state, item):
            item.carrier = NONE
            item.free_at = step + rules.use_steps
        if stock.subjects[number].node != NONE:
            if uniform(key, _MOVED, step) < rules.move_chance:
                lot = draw(key, _MOVED, step)
                _place(stock, number, _node_by_lot(rules, number, lot), step)
        elif item.carrier == NONE and step >= item.free_at:
            node = rules.starts[number] if item.uses == 0 else NONE
            if node == NONE:
                node = _node_by_lot(rules, number, draw(key, _PUT_AWAY, item.uses))
            _place(stock, number, node, step)


@inner
def try_to_pick_up(
    rules: Rules, item_rules: ItemRules, state: State, stock: Stock, number: int, kind: int
) -> int:
    """An agent that seeks a kind takes one from wherever it stands, if it is free to. Returns it, or NONE."""
    agent, step = state.agents[number], state.clock[0].step
    is_free = max(agent.busy_until, state.bodies[number].down_until) <= step and not agent.charging
    if not is_free or state.frozen[rules.floor.zone[agent.node]]:
        return NONE
    found = int(stock.spots[agent.node].first)
    while found != NONE and not item_rules.first_item[kind] <= found < item_rules.first_item[kind + 1]:
        found = stock.subjects[found].beside
    if found != NONE:
        item = stock.items[found]
        item.carrier = number
        item.job = state.jobs[agent.job].id
        item.uses += 1
        _place(stock, found, NONE, step)
        pick_up(rules, state, number, found)
    return found


@inlined
def is_seeking_item(state: State, number: int) -> bool:
    return bool(state.agents[number].carrying) and not is_loaded(state, number)


@inlined
def _is_still_carried(state: State, item: Table) -> bool:
    agent = state.agents[item["carrier"]]
    return bool(agent.carrying and state.jobs[agent.job].id == item["job"] and state.jobs[agent.job].stop > 0)


@inner
def _node_by_lot(rules: ItemRules, item: int, lot: int) -> int:
    kind = rules.kind_of[item]
    first, count = rules.first_usual[kind], rules.first_usual[kind + 1] - rules.first_usual[kind]
    if count > 0 and uniform(lot, 0, 0) < rules.usual_share:
        return int(rules.usual[first + draw(lot, 1, 0) % count])
    return int(rules.places[draw(lot, 1, 0) % len(rules.places)])


@inner
def _place(stock: Stock, number: int, node: int, step: int) -> None:
    put(stock, number, node, step)
    placement = stock.placements[stock.placed[0]]
    placement.step, placement.item, placement.node = step, number, node
    stock.placed[0] += 1
