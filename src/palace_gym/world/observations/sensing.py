"""Writing observations. They use only what a view holds, so a policy sees the same in any loop."""

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, inlined, inner, tight_kernel
from palace_gym.compiled.prefetch import LINE_BYTES, prefetch
from palace_gym.palace.floor import Floor, may_cross
from palace_gym.palace.pheromones import Pheromones
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.search.distances import UNREACHABLE, Distances, row_to
from palace_gym.world.access import permits
from palace_gym.world.observations import layout as at
from palace_gym.world.observations.layout import DEEDS, OWN_SIZE
from palace_gym.world.observations.ports import write_ports
from palace_gym.world.observations.sight import SensingBuffers, Sight, squashed
from palace_gym.world.observations.window import mark_cell, write_window
from palace_gym.world.rules import MAY_QUEUE, MAY_READ, MAY_START, Rules
from palace_gym.world.site import FULL_TURN, Site

UNLIMITED = 0  # as a reach

_PERMISSIONS = (MAY_QUEUE, MAY_START, MAY_READ)  # for each of the DEEDS
HALF_WAY, _HALF_HELD = 16, 4  # the steps that read as 0.5


@tight_kernel
def sense(
    rules: Rules,
    distances: Distances,
    step: int,
    agents: Table,
    jobs: Table,
    pheromones: Pheromones,
    claims: Ints,
    reach: int,
    sensing: SensingBuffers,
    sight: Sight,
) -> None:
    """Fill a sight from `new_sight`. An agent's job is the one that it carries, or else its claim.

    It senses others within `reach` moves, or with a reach of UNLIMITED as far as its observation goes.
    """
    floor, window = rules.floor, sensing.window
    rings = sensing.radius if reach == UNLIMITED else min(sensing.radius, reach)
    _survey(rules, agents, jobs, reach, sensing, 1)
    for number in range(len(agents)):
        agent, row = agents[number], sight.observations[number]
        _clear(row)
        for column in range(0, len(row), LINE_BYTES // row.itemsize):  # a batch's rows outgrow the cache
            prefetch(sight.observations, (number + 1, column))
        nearby = 0 if reach == UNLIMITED else _reveal(floor, agent, reach, sensing)
        slot = agent.job if agent.carrying else claims[number]
        target, action = errand_of(agent, jobs, slot)
        table = NONE if target == NONE else row_to(distances, floor, target, agent.lacks)
        distance = UNREACHABLE if target == NONE else int(distances.hops[table, agent.node])
        _write_own(floor, step, agent, jobs, slot, target, action, distance, sensing, row)
        can_act = not agent.stalled and agent.busy_until <= step
        _write_moves(floor, distances, agent, can_act, table, distance, sensing.ports, sight, number)
        if can_act and (agent.target == agent.node or len(rules.demand.durations)):
            _allow_deeds(rules, agent, sensing, sight.masks[number, 1 + sensing.ports :])
        if window.radius:
            write_window(window, agent.node, target, row[OWN_SIZE + at.WINDOW_PORT_FIELDS * sensing.ports :])
        else:
            write_ports(floor, pheromones, step, agent.node, rings, sensing, row)
        if sensing.facing != NONE:
            _write_facing(rules.site, floor, agent, row[sensing.facing :])
        for i in range(nearby):
            _show(sensing, sensing.nearby[i], 0)
    _survey(rules, agents, jobs, reach, sensing, -1)


@inlined
def _clear(values: Floats | Ints) -> None:
    """A loop of this form becomes one `memset`."""
    for i in range(len(values)):
        values[i] = 0


@inner
def _survey(rules: Rules, agents: Table, jobs: Table, reach: int, sensing: SensingBuffers, sign: int) -> None:
    """Note who stands where and which devices wait; with a sign of -1, wipe that again."""
    for number in range(len(agents)):
        node = agents[number].node
        if reach == UNLIMITED:
            _show(sensing, node, sensing.crowd[node] + sign)
        else:
            sensing.present[node] += sign
    for slot in range(len(jobs) if len(rules.demand.durations) else 0):
        if jobs[slot].open and jobs[slot].status == codes.QUEUED:
            sensing.startable[jobs[slot].target] = sign > 0


@inlined
def _show(sensing: SensingBuffers, node: int, agents: int) -> None:
    sensing.crowd[node] = agents
    mark_cell(sensing.window, node, agents > 0)


@inner
def _reveal(floor: Floor, agent: Table, reach: int, sensing: SensingBuffers) -> int:
    """Show those whom a local agent senses. Returns how many nodes of `nearby` that takes in."""
    nearby, seen = sensing.nearby, sensing.seen
    nearby[0], seen[agent["node"]] = agent["node"], True
    done, size = 0, 1
    for _ in range(reach):
        for node in nearby[done:size]:
            done += 1
            for edge in range(floor.first[node], floor.first[node + 1]):
                if not seen[floor.head[edge]] and may_cross(floor, edge, int(agent["lacks"])):
                    nearby[size], seen[floor.head[edge]] = floor.head[edge], True
                    size += 1
    for node in nearby[:size]:
        seen[node] = False
        _show(sensing, node, sensing.present[node])
    return size


@inner
def _write_facing(site: Site | None, floor: Floor, agent: Table, out: Floats) -> None:
    """1 straight ahead, 0 at a right angle and -1 behind."""
    if site is None:
        return
    for edge in range(floor.first[agent["node"]], floor.first[agent["node"] + 1]):
        bearing = site.edges[edge].bearing
        if site.turn_steps and agent["heading"] != NONE and bearing != NONE:
            bend = abs(agent["heading"] - bearing)
            out[floor.port[edge]] = 1 - 4 * min(bend, FULL_TURN - bend) / FULL_TURN


@inlined
def errand_of(agent: Table, jobs: Table, slot: int) -> tuple[int, int]:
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
    if target != NONE:
        row[at.HAS_TARGET] = 1
        row[at.DISTANCE] = 1 if distance == UNREACHABLE else squashed(distance, HALF_WAY)
    if slot != NONE:
        job = jobs[slot]
        row[at.CARRYING] = agent["carrying"]
        row[at.KIND + (job.kind if job.kind < at.KINDS_SHOWN else codes.DELIVER)] = 1
        row[at.PRIORITY] = job.priority / codes.STAT
        row[at.SLACK] = squashed(job.deadline - step - distance, HALF_WAY)
    for i in range(0 if action == WAIT else len(DEEDS)):
        row[at.ON_ARRIVAL + i] = action == DEEDS[i]
    row[at.HELD], row[at.STALLED] = agent["held"] != codes.CLEAR, agent["stalled"]
    row[at.HELD_FOR] = squashed(int(agent["held_for"]), _HALF_HELD)
    row[at.HERE] = min(1.0, sensing.crowd[agent["node"]] / floor.capacity[agent["node"]])


@inlined
def _write_moves(
    floor: Floor,
    distances: Distances,
    agent: Table,
    can_act: bool,
    table: int,
    distance: int,
    ports: int,
    sight: Sight,
    number: int,
) -> None:
    """Unsigned indices spare Numba its test for negative ones."""
    row, node = sight.observations[number], np.uint32(agent["node"])
    opened, closer = row[OWN_SIZE + at.OPEN * ports :], row[OWN_SIZE + at.CLOSER * ports :]
    _clear(sight.masks[number])
    sight.masks[number, 0] = 1
    mask, decisions, gains = sight.masks[number, 1:], sight.decisions[number, 1:], sight.gains[number, 1:]
    for port in range(ports):
        decisions[port], gains[port] = codes.NOWHERE, 0
    for edge in range(np.uint32(floor.first[node]), np.uint32(floor.first[node + np.uint32(1)])):
        way, head = np.uint32(floor.port[edge]), np.uint32(floor.head[edge])
        decisions[way] = head
        if floor.all_bars == 0 or may_cross(floor, np.int64(edge), int(agent["lacks"])):  # type: ignore[arg-type]
            mask[way], opened[way] = can_act, 1
            if distance != UNREACHABLE:
                left = np.int64(distances.hops[table, np.int64(head)])
                gains[way] = 0 if left == UNREACHABLE else distance - left
                closer[way] = max(-1, min(1, distance - left))


@inlined
def _allow_deeds(rules: Rules, agent: Table, sensing: SensingBuffers, mask: Ints) -> None:
    is_there = agent["carrying"] and agent["target"] == agent["node"]
    for i in range(len(DEEDS)):
        is_start = DEEDS[i] == codes.START_RUN
        is_due = sensing.startable[agent["node"]] if is_start else is_there and agent["action"] == DEEDS[i]
        mask[i] = is_due and permits(rules.access, int(agent["role"]), _PERMISSIONS[i])
