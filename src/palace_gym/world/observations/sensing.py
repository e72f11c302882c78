"""Writing observations. They use only what a view holds, so a policy sees the same in any loop."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints, Table, Words, inlined, inner, tight_kernel
from palace_gym.palace import pheromones as channels
from palace_gym.palace.floor import NO_EDGE, Floor, may_cross
from palace_gym.palace.pheromones import Pheromones, level
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.search.distances import UNREACHABLE, Distances, row_to
from palace_gym.world.access import permits
from palace_gym.world.observations import layout as at
from palace_gym.world.observations.layout import DEEDS, OWN_SIZE
from palace_gym.world.observations.window import Window, mark_agents, write_window
from palace_gym.world.rules import MAY_QUEUE, MAY_READ, MAY_START, TOKEN_BITS, Rules

_PERMISSIONS = (MAY_QUEUE, MAY_START, MAY_READ)  # for each of the DEEDS
_HALF_WAY, _HALF_HELD = 16, 4  # the steps that read as 0.5


class Sight(NamedTuple):
    """A row for each agent."""

    observations: Floats
    masks: Ints  # [agent, action]
    decisions: Ints  # [agent, action]: what the action would propose
    gains: Ints  # [agent, action]: how many moves closer to its target that would bring it


class SensingBuffers(NamedTuple):
    """How far agents see, and scratch arrays that are clean between calls."""

    radius: int
    crowd: Ints  # [node]
    startable: Flags  # [node]: its device waits to be started
    seen: Flags  # [node]
    queue: Ints


def new_sensing_buffers(floor: Floor, radius: int) -> SensingBuffers:
    crowd, queue = np.zeros((2, len(floor.capacity)), np.int32)
    startable, seen = np.zeros((2, len(floor.capacity)), np.bool_)
    return SensingBuffers(radius, crowd, startable, seen, queue)


@tight_kernel
def sense(
    rules: Rules,
    distances: Distances,
    step: int,
    agents: Table,
    jobs: Table,
    pheromones: Pheromones,
    claims: Ints,
    sensing: SensingBuffers,
    window: Window | None,
    sight: Sight,
) -> None:
    """Fill the sight. An agent's job is the one that it carries, or else the one in `claims`."""
    floor = rules.floor
    _survey(rules, agents, jobs, sensing, 1)
    if window is not None:
        mark_agents(window, agents, True)
    for number in range(len(agents)):
        agent, row = agents[number], sight.observations[number]
        slot = agent.job if agent.carrying else claims[number]
        target, action = _errand(agent, jobs, slot)
        # With no target any table will do, since nothing is read from it.
        hops = distances.hops[0 if target == NONE else row_to(distances, floor, target, agent.lacks)]
        distance = UNREACHABLE if target == NONE else int(hops[agent.node])
        _write_own(floor, step, agent, jobs, slot, target, action, distance, sensing, row)
        _write_moves(floor, agent, hops, distance, sight, number)
        _write_deeds(rules, agent, sensing, sight, number)
        if agent.busy_until > step:
            sight.masks[number, 1:] = 0
        if window is None:
            _write_ports(floor, pheromones, step, agent.node, sensing, row)
        else:
            start = OWN_SIZE + at.WINDOW_PORT_FIELDS * floor.ports
            write_window(window, agent.node, target, row[start:])
    _survey(rules, agents, jobs, sensing, -1)
    if window is not None:
        mark_agents(window, agents, False)


@inner
def _survey(rules: Rules, agents: Table, jobs: Table, sensing: SensingBuffers, sign: int) -> None:
    """Note who stands where and which devices wait; with a sign of -1, wipe that again."""
    for number in range(len(agents)):
        sensing.crowd[agents[number].node] += sign
    for slot in range(len(jobs) if len(rules.demand.durations) else 0):
        if jobs[slot].open and jobs[slot].status == codes.QUEUED:
            sensing.startable[jobs[slot].target] = sign > 0


@inlined
def _errand(agent: Table, jobs: Table, slot: int) -> tuple[int, int]:
    """Where an agent should go, and what to do there."""
    if agent["carrying"] or agent["charging"]:
        return int(agent["target"]), int(agent["action"])
    if slot == NONE:
        return int(agent["rest"]), WAIT
    job = jobs[slot]
    if job.target == agent["node"] and job.then != NONE:  # it takes the job as it leaves
        return int(job.then), int(job.then_action)
    return int(job.target), int(job.action)


@inlined
def _squashed(value: float, half: float) -> float:
    return value / (abs(value) + half)


@inlined
def _write_own(
    floor: Floor,
    step: int,
    agent: Table,
    jobs: Table,
    slot: int,
    target: int,
    action: int,
    distance: int,
    sensing: SensingBuffers,
    row: Floats,
) -> None:
    for i in range(OWN_SIZE):
        row[i] = 0
    if target != NONE:
        row[at.HAS_TARGET] = 1
        row[at.DISTANCE] = 1 if distance == UNREACHABLE else _squashed(distance, _HALF_WAY)
    if slot != NONE:
        job = jobs[slot]
        row[at.CARRYING] = agent["carrying"]
        row[at.KIND + (job.kind if job.kind < at.KINDS_SHOWN else codes.DELIVER)] = 1
        row[at.PRIORITY] = job.priority / codes.STAT
        row[at.SLACK] = _squashed(job.deadline - step - distance, _HALF_WAY)
    for i in range(len(DEEDS)):
        row[at.ON_ARRIVAL + i] = action == DEEDS[i]
    row[at.HELD], row[at.STALLED] = agent["held"] != codes.CLEAR, agent["stalled"]
    row[at.HELD_FOR] = _squashed(int(agent["held_for"]), _HALF_HELD)
    row[at.HERE] = min(1.0, sensing.crowd[agent["node"]] / floor.capacity[agent["node"]])


@inlined
def _write_moves(floor: Floor, agent: Table, hops: Words, distance: int, sight: Sight, number: int) -> None:
    row, ports = sight.observations[number], floor.ports
    mask, decisions, gains = sight.masks[number], sight.decisions[number], sight.gains[number]
    mask[0], decisions[0], gains[0] = 1, WAIT, 0
    for port in range(ports):
        mask[1 + port], decisions[1 + port], gains[1 + port] = 0, codes.NOWHERE, 0
        row[OWN_SIZE + at.OPEN * ports + port] = row[OWN_SIZE + at.CLOSER * ports + port] = 0
    for edge in range(floor.first[agent["node"]], floor.first[agent["node"] + 1]):
        port, head = floor.port[edge], floor.head[edge]
        decisions[1 + port] = head
        if floor.all_bars == 0 or may_cross(floor, edge, int(agent["lacks"])):
            mask[1 + port], row[OWN_SIZE + at.OPEN * ports + port] = not agent["stalled"], 1
            if distance != UNREACHABLE:
                gain = distance - int(hops[head])
                gains[1 + port] = 0 if hops[head] == UNREACHABLE else gain
                row[OWN_SIZE + at.CLOSER * ports + port] = max(gain, -1)


@inlined
def _write_deeds(rules: Rules, agent: Table, sensing: SensingBuffers, sight: Sight, number: int) -> None:
    is_there = agent["carrying"] and agent["target"] == agent["node"]
    for i in range(len(DEEDS)):
        action, deed = 1 + rules.floor.ports + i, DEEDS[i]
        is_due = (
            sensing.startable[agent["node"]]
            if deed == codes.START_RUN
            else is_there and agent["action"] == deed
        )
        is_allowed = (
            is_due and not agent["stalled"] and permits(rules.access, int(agent["role"]), _PERMISSIONS[i])
        )
        sight.masks[number, action] = is_allowed
        sight.decisions[number, action], sight.gains[number, action] = deed, 0


@inlined
def _write_ports(
    floor: Floor, pheromones: Pheromones, step: int, node: int, sensing: SensingBuffers, row: Floats
) -> None:
    ports, on_edges, kept = floor.ports, pheromones.on_edges, pheromones.kept
    for i in range(OWN_SIZE + at.DOOR * ports, len(row)):
        row[i] = 0
    for edge in range(floor.first[node], floor.first[node + 1]):
        column, back, zone = OWN_SIZE + floor.port[edge], floor.reverse[edge], floor.zone[floor.head[edge]]
        row[column + at.DOOR * ports] = floor.bars[edge] & TOKEN_BITS != 0
        row[column + at.SUCCESS * ports] = _scent(
            on_edges[edge, channels.SUCCESS], kept, channels.SUCCESS, step
        )
        row[column + at.TRAVERSAL * ports] = _traffic(pheromones, edge, step)
        row[column + at.COUNTERFLOW * ports] = 0 if back == NO_EDGE else _traffic(pheromones, back, step)
        row[column + at.RECENCY * ports] = level(
            on_edges[edge, channels.RECENCY], kept, channels.RECENCY, step
        )
        row[column + at.WORK * ports] = _scent(pheromones.on_zones[zone], kept, channels.WORK, step)
        _write_rings(floor, pheromones, step, edge, sensing, row[column + len(at.PORT_FIELDS) * ports :])


@inlined
def _scent(mark: Table, kept: Floats, channel: int, step: int) -> float:
    return _squashed(level(mark, kept, channel, step), 1)


@inlined
def _traffic(pheromones: Pheromones, edge: int, step: int) -> float:
    return _scent(pheromones.on_edges[edge, channels.TRAVERSAL], pheromones.kept, channels.TRAVERSAL, step)


@inlined
def _write_rings(
    floor: Floor, pheromones: Pheromones, step: int, edge: int, sensing: SensingBuffers, out: Floats
) -> None:
    """Ring r holds the nodes r moves beyond the edge's end, by ways that avoid its start."""
    queue, seen = sensing.queue, sensing.seen
    queue[0], queue[1] = floor.tail[edge], floor.head[edge]
    seen[queue[0]] = seen[queue[1]] = True
    done, size = 1, 2
    for ring in range(sensing.radius):
        agents, room, waiting, nodes = 0, 0, 0.0, size - done
        for i in range(done, done + nodes):
            node = queue[i]
            agents, room = agents + sensing.crowd[node], room + floor.capacity[node]
            waiting += level(pheromones.on_nodes[node], pheromones.kept, channels.WAITING, step)
            for way in range(floor.first[node], floor.first[node + 1] if ring + 1 < sensing.radius else 0):
                if not seen[floor.head[way]]:
                    seen[floor.head[way]], queue[size] = True, floor.head[way]
                    size += 1
        done += nodes
        if nodes > 0:
            out[ring * floor.ports] = min(1.0, agents / room)
            out[(sensing.radius + ring) * floor.ports] = _squashed(waiting, nodes)
    for i in range(size):
        seen[queue[i]] = False
