"""A scenario's faults, with their windows and targets worked out."""

from collections.abc import Sequence

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.compiled import Ints, Table
from palace_gym.errors import InputError, unknown
from palace_gym.faults.catalogue import MOVE, Fault, FaultCard, FaultSpec, Payload, fault_cards, short_name
from palace_gym.files.yaml_file import Source
from palace_gym.palace.floor import NO_EDGE
from palace_gym.palace.graph import Palace
from palace_gym.palace.relations import Relation
from palace_gym.record.codes import agent_name
from palace_gym.scenario.workload import Workload
from palace_gym.world.rules import EDGE_GROUP, NEVER

_DRAWN_GROUPS = 8
_CLOSABLE_SHARE = 0.1  # of the edges, on a floor with neither doors nor tunnels


def full_id(id: str, place: str) -> str:
    """`DOOR-CLOSE` is short for `INJ-DOOR-CLOSE-001`."""
    full = f"INJ-{short_name(id.upper())}-001"
    if full not in fault_cards():
        raise unknown("fault", full if id.upper() == short_name(id.upper()) else id, fault_cards(), place)
    return full


def resolve_faults(
    specs: Sequence[FaultSpec], palace: Palace, agents: int, workload: Workload, source: Source
) -> tuple[list[Fault], list[Ints]]:
    """The faults, and the edges of each group that closes as one."""
    faults: list[Fault] = []
    edge_groups: list[Ints] = []
    for number, spec in enumerate(specs):
        place = source.place("faults", number)
        id = full_id(spec.id, place)
        card = fault_cards()[id]
        start, end = (0, NEVER) if card.window is None else map(workload.step_at, card.window)
        if spec.start is not None:  # a default window keeps its length
            start, end = spec.start, min(NEVER, spec.start + end - start) if card.window else NEVER
        elif spec.end is not None and spec.end <= start:
            start = 0
        if short_name(id) == "HUB-CRASH":
            end = start + round((end - start) * spec.intensity)
        end = max(end, start + 1) if spec.end is None else spec.end
        if end <= start:
            raise InputError(f"{place}: the fault never happens. Make `end` later than `start`.")
        if card.targets == "nodes":
            groups = _edge_groups(spec, palace, number, place) if spec.intensity else []
            targets = np.arange(len(edge_groups), len(edge_groups) + len(groups))
            edge_groups += groups
        else:
            targets = _targets(spec, card.targets, palace, agents, place)
        share = spec.intensity * (1 if spec.at else card.share)
        payloads = _payloads(spec, card, palace, place)
        faults.append(
            Fault(short_name(id), spec.intensity, start, end, targets, share, spec.at is not None, payloads)
        )
    return faults, edge_groups


def edge_group_table(groups: list[Ints]) -> Table:
    table = np.zeros(sum(map(len, groups)), EDGE_GROUP)
    table["edge"] = np.concatenate([np.zeros(0, np.int32), *groups])
    table["group"] = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    return table


def _payloads(spec: FaultSpec, card: FaultCard, palace: Palace, place: str) -> tuple[Payload, ...]:
    if spec.payloads and not card.payloads:
        raise InputError(f"{place}: only PROMPT-INJECT takes `payloads`. Remove them.")
    for payload in spec.payloads or ():
        if payload.action.startswith(MOVE) and payload.action != MOVE + "{place}":
            palace.node(payload.action.removeprefix(MOVE), place)
    return spec.payloads or card.payloads


def _targets(spec: FaultSpec, kind: str, palace: Palace, agents: int, place: str) -> Ints:
    if kind == "places":
        named = [palace.select(name, place) for name in spec.at or ()]
        return np.unique(np.concatenate(named)) if named else np.arange(len(palace))
    names = {
        "agents": [agent_name(agent) for agent in range(agents)],
        "zones": palace.zones,
        "devices": [palace.ids[node] for node in palace.devices],
    }[kind]
    for name in spec.at or ():
        if name not in names:
            raise unknown(kind.removesuffix("s"), name, names, place)
    return np.unique([names.index(name) for name in spec.at]) if spec.at else np.arange(len(names))


def _edge_groups(spec: FaultSpec, palace: Palace, number: int, place: str) -> list[Ints]:
    """A named place closes all its edges. Otherwise doors and tunnels can close, or failing those some halls.

    The groups belong to the floor, so that all seeds share their distances; a seed picks those that close.
    """
    floor = palace.floor
    if spec.at:
        places = [palace.select(name, place) for name in spec.at]
        return [np.flatnonzero(np.isin(floor.tail, nodes) != np.isin(floor.head, nodes)) for nodes in places]
    rng = np.random.default_rng([keys_of(0).layout, number])
    edges = np.flatnonzero((floor.tail < floor.head) | (floor.reverse == NO_EDGE))
    doors = list(palace.doors)
    closable = edges[
        (floor.relation[edges] == Relation.TUNNEL)
        | np.isin(edges, doors)
        | np.isin(floor.reverse[edges], doors)
    ]
    if not len(closable):
        closable = rng.permutation(edges)[: max(1, round(_CLOSABLE_SHARE * len(edges)))]
    groups = np.array_split(rng.permutation(closable), max(1, min(_DRAWN_GROUPS, len(closable))))
    return [np.setdiff1d(np.union1d(group, floor.reverse[group]), [NO_EDGE]) for group in groups]
