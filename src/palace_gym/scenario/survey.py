"""A floor's weaknesses: who cannot get where, where it narrows, and whether the fleet can cope."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np

from palace_gym.compiled import Flags
from palace_gym.scenario.load import Load, load_of
from palace_gym.scenario.scenario import Scenario
from palace_gym.scenario.team import Team, reachable

_MOST_NAMED = 8
_LARGEST_SURVEYED = 200_000  # nodes, for bottlenecks


class Remark(NamedTuple):
    topic: str
    text: str
    is_warning: bool = False


def survey(scenario: Scenario) -> list[Remark]:
    load = load_of(scenario)
    return [
        *_unreachable(scenario),
        *_bottlenecks(scenario, load),
        *_dead_ends(scenario),
        *_workload(scenario, load),
    ]


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return "; ".join(names[:_MOST_NAMED]) + more


def _unreachable(scenario: Scenario) -> Iterator[Remark]:
    team, palace = scenario.team, scenario.palace
    is_written = ~np.isin(np.arange(len(palace)), list(palace.corridors))
    for role in team.present:
        name = team.role_names[role]
        if len(barred := np.flatnonzero(~team.reach[role] & is_written)):
            yield Remark("unreachable", f"for role {name}: {_some([palace.ids[node] for node in barred])}")
        if len(traps := np.flatnonzero(_beyond_return(team, role) & is_written)):
            yield Remark(
                "no way back", f"for role {name}: {_some([palace.ids[node] for node in traps])}", True
            )


def _beyond_return(team: Team, role: int) -> Flags:
    """Where an agent can get to, and never return from to its start."""
    region = team.regions[role]
    tails, heads = team.graphs[role].nonzero()
    leaves_start = np.isin(region[tails], region[team.start_pools[role]]) & (region[tails] != region[heads])
    return reachable(team.graphs[role], heads[leaves_start])


def _bottlenecks(scenario: Scenario, load: Load) -> Iterator[Remark]:
    """Places for one agent whose loss would cut the floor in two, other than by cutting off a dead end."""
    floor, palace = scenario.rules.floor, scenario.palace
    if len(palace) > _LARGEST_SURVEYED:
        yield Remark("bottlenecks", f"not looked for on a floor of over {_LARGEST_SURVEYED:,} nodes")
        return
    outside = (floor.pocket[floor.tail] < 0) | (floor.capacity[floor.tail] > 1)
    inner = outside & ((floor.pocket[floor.head] < 0) | (floor.capacity[floor.head] > 1))
    graph = nx.Graph(zip(floor.tail[inner].tolist(), floor.head[inner].tolist(), strict=True))
    narrow: dict[str, float] = {}
    for node in nx.articulation_points(graph):
        if floor.capacity[node] == 1:
            edge = palace.corridors.get(node)
            narrow[f"the edge from {edge.source} to {edge.target}" if edge else palace.ids[node]] = (
                load.through[node]
            )
    for tail, head in nx.bridges(graph):
        if min(floor.capacity[tail], floor.capacity[head]) > 1:
            narrow[f"the edge from {palace.ids[tail]} to {palace.ids[head]}"] = load.through[
                [tail, head]
            ].min()
    busiest = sorted(narrow.items(), key=lambda item: (-item[1], item[0]))
    if busiest:
        named = [f"{name} ({flow:.2f} loaded trips a step)" if flow else name for name, flow in busiest]
        yield Remark("bottlenecks", f"with no way round: {_some(named)}")


def _dead_ends(scenario: Scenario) -> Iterator[Remark]:
    floor, palace = scenario.rules.floor, scenario.palace
    ends = np.flatnonzero(floor.pocket == np.arange(len(palace)))
    ends = ends[np.argsort(-floor.depth[ends], kind="stable")]
    if len(ends):
        named = [
            palace.ids[end] + (f" ({floor.depth[end]} steps deep)" if floor.depth[end] > 1 else "")
            for end in ends
        ]
        yield Remark("dead ends", _some(named))


def _workload(scenario: Scenario, load: Load) -> Iterator[Remark]:
    if not load.jobs:
        return
    text = f"{load.jobs:.3g} jobs a step keep {load.agents:.1f} of {scenario.agents:,} agents busy"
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
