"""Closed edges that agents hear of, and the moves that they waste for not knowing."""

from palace_gym.compiled import inner, tight_kernel
from palace_gym.palace.floor import ALL_OBSTRUCTIONS, Floor, is_known, overlay_of, with_overlay
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances, hops_between
from palace_gym.world.fleet_memory.fleet import Fleet, note_lead
from palace_gym.world.fleet_memory.items import Stock, first_edge
from palace_gym.world.fleet_memory.reports import Reports
from palace_gym.world.fleet_memory.weighing import decide
from palace_gym.world.overlay import learn
from palace_gym.world.state import State


@tight_kernel
def heed_closures(floor: Floor, state: State, stock: Stock, reports: Reports, fleet: Fleet) -> None:
    """An agent plans around a closed edge that it believes in, as around one that it has seen."""
    step = state.clock[0].step
    room = len(fleet.leads) - len(state.agents)  # the rest is for those who seek
    for index, edge in enumerate(stock.edges):
        subject, mark = first_edge(stock) + index, state.obstructed[edge]
        for number in range(len(state.agents) if mark.is_closed and reports.newest[subject] else 0):
            agent = state.agents[number]
            version = overlay_of(agent.lacks)
            is_news = not is_known(state.overlays, version, mark.obstruction) and fleet.tally[0].leads < room
            if is_news and decide(reports, number, subject, step)[1]:
                agent.lacks = with_overlay(agent.lacks, learn(state, version, edge))
                if overlay_of(agent.lacks) != version:
                    lead = note_lead(reports, fleet, number, subject, floor.tail[edge], step)
                    lead["towards"] = floor.head[edge]


@tight_kernel
def count_misled_moves(floor: Floor, state: State, distances: Distances, fleet: Fleet) -> None:
    """A move is misled if it leads nearer the target as far as the agent knows, and in truth does not."""
    for number in range(len(state.agents)):
        agent, seeker = state.agents[number], fleet.seekers[number]
        start, target, lacks = seeker.last_node, seeker.last_target, seeker.last_lacks
        if state.clock[0].is_obstructed and target != NONE and agent.node != start:
            seems_nearer = _is_nearer(floor, distances, start, agent.node, target, lacks)
            is_nearer = _is_nearer(
                floor, distances, start, agent.node, target, with_overlay(lacks, ALL_OBSTRUCTIONS)
            )
            fleet.tally[0].moves_misled += int(seems_nearer and not is_nearer)
        seeker.last_node, seeker.last_target, seeker.last_lacks = agent.node, agent.target, agent.lacks


@inner
def _is_nearer(floor: Floor, distances: Distances, start: int, end: int, target: int, lacks: int) -> bool:
    left = hops_between(distances, floor, end, target, lacks)
    return left < hops_between(distances, floor, start, target, lacks)
