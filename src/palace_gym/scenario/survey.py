"""A floor's weaknesses: who cannot get where, where it narrows, and whether the fleet can cope."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np

from palace_gym.compiled import Flags, Floats
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.scenario.scenario import Scenario
from palace_gym.scenario.team import Team, reachable
from palace_gym.search.distances import UNREACHABLE, find_row, new_distances
from palace_gym.world.rules import AT_RATE

_SAMPLED_TRIPS = 300
_MOST_NAMED = 8
_LARGEST_SURVEYED = 200_000  # nodes, for bottlenecks


class Finding(NamedTuple):
    topic: str
    text: str
    is_warning: bool = False


class _Load(NamedTuple):
    """Per step, on average."""

    jobs: float
    agents: float  # that are busy with a job in hand
    through: Floats  # [node]: such agents that pass
    devices: dict[int, float]  # [node]: the share of its time that a device is asked for


def survey(scenario: Scenario) -> list[Finding]:
    load = _load(scenario)
    return [
        *_unreachable(scenario),
        *_bottlenecks(scenario, load),
        *_dead_ends(scenario),
        *_workload(scenario, load),
    ]


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return "; ".join(names[:_MOST_NAMED]) + more


def _unreachable(scenario: Scenario) -> Iterator[Finding]:
    team, palace = scenario.team, scenario.palace
    is_written = ~np.isin(np.arange(len(palace)), list(palace.corridors))
    for role in team.present:
        name = team.role_names[role]
        if len(barred := np.flatnonzero(~team.reach[role] & is_written)):
            yield Finding("unreachable", f"for role {name}: {_some([palace.ids[node] for node in barred])}")
        if len(traps := np.flatnonzero(_beyond_return(team, role) & is_written)):
            yield Finding(
                "no way back", f"for role {name}: {_some([palace.ids[node] for node in traps])}", True
            )


def _beyond_return(team: Team, role: int) -> Flags:
    """Where an agent can get to, and never return from to its start."""
    region = team.regions[role]
    tails, heads = team.graphs[role].nonzero()
    leaves_start = np.isin(region[tails], region[team.start_pools[role]]) & (region[tails] != region[heads])
    return reachable(team.graphs[role], heads[leaves_start])


def _bottlenecks(scenario: Scenario, load: _Load) -> Iterator[Finding]:
    """Places for one agent whose loss would cut the floor in two, other than by cutting off a dead end."""
    floor, palace = scenario.rules.floor, scenario.palace
    if len(palace) > _LARGEST_SURVEYED:
        yield Finding("bottlenecks", f"not looked for on a floor of over {_LARGEST_SURVEYED:,} nodes")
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
        yield Finding("bottlenecks", f"with no way round: {_some(named)}")


def _dead_ends(scenario: Scenario) -> Iterator[Finding]:
    floor, palace = scenario.rules.floor, scenario.palace
    ends = np.flatnonzero(floor.pocket == np.arange(len(palace)))
    ends = ends[np.argsort(-floor.depth[ends], kind="stable")]
    if len(ends):
        named = [
            palace.ids[end] + (f" ({floor.depth[end]} steps deep)" if floor.depth[end] > 1 else "")
            for end in ends
        ]
        yield Finding("dead ends", _some(named))


def _workload(scenario: Scenario, load: _Load) -> Iterator[Finding]:
    if not load.jobs:
        return
    text = f"{load.jobs:.3g} jobs a step keep {load.agents:.1f} of {scenario.agents:,} agents busy"
    text += " before any empty trip or wait"
    if load.agents > scenario.agents:
        yield Finding(
            "load", f"{text}: more than the fleet could carry. Add agents or lower the rates.", True
        )
    elif 2 * load.agents > scenario.agents:
        yield Finding("load", f"{text}. Empty trips are often as long, so the fleet may fall behind.", True)
    else:
        yield Finding("load", text)
    for node, share in sorted(load.devices.items()):
        if share > 1:
            text = f"the device at {scenario.palace.ids[node]} gets {share:.0%} of what it can run."
            yield Finding("load", text, True)


def _sampled_jobs(scenario: Scenario) -> Iterator[tuple[float, int, int, int, int]]:
    """The rate that each stands for, and its kind, origin, destination and duration."""
    demand, rng = scenario.rules.demand, np.random.default_rng(0)
    for stream in demand.streams[demand.streams["pace"] == AT_RATE]:
        for _ in range(_SAMPLED_TRIPS):
            at = demand.places[stream.at_first + rng.integers(stream.at_size)]
            to = demand.places[stream.to_first + rng.integers(stream.to_size)] if stream.to_size else NONE
            yield stream.rate / _SAMPLED_TRIPS, stream.kind, at, to, stream.duration
    listed = demand.listed
    if len(listed) and (span := int(np.ptp(listed["released"]))):
        sample = listed[rng.permutation(len(listed))[: 5 * _SAMPLED_TRIPS]]
        for job in sample:
            yield len(listed) / span / len(sample), job.kind, job.at, job.to, job.duration


def _load(scenario: Scenario) -> _Load:
    floor, distances = scenario.rules.floor, new_distances(len(scenario.palace), 1, 2**27)
    jobs = busy = 0.0
    through, devices = np.zeros(len(scenario.palace)), defaultdict[int, float](float)
    for rate, kind, node, to, duration in _sampled_jobs(scenario):
        jobs += rate
        if kind == codes.RUN:
            busy += 2 * rate  # a step to queue and a step to start
            devices[int(to)] += rate * (1 + (scenario.palace.devices[to] if duration == NONE else duration))
        hops = None if to == NONE else distances.hops[find_row(distances, floor, int(to), 0)]
        while hops is not None and 0 < hops[node] < UNREACHABLE:
            ahead = floor.head[floor.first[node] : floor.first[node + 1]]
            node = int(ahead[hops[ahead].argmin()])
            through[node] += rate
            busy += rate
    return _Load(jobs, busy, through, devices)
