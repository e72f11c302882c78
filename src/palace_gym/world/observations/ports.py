"""What lies behind each port: doors, pheromones and rings of nodes."""

from palace_gym.compiled import Floats, Table, inlined, inner
from palace_gym.palace import pheromones as channels
from palace_gym.palace.floor import NO_EDGE, Floor
from palace_gym.palace.pheromones import Pheromones, level
from palace_gym.world.observations import layout as at
from palace_gym.world.observations.layout import OWN_SIZE
from palace_gym.world.observations.sight import SensingBuffers, squashed
from palace_gym.world.rules import TOKEN_BITS


@inner
def write_ports(
    floor: Floor,
    pheromones: Pheromones,
    step: int,
    node: int,
    rings: int,
    sensing: SensingBuffers,
    row: Floats,
) -> None:
    ports, on_edges, kept = sensing.ports, pheromones.on_edges, pheromones.kept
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
        _write_rings(
            floor, pheromones, step, edge, rings, sensing, row[column + len(at.PORT_FIELDS) * ports :]
        )


@inlined
def _scent(mark: Table, kept: Floats, channel: int, step: int) -> float:
    return squashed(level(mark, kept, channel, step), 1)


@inlined
def _traffic(pheromones: Pheromones, edge: int, step: int) -> float:
    return _scent(pheromones.on_edges[edge, channels.TRAVERSAL], pheromones.kept, channels.TRAVERSAL, step)


@inlined
def _write_rings(
    floor: Floor,
    pheromones: Pheromones,
    step: int,
    edge: int,
    rings: int,
    sensing: SensingBuffers,
    out: Floats,
) -> None:
    """Ring r holds the nodes r moves beyond the edge's end, by ways that avoid its start."""
    queue, seen = sensing.queue, sensing.seen
    queue[0], queue[1] = floor.tail[edge], floor.head[edge]
    seen[queue[0]] = seen[queue[1]] = True
    done, size = 1, 2
    for ring in range(rings):
        agents, room, waiting, nodes = 0, 0, 0.0, size - done
        for i in range(done, done + nodes):
            node = queue[i]
            agents, room = agents + sensing.crowd[node], room + floor.capacity[node]
            waiting += level(pheromones.on_nodes[node], pheromones.kept, channels.WAITING, step)
            for way in range(floor.first[node], floor.first[node + 1] if ring + 1 < rings else 0):
                if not seen[floor.head[way]]:
                    seen[floor.head[way]], queue[size] = True, floor.head[way]
                    size += 1
        done += nodes
        if nodes > 0:
            out[ring * sensing.ports] = min(1.0, agents / room)
            out[(sensing.radius + ring) * sensing.ports] = squashed(waiting, nodes)
    for i in range(size):
        seen[queue[i]] = False
