"""Edges that take several steps, expanded into waypoints so that every move takes one."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from palace_gym.palace.parts import Edge, Node


class Way(NamedTuple):
    """One move in one direction."""

    tail: str
    head: str
    tokens: tuple[str, ...]
    edge: Edge  # as it was written
    move: int  # how many come before it along that edge


def expand(edge: Edge, source: Node, target: Node) -> tuple[list[Node], list[Way]]:
    """The waypoints and moves of an edge. Several lanes are one-way chains, in turn out and back."""
    waypoints: list[Node] = []
    ways: list[Way] = []
    for lane in range(edge.lanes):
        back = lane % 2 == 1 and not edge.one_way
        start, end = (target, source) if back else (source, target)
        two_way = edge.lanes == 1 and not edge.one_way
        number = lane if edge.one_way else lane // 2
        stem = f"{start.id}{'~' if two_way else '>'}{end.id}{f'#{number + 1}' if number else ''}"
        chain = [_waypoint(stem, start, end, step, edge.steps, two_way) for step in range(1, edge.steps)]
        waypoints += chain
        ways += _moves([start, *chain, end], edge, None if back else edge.door, two_way)
        if two_way:
            ways += _moves([end, *reversed(chain), start], edge, None, two_way)
    return waypoints, ways


def _waypoint(stem: str, start: Node, end: Node, step: int, steps: int, two_way: bool) -> Node:
    # A one-way chain is in its destination's zone, so that whoever may enter it may also leave.
    owner = start if two_way and 2 * step <= steps else end

    def between(a: float | None, b: float | None) -> float | None:
        return None if a is None or b is None else a + (b - a) * step / steps

    x, y = between(start.x, end.x), between(start.y, end.y)
    return Node(
        id=f"{stem}/{step}", kind="waypoint", zone=owner.zone, wing=owner.wing, level=owner.level, x=x, y=y
    )


def _moves(chain: list[Node], edge: Edge, door: str | None, two_way: bool) -> Iterator[Way]:
    # For the same reason, a one-way chain has its destination's door at its entrance.
    guarded = len(chain) - 2 if two_way else 0
    for step, (tail, head) in enumerate(pairwise(chain)):
        tokens = (door if step == 0 else None, chain[-1].requires if step == guarded else None)
        yield Way(tail.id, head.id, tuple(dict.fromkeys(filter(None, tokens))), edge, step)
