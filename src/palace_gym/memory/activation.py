"""Stage 3 of recall: energy spreads along links. This is signal only; it never changes the graph."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints, kernel
from palace_gym.memory.graph import Graph, Origin
from palace_gym.memory.settings import PHASES, Settings
from palace_gym.palace.links import Rows

_SLOT_SIZE = 8
_COLD = 1e-3


class Network(NamedTuple):
    rows: Rows
    weight: Floats  # per link
    origin: Ints  # per link
    threshold: Floats  # per node
    is_open: Flags  # per node


class Activation(NamedTuple):
    fired: Ints  # in the order of firing
    energy: Floats  # of those
    received: Floats  # per node: row 0 over links that were read, row 1 over those that were learned
    fired_by: Ints  # per node: the one that made it fire, or -1 for a cue
    helped_by: Ints  # per node: the one that gave it the most, or -1

    def route_to(self, node: int) -> list[int]:
        route, giver = [node], int(self.helped_by[node])
        while giver >= 0:
            route.append(giver)
            giver = int(self.fired_by[giver])
        return route[::-1]


def activate(graph: Graph, cues: Mapping[int, float], is_open: Flags, settings: Settings) -> Activation:
    links = graph.links
    network = Network(graph.adjacency(), links["weight"], links["origin"], graph.nodes["threshold"], is_open)
    lit = {node: energy for node, energy in cues.items() if energy > 0 and is_open[node]}
    nodes, energies = np.array(list(lit), np.int64), np.array(list(lit.values()), float)
    limits = settings.spread_depth, settings.max_fan, settings.max_firing
    activation = _spread(network, nodes, energies, settings.transmission, *limits)
    total = activation.energy.sum()
    if total > settings.energy_cap:
        activation.energy[:] *= settings.energy_cap / total
    return activation


@kernel
def _spread(
    network: Network,
    cues: Ints,
    energies: Floats,
    transmission: float,
    depth: int,
    max_fan: int,
    max_firing: int,
) -> Activation:
    """Hop by hop. A node fires once a query, so a hyperedge does too, and nothing echoes back."""
    rows, size = network.rows, len(network.is_open)
    energy, inflow, largest = np.zeros(size), np.zeros(size), np.zeros(size)
    received = np.zeros((2, size))
    fired_by, helped_by = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    energy[cues] = energies
    fired = frontier = cues
    for _ in range(depth):
        reached = []
        for node in frontier:
            if rows.start[node + 1] - rows.start[node] > max_fan:
                continue
            for slot in range(rows.start[node], rows.start[node + 1]):
                link, other = rows.edge[slot], rows.other[slot]
                amount = energy[node] * network.weight[link] * transmission
                if amount <= 0 or not network.is_open[other] or _descends_from(fired_by, node, other):
                    continue
                received[int(network.origin[link] == Origin.LEARNED.value), other] += amount
                if amount > largest[other]:
                    largest[other], helped_by[other] = amount, node
                if energy[other] == 0:
                    if inflow[other] == 0:
                        reached.append(np.int64(other))
                    inflow[other] += amount
        if not reached:
            break
        candidates = np.array(reached)
        # Without rescaling to its peak, the hop after a single cue would stay under every threshold.
        inputs = inflow[candidates] / inflow[candidates].max()
        inflow[candidates] = 0
        firing = _strongest(np.where(inputs > network.threshold[candidates], inputs, 0.0), max_firing)
        frontier = candidates[firing]
        for position in firing:
            node = candidates[position]
            energy[node], fired_by[node] = inputs[position] / (1 + inputs[position]), helped_by[node]
        fired = np.concatenate((fired, frontier))
    return Activation(fired, energy[fired], received, fired_by, helped_by)


@kernel
def _descends_from(fired_by: Ints, node: int, ancestor: int) -> bool:
    while node >= 0 and node != ancestor:
        node = fired_by[node]
    return node >= 0


@kernel
def _strongest(values: Floats, count: int) -> Ints:
    """The positions of the largest positive values, which it uses up."""
    chosen = np.empty(min(count, int(np.count_nonzero(values))), np.int64)
    for rank in range(len(chosen)):
        chosen[rank] = values.argmax()
        values[chosen[rank]] = 0
    return chosen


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
        return {node: settings.working_memory * (count / slots) ** 2 for node, count in shared.items()}

    def absorb(self, graph: Graph, activation: Activation, goals: Sequence[int], settings: Settings) -> None:
        kept = PHASES[settings.phase].activation_kept
        heat = kept * _diffuse(graph.adjacency(), self.heat(graph), settings.heat_diffusion, settings.max_fan)
        heat[activation.fired] += activation.energy
        heat[list(goals)] = np.maximum(heat[list(goals)], settings.goal_energy)
        heat[heat < _COLD] = 0
        self._heat = np.minimum(heat, 1)
        strongest = activation.fired[np.argsort(-activation.energy, kind="stable")[:_SLOT_SIZE]]
        self._slots = [strongest.tolist(), *self._slots][: settings.working_slots]

    def forget(self, graph: Graph, node: int) -> None:
        self.heat(graph)[node] = 0
        self._slots = [[other for other in slot if other != node] for slot in self._slots]

    def telemetry(self, graph: Graph) -> dict[str, float | None]:
        """Focus is 1 when all heat is on one node; stability is 1 when it is even."""
        heat = self.heat(graph)
        if not heat.any():
            return {"focus": None, "stability": None}
        shares = heat[heat > 0] / heat.sum()
        focus = 1 + (shares @ np.log(shares)) / np.log(len(heat))
        return {"focus": float(focus), "stability": float(1 / (1 + 10 * heat.var()))}


@kernel
def _diffuse(rows: Rows, heat: Floats, rate: float, max_fan: int) -> Floats:
    """Each warm node gives away a share of its heat, split evenly over its links."""
    after = heat.copy()
    for node in range(len(heat)):
        degree = rows.start[node + 1] - rows.start[node]
        if heat[node] > 0 and 0 < degree <= max_fan:
            after[node] -= rate * heat[node]
            for other in rows.other[rows.start[node] : rows.start[node + 1]]:
                after[other] += rate * heat[node] / degree
    return after
