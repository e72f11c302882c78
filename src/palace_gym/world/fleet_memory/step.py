"""What items and memories do between two steps of the world."""

from palace_gym.compiled import steady, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances
from palace_gym.world.fleet_memory.fleet import Fleet
from palace_gym.world.fleet_memory.items import ItemRules, Stock, is_seeking_item, move_items, try_to_pick_up
from palace_gym.world.fleet_memory.looking import look_around
from palace_gym.world.fleet_memory.reports import WITNESSES, Reports, check_for_hub
from palace_gym.world.fleet_memory.seeking import seek
from palace_gym.world.rules import NEVER, Rules
from palace_gym.world.state import State


@steady
@tight_kernel
def handle_items(rules: Rules, item_rules: ItemRules, state: State, stock: Stock, fleet: Fleet) -> None:
    """It comes before anyone looks, so that the witnesses of one step agree."""
    move_items(item_rules, state, stock)
    for number in range(len(state.agents)):
        seeker = fleet.seekers[number]
        seeker.took = NONE
        if is_seeking_item(state, number):
            seeker.took = try_to_pick_up(rules, item_rules, state, stock, number, seeker.kind)
        if not is_seeking_item(state, number):
            seeker.kind = NONE


@steady
@tight_kernel
def look(floor: Floor, rules: ItemRules, state: State, stock: Stock, reports: Reports, fleet: Fleet) -> None:
    step = state.clock[0].step
    fleet.tally[0].leads = reports.counts[0].changes = 0
    for number in range(len(state.agents)):
        agent, body = state.agents[number], state.bodies[number]
        node = body.place if len(state.node_uses) else agent.node  # on a site, moves take time
        if body.down_until != NEVER:
            look_around(floor, rules, stock, reports, fleet, number, node, agent.lacks, step)
    if reports.policy == WITNESSES:
        check_for_hub(reports, step)


@steady
@tight_kernel
def send_on(
    floor: Floor,
    rules: ItemRules,
    state: State,
    stock: Stock,
    reports: Reports,
    fleet: Fleet,
    distances: Distances,
) -> None:
    for number in range(len(state.agents)):
        if fleet.seekers[number].kind != NONE:
            seek(floor, distances, rules, state, stock, reports, fleet, number)
