"""A floor plan as the page draws it."""

from typing import Any

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.palace.floor import NO_EDGE
from palace_gym.record.codes import NONE
from palace_gym.report.pictures.floor_plan import CLOSET, LANE_WIDTH, ROOM, WAYPOINT, FloorPlan
from palace_gym.report.replay.packing import packed


def floor_data(plan: FloorPlan, chargers: Ints) -> dict[str, Any]:
    palace = plan.palace
    floor = plan.palace.floor
    shared = {
        "bounds": plan.bounds,
        "zones": palace.zones,
        "lane_width": LANE_WIDTH,
        "chargers": chargers.tolist(),
        "blocks": [{"id": block.id, "nodes": block.nodes.tolist()} for block in palace.blocks],
        "lifts": [{"id": lift.id, "stops": list(map(palace.node, lift.stops))} for lift in palace.lifts],
    }
    if palace.cells is not None:
        tags = {tag: nodes.tolist() for tag, nodes in palace.tags.items()}
        x, y = plan.places.T.astype(np.int32)
        return shared | {
            "grid": palace.cells.shape[::-1],
            "tags": tags,
            "nodes": packed(x=x, y=y, zone=floor.zone),
        }
    edges = plan.corridors
    ends = np.full((len(palace), 2), NONE, np.int32)  # of the written edge that a waypoint lies on
    for node, edge in palace.corridors.items():
        ends[node] = palace.node(edge.source), palace.node(edge.target)
    return shared | {
        "ids": palace.ids,
        "named": _by_importance(plan, chargers),
        "wings": [{"name": wing.name, "outline": wing.outline.round(3).tolist()} for wing in plan.wings],
        "devices": list(palace.devices),
        "doors": [
            [int(floor.tail[edge]), int(floor.head[edge]), tokens] for edge, tokens in palace.doors.items()
        ],
        "nodes": packed(
            **dict(zip(("x", "y", "halfWidth", "halfHeight"), (*plan.places.T, *plan.halves.T), strict=True)),
            **dict(zip(("columns", "rows"), plan.seating.T, strict=True)),
            **{"seatSize": plan.seat_sizes, "shape": plan.shapes, "wing": plan.wing_of},
            **{"zone": floor.zone, "capacity": floor.capacity, "source": ends[:, 0], "target": ends[:, 1]},
        ),
        "corridors": packed(
            tail=floor.tail[edges],
            head=floor.head[edges],
            isOneWay=floor.reverse[edges] == NO_EDGE,
            isTunnel=plan.is_tunnel(edges),
        ),
    }


def _by_importance(plan: FloorPlan, chargers: Ints) -> list[list[int]]:
    """The places that have a name: those where something happens, the other rooms, and the rest."""
    palace = plan.palace
    notable = [palace.node(stop) for lift in palace.lifts for stop in lift.stops]
    notable += [*chargers.tolist(), *palace.devices]
    for nodes in sorted(palace.tags.values(), key=len):
        notable += nodes[plan.shapes[nodes] != CLOSET].tolist()
    ranks = dict.fromkeys(notable, 0)
    for node in np.flatnonzero(plan.shapes != WAYPOINT).tolist():
        ranks.setdefault(node, 1 if plan.shapes[node] == ROOM else 2)
    return [[node for node, own in ranks.items() if own == rank] for rank in range(3)]
