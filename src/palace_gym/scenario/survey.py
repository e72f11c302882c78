"""A floor's weaknesses: who cannot get where, where it narrows, and whether the fleet can cope."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.counting import counted
from palace_gym.palace.floor import NO_EDGE, reachable
from palace_gym.routing.traffic.guarantee import Guarantee, Role, guarantee_of
from palace_gym.routing.traffic.limits import blocks_of
from palace_gym.routing.traffic.topology import dead_end_depths, topology_of
from palace_gym.scenario.offered_load import Load, load_of
from palace_gym.scenario.scenario import Scenario
from palace_gym.scenario.team import Team

_MOST_NAMED = 8


class Remark(NamedTuple):
    topic: str
    text: str
    is_warning: bool = False
    places: tuple[str, ...] = ()


def survey(scenario: Scenario) -> list[Remark]:
    load = load_of(scenario)
    depths = dead_end_depths(scenario.rules.floor)
    return [
        *_unreachable(scenario),
        *_bottlenecks(scenario, load, depths),
        *_dead_ends(scenario, depths),
        _fleet(scenario, guaranteed_fleet(scenario)),
        *_workload(scenario, load),
    ]


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return "; ".join(names[:_MOST_NAMED]) + more


def _unreachable(scenario: Scenario) -> Iterator[Remark]:
    team = scenario.team
    palace = scenario.palace
    is_written = ~np.isin(np.arange(len(palace)), list(palace.corridors))
    for role in team.present:
        name = team.role_names[role]
        if barred := _names(scenario, np.flatnonzero(~team.reach[role] & is_written)):
            yield Remark("unreachable", f"for role {name}: {_some(barred)}", places=barred)
        if traps := _names(scenario, np.flatnonzero(_beyond_return(team, role) & is_written)):
            yield Remark("no way back", f"for role {name}: {_some(traps)}", True, traps)


def _beyond_return(team: Team, role: int) -> Flags:
    """Where an agent can get to, and never return from to its start."""
    region = team.regions[role]
    tails, heads = team.graphs[role].nonzero()
    leaves_start = np.isin(region[tails], region[team.start_pools[role]]) & (region[tails] != region[heads])
    return reachable(team.graphs[role], heads[leaves_start])


def _bottlenecks(scenario: Scenario, load: Load, depths: Ints) -> Iterator[Remark]:
    """Places for one agent whose loss would cut the floor in two, other than by cutting off a dead end."""
    floor = scenario.rules.floor
    palace = scenario.palace
    is_inner = (depths == 0) | (floor.capacity > 1)
    inner = is_inner[floor.tail] & is_inner[floor.head]
    topology = topology_of(floor, inner, floor.capacity)
    flows: dict[str, float] = {}
    places = np.flatnonzero(topology.cut_nodes() & (floor.capacity == 1)).tolist()
    for node in places:
        edge = palace.corridors.get(node)
        name = f"the edge from {edge.source} to {edge.target}" if edge else palace.ids[node]
        flows[name] = load.through[node]
    joins_rooms = inner & (np.minimum(floor.capacity[floor.tail], floor.capacity[floor.head]) > 1)
    joins_rooms &= (floor.tail < floor.head) | (floor.reverse == NO_EDGE)
    for door in np.flatnonzero(joins_rooms & topology.is_bridge(floor.tail, floor.head)):
        ends = [int(floor.tail[door]), int(floor.head[door])]
        flows[f"the edge from {palace.ids[ends[0]]} to {palace.ids[ends[1]]}"] = load.through[ends].min()
        places += ends
    if flows:
        busiest = sorted(flows.items(), key=lambda item: (-item[1], item[0]))
        named = [f"{name} ({flow:.2f} loaded trips a step)" if flow else name for name, flow in busiest]
        yield Remark("bottlenecks", f"with no way round: {_some(named)}", places=_names(scenario, places))


def _dead_ends(scenario: Scenario, depths: Ints) -> Iterator[Remark]:
    ends = np.flatnonzero((depths > 0) & (np.diff(scenario.rules.floor.first) == 1))
    ends = ends[np.argsort(-depths[ends], kind="stable")]
    if len(ends):
        names = _names(scenario, ends)
        named = [
            f"{name} ({depth} steps deep)" if depth > 1 else name
            for name, depth in zip(names, depths[ends], strict=True)
        ]
        yield Remark("dead ends", _some(named), places=names)


def guaranteed_fleet(scenario: Scenario) -> Guarantee:
    team = scenario.team
    rules = scenario.rules
    roles = [Role(int(team.roles[role].lacks), team.start_pools[role]) for role in team.present]
    listed = rules.demand.listed
    chargers = rules.site.chargers if rules.site else ()
    targets = np.concatenate([rules.demand.places, listed["at"], listed["to"], team.rests, chargers])
    return guarantee_of(
        rules.floor, blocks_of(rules), roles, np.isin(np.arange(len(scenario.palace)), targets)
    )


def _fleet(scenario: Scenario, guarantee: Guarantee) -> Remark:
    names = _names(scenario, guarantee.places)
    limit = {
        "lane": f"the lane between {' and '.join(names)} can need {guarantee.free_places:,} free places",
        "room": "more would all but fill the floor",
        "block": f"more may find the block of {_some(names)} shut to them",
        "doors": "the roles may go to such different places that more could shut each other in",
        "no way back": f"an agent could be left at {_some(names)}, with no way to the other jobs",
    }[guarantee.cause]
    text = f"every job is sure to be possible with up to {guarantee.agents:,} agents; {limit}"
    if guarantee.agents == 0:
        text = f"no fleet is sure to do every job: {limit}"
    is_over = scenario.agents > guarantee.agents and guarantee.cause in ("lane", "room")
    return Remark("fleet", text, is_over, names)


def _names(scenario: Scenario, nodes: Iterable[int]) -> tuple[str, ...]:
    return tuple(scenario.palace.ids[node] for node in dict.fromkeys(nodes))


def _workload(scenario: Scenario, load: Load) -> Iterator[Remark]:
    if not load.jobs:
        return
    fleet = counted(scenario.agents, "agent")
    text = f"{load.jobs:.3g} jobs a step keep {load.agents:.1f} of {fleet} busy"
    text += " before any empty trip or wait"
    if load.agents > scenario.agents:
        yield Remark("load", f"{text}: more than the fleet could carry. Add agents or lower the rates.", True)
    elif 2 * load.agents > scenario.agents:
        yield Remark("load", f"{text}. Empty trips are often as long, so the fleet may fall behind.", True)
    else:
        yield Remark("load", text)
    for name, share in sorted(load.resources.items()):
        if share > 1:
            yield Remark("load", f"{name} would be in use {share:.0%} of the time.", True)
        elif not name.startswith("the device"):
            yield Remark(
                "load", f"loaded trips alone keep {name} in use {share:.0%} of the time", share > 0.5
            )
