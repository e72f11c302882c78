"""Stage 3 of recall: energy spreads along links. This is signal only; it never changes the graph."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints, Table, inner, tight_kernel
from palace_gym.memory.arithmetic import log
from palace_gym.memory.audience import Audience
from palace_gym.memory.settings import PHASES, Settings
from palace_gym.memory.storage.graph import Graph, Kind, Origin
from palace_gym.palace.links import Rows
from palace_gym.palace.relations import Relation

SIMILAR, SHARED, TOGETHER, LEARNED = range(4)  # the channels: by likeness, entities, hubs and learned links

_SLOT_SIZE = 8
_COLD = 1e-3
_MOST_ASKERS = 64


class Traces(NamedTuple):
    """What spreading leaves on each node."""

    received: Floats  # [channel, node]
    largest: Floats  # the most that one link brought
    helped_by: Ints  # the node that sent that, or -1
    fired_by: Ints  # the node that made it fire; -1 for a cue, and for one that did not


class Activation(NamedTuple):
    fired: Ints  # in the order of firing
    energy: Floats  # of those
    traces: Traces

    def route_to(self, node: int) -> list[int]:
        route = [node]
        giver = int(self.traces.helped_by[node])
        while giver >= 0:
            route.append(giver)
            giver = int(self.traces.fired_by[giver])
        return route[::-1]


def activate(graph: Graph, cues: Mapping[int, float], is_open: Flags, settings: Settings) -> Activation:
    """Hop by hop. A node fires once a query, so a hyperedge does too."""
    size = len(graph)
    rows = graph.adjacency()
    traces = Traces(np.zeros((4, size)), np.zeros(size), *np.full((2, size), -1, np.int32))
    energy = np.zeros(size)
    frontier = np.array([node for node, amount in cues.items() if amount > 0 and is_open[node]], np.int64)
    energy[frontier] = [cues[node] for node in frontier.tolist()]
    hops = [frontier]
    for _ in range(settings.spread_depth):
        senders = frontier[rows.start[frontier + 1] - rows.start[frontier] <= settings.max_fan]
        inflow = np.zeros(size)
        _send(rows, graph.links, is_open, senders, energy[senders] * settings.transmission, traces, inflow)
        inflow[np.concatenate(hops)] = 0
        reached = np.flatnonzero(inflow > 0)
        if not len(reached):
            break
        # Without rescaling to its peak, the hop after a single cue would stay under every threshold.
        inputs = inflow[reached] / inflow[reached].max()
        firing = np.argsort(-inputs, kind="stable")
        firing = firing[inputs[firing] > graph.nodes["threshold"][reached[firing]]][: settings.max_firing]
        frontier = reached[firing]
        energy[frontier] = inputs[firing] / (1 + inputs[firing])
        traces.fired_by[frontier] = traces.helped_by[frontier]
        hops.append(frontier)
    fired = np.concatenate(hops)
    scale = min(settings.energy_cap / energy[fired].sum(), 1) if len(fired) else 1
    return Activation(fired, scale * energy[fired], traces)


@tight_kernel
def _send(
    rows: Rows, links: Table, is_open: Flags, senders: Ints, energies: Floats, traces: Traces, inflow: Floats
) -> None:
    """Add each node's input from one hop to `inflow`. Nothing echoes back to where it came from."""
    for position in range(len(senders)):
        node = senders[position]
        # Sharing a name says less, the more others share it and the more names the cue holds.
        fan = rows.start[node + 1] - rows.start[node]
        telling = 1 / np.sqrt(fan * _names_held(rows, links, traces.fired_by[node])) if fan else 0.0
        for slot in range(rows.start[node], rows.start[node + 1]):
            link = links[rows.edge[slot]]
            other = rows.other[slot]
            ancestor = node
            while ancestor >= 0 and ancestor != other:
                ancestor = traces.fired_by[ancestor]
            if ancestor == other or not is_open[other]:
                continue
            amount = energies[position] * link["weight"]
            inflow[other] += amount
            if amount > traces.largest[other]:
                traces.largest[other] = amount
                traces.helped_by[other] = node
            if link["origin"] == Origin.LEARNED.value:
                traces.received[LEARNED, other] += amount
            elif link["relation"] == Relation.SIMILAR_TO.value:
                traces.received[SIMILAR, other] += amount
            else:
                channel = TOGETHER if link["origin"] == Origin.MEMBERSHIP.value else SHARED
                traces.received[channel, other] = max(traces.received[channel, other], amount * telling)


@inner
def _names_held(rows: Rows, links: Table, node: int) -> int:
    """The references of a node, and at least 1."""
    count = 0
    if node >= 0:
        for slot in range(rows.start[node], rows.start[node + 1]):
            count += links[rows.edge[slot]]["relation"] == Relation.REFERENCES.value
    return max(count, 1)


def context(
    graph: Graph, lingering: Mapping[int, float], is_open: Flags, settings: Settings
) -> dict[int, float]:
    """The energy that working memory and goals have or send over up to two links, as through a name."""
    start = graph.adjacency().start
    weights = graph.links["weight"]
    reached = {node: energy for node, energy in lingering.items() if energy and is_open[node]}
    senders = dict(reached)
    for _ in range(2):
        sent: dict[int, float] = {}
        for node, energy in senders.items():
            for link, other in (
                graph.around(node) if start[node + 1] - start[node] <= settings.max_fan else ()
            ):
                amount = energy * weights.item(link) * settings.transmission
                if is_open[other] and amount > reached.get(other, 0):
                    reached[other] = sent[other] = amount
        senders = {node: energy for node, energy in sent.items() if graph.kind(node) == Kind.ENTITY}
    return reached


class Attention:
    """What lingers from recent questions: heat on nodes, and a working memory. It is never stored."""

    def __init__(self) -> None:
        self._heat = np.zeros(0)
        self._slots: list[list[int]] = []

    def heat(self, graph: Graph) -> Floats:
        if len(self._heat) < len(graph):
            self._heat = np.pad(self._heat, (0, len(graph) - len(self._heat)))
        return self._heat

    def cues(self, settings: Settings) -> dict[int, float]:
        """What several slots share counts most."""
        shared = Counter(node for slot in self._slots for node in slot)
        slots = max(settings.working_slots, len(self._slots))
        return {node: settings.working_memory * count**2 / slots**2 for node, count in shared.items()}

    def absorb(self, graph: Graph, activation: Activation, goals: Sequence[int], settings: Settings) -> None:
        kept = PHASES[settings.phase].activation_kept
        heat = self.heat(graph).copy()
        _diffuse(graph.adjacency(), self.heat(graph), settings.heat_diffusion, settings.max_fan, heat)
        heat *= kept
        heat[activation.fired] += activation.energy
        heat[list(goals)] = np.maximum(heat[list(goals)], settings.goal_energy)
        heat[heat < _COLD] = 0
        self._heat = np.minimum(heat, 1)
        strongest = activation.fired[np.argsort(-activation.energy, kind="stable")[:_SLOT_SIZE]]
        self._slots = [strongest.tolist(), *self._slots][: settings.working_slots]

    def forget(self, graph: Graph, node: int) -> None:
        self.heat(graph)[node] = 0
        self._slots = [[other for other in slot if other != node] for slot in self._slots]

    def telemetry(self, graph: Graph) -> dict[str, float]:
        """Focus is 1 when all heat is on one node; stability is 1 when it is even. No heat gives neither."""
        heat = self.heat(graph)
        if not heat.any():
            return {}
        shares = heat[heat > 0] / heat.sum()
        focus = 1 + np.sum(shares * log(shares)) / log(len(heat))
        return {"focus": float(focus), "stability": float(1 / (1 + 10 * heat.var()))}


class Attentions:
    """One for each of the latest askers, since what lingers would tell one what another had asked."""

    def __init__(self) -> None:
        self.latest = Attention()
        self._by_asker: dict[Audience, Attention] = {}

    def of(self, asker: Audience) -> Attention:
        self.latest = self._by_asker.pop(asker, Attention())
        self._by_asker[asker] = self.latest
        if len(self._by_asker) > _MOST_ASKERS:
            del self._by_asker[next(iter(self._by_asker))]
        return self.latest

    def forget(self, graph: Graph, node: int) -> None:
        for attention in self._by_asker.values():
            attention.forget(graph, node)


@tight_kernel
def _diffuse(rows: Rows, heat: Floats, rate: float, max_fan: int, after: Floats) -> None:
    """Each warm node splits a share of its heat evenly over its links. `after` starts as a copy."""
    for node in range(len(heat)):
        degree = rows.start[node + 1] - rows.start[node]
        if heat[node] > 0 and 0 < degree <= max_fan:
            after[node] -= rate * heat[node]
            for slot in range(rows.start[node], rows.start[node + 1]):
                after[rows.other[slot]] += rate * heat[node] / degree
