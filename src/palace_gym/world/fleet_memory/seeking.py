"""Where an agent goes for its item: to the nearest that it believes in, or else where it searches next."""

from palace_gym.compiled import Table, inner
from palace_gym.ordering import heap_drop_least, heap_push
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.record.codes import NONE
from palace_gym.record.fleet_memory import BELIEF, MEANING, METHOD, NO_IDEA, STORE, SWEEP
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.fleet_memory.fleet import Fleet, note_lead
from palace_gym.world.fleet_memory.items import ItemRules, Stock
from palace_gym.world.fleet_memory.reports import Reports, last_look
from palace_gym.world.fleet_memory.weighing import decide
from palace_gym.world.state import State

_NODE_BITS = 31


@inner
def seek(
    floor: Floor,
    distances: Distances,
    rules: ItemRules,
    state: State,
    stock: Stock,
    reports: Reports,
    fleet: Fleet,
    number: int,
) -> None:
    """A search, or a method's choice, keeps to its target until that has been in sight."""
    agent, seeker, step = state.agents[number], fleet.seekers[number], state.clock[0].step
    job, tally = state.jobs[agent.job], fleet.tally[0]
    is_spent = seeker.target == NONE or state.bodies[number].cut_off_for > 0
    is_spent = is_spent or last_look(reports, number, seeker.target) > seeker.chosen
    if is_spent or seeker.basis != METHOD:
        item, target, witness = _nearest_believed(
            floor, distances, rules, reports, fleet, number, agent, step
        )
        basis = BELIEF if item != NONE else MEANING if fleet.by_meaning else SWEEP
        if item == NONE:
            is_under_way = seeker.basis == basis and not is_spent
            target = (
                seeker.target
                if is_under_way
                else _next_to_search(floor, rules, reports, fleet, number, agent, step)
            )
        if target == NONE:
            target, basis = job.to, NO_IDEA
        is_new = target != seeker.target or basis != seeker.basis
        if is_new or witness != seeker.witness or item != seeker.believed:
            lead = note_lead(reports, fleet, number, item, target, step)
            lead["job"], lead["item"], lead["basis"] = job.id, item, basis
            seeker.target, seeker.basis, seeker.chosen = target, basis, step
            seeker.believed, seeker.witness = item, witness
        if is_new and basis == BELIEF:
            tally.belief_trips += 1
            tally.belief_trips_in_vain += int(stock.subjects[item].node != target)
    tally.search_steps += int(seeker.basis != BELIEF)
    job.target = seeker.target
    agent.target = agent.target if agent.charging else seeker.target


@inner
def _nearest_believed(
    floor: Floor,
    distances: Distances,
    rules: ItemRules,
    reports: Reports,
    fleet: Fleet,
    number: int,
    agent: Table,
    step: int,
) -> tuple[int, int, int]:
    """An item, its node and the witness; or NONE. A store's word is followed only where there is no other."""
    seeker = fleet.seekers[number]
    best, least = (NONE, NONE, NONE), 8 * UNREACHABLE
    for item in range(rules.first_item[seeker.kind], rules.first_item[seeker.kind + 1]):
        node, is_held, witness, _ = decide(reports, number, item, step)
        if is_held and rules.place_at[node] != NONE:
            steps = hops_between(distances, floor, int(agent["node"]), node, int(agent["lacks"]))
            rank = 2 * (steps + UNREACHABLE * int(witness == STORE)) + int(node != seeker.target)
            if steps != UNREACHABLE and rank < least:
                best, least = (item, node, witness), rank
    return best


@inner
def _next_to_search(
    floor: Floor, rules: ItemRules, reports: Reports, fleet: Fleet, number: int, agent: Table, step: int
) -> int:
    node = NONE
    for _ in range(2):
        node = _most_appealing(floor, rules, reports, fleet, number, agent)
        if node != NONE:
            break
        fleet.seekers[number].since = step  # it has been everywhere, and begins again
    return node


@inner
def _most_appealing(
    floor: Floor, rules: ItemRules, reports: Reports, fleet: Fleet, number: int, agent: Table
) -> int:
    """The place not yet seen with the greatest appeal / (steps + 1), or NONE.

    The search goes outwards, best first, and ends where even the greatest appeal could no longer win.
    """
    seeker = fleet.seekers[number]
    appeal, greatest = rules.appeal[seeker.kind], 0.0
    for each in appeal:
        greatest = max(greatest, each)
    fleet.tally[0].visit += 1
    visit, heap, visits = fleet.tally[0].visit, fleet.frontier, fleet.visits
    start = int(agent["node"])
    visits[start].number, visits[start].cost = visit, 0
    size, best, best_score = heap_push(heap, 0, start), NONE, 0.0
    while size > 0:
        cost, node = heap[0] >> _NODE_BITS, heap[0] & ((1 << _NODE_BITS) - 1)
        size = heap_drop_least(heap, size)
        if greatest / (cost + 1) <= best_score:
            break
        if cost > visits[node].cost:
            continue
        place = rules.place_at[node]
        is_unseen = place != NONE and last_look(reports, number, node) < seeker.since
        if is_unseen and appeal[place] / (cost + 1) > best_score:
            best, best_score = node, appeal[place] / (cost + 1)
        for edge in range(floor.first[node], floor.first[node + 1]):
            head, further = int(floor.head[edge]), cost + int(floor.cost[edge])
            is_shorter = visits[head].number != visit or further < visits[head].cost
            if is_shorter and may_cross(floor, edge, int(agent["lacks"])):
                visits[head].number, visits[head].cost = visit, further
                size = heap_push(heap, size, further << _NODE_BITS | head)
    return best
