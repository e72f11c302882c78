"""Rooms on a lattice, with closets at their corners."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from palace_gym.palace.parts import Drawing, Edge, Node

ROOM_SPACING = 4
CORNERS = ((1, 1), (-1, -1), (1, -1), (-1, 1))


def edge(source: str, target: str, relation: str = "HALL") -> Edge:
    return Edge.model_validate({"from": source, "to": target, "relation": relation})


def draw_rooms(rooms: Iterable[tuple[Mapping[str, Any], Sequence[str]]], halls: Sequence[Edge]) -> Drawing:
    """Each room is its node's keys and its closets' names. One with three ways or more is a junction."""
    ways = Counter(end for hall in halls for end in (hall.source, hall.target))
    nodes = []
    edges = list(halls)
    for room, closets in rooms:
        is_junction = ways[room["id"]] >= 3
        nodes.append(
            Node(kind="junction" if is_junction else "room", capacity=4 if is_junction else 2, **room)
        )
        tag = "safe" if "requires" in room else "closet"
        for closet, (right, down) in zip(closets, CORNERS, strict=False):
            x, y = room["x"] + right, room["y"] + down
            nodes.append(Node(id=closet, kind="closet", wing=room["wing"], tags=(tag,), x=x, y=y))
            edges.append(edge(room["id"], closet, "HAS_CLOSET"))
    return Drawing(nodes=tuple(nodes), edges=tuple(edges))
