"""A floor that can flow, for a store's closets.

The rooms fill one lattice, back and forth, so each lies on a cycle and a wing stays in one piece. Wherever
two wings touch there is a tunnel. A room with more closets than corners takes several places.
"""

import math
from collections.abc import Sequence
from itertools import product

from palace_gym.memory.storage.placement import Location
from palace_gym.palace.parts import Drawing
from palace_gym.scenario.generators.rooms import CORNERS, ROOM_SPACING, draw_rooms, edge

_LEAST_SIDE = 3  # so that even the smallest store has room for a few agents


def floor_name(id: str) -> str:
    """What a store's wing, room or closet is called on the floor."""
    return id.partition("/")[2]


def floor_of(layout: Sequence[Location]) -> Drawing:
    rooms = _rooms(layout)
    columns = max(_LEAST_SIDE, math.ceil(math.sqrt(len(rooms))))
    rows = max(_LEAST_SIDE, math.ceil(len(rooms) / columns))
    rooms += [(f"hall {number}", rooms[-1][1], []) for number in range(rows * columns - len(rooms))]
    placed = {
        (row, columns - 1 - column if row % 2 else column): room
        for (row, column), room in zip(product(range(rows), range(columns)), rooms, strict=True)
    }
    edges = [
        edge(name, other[0], "HALL" if wing == other[1] else "TUNNEL")
        for (row, column), (name, wing, _) in placed.items()
        for other in (placed.get((row, column + 1)), placed.get((row + 1, column)))
        if other
    ]
    spaced = []
    for (row, column), (name, wing, closets) in placed.items():
        x, y = column * ROOM_SPACING, row * ROOM_SPACING
        spaced.append(({"id": name, "wing": wing, "tags": ("room",), "x": x, "y": y}, closets))
    return draw_rooms(spaced, edges)


def _rooms(layout: Sequence[Location]) -> list[tuple[str, str, list[str]]]:
    """Each floor room's name, wing and closets."""
    wings: dict[str, dict[str, dict[str, None]]] = {}
    for wing, room, closet in (map(floor_name, location[:3]) for location in layout):
        wings.setdefault(wing, {}).setdefault(room, {})[closet] = None
    rooms = []
    for wing, held in wings.items():
        for room, closets in held.items():
            names = list(closets)
            for part, first in enumerate(range(0, len(names), len(CORNERS)), 1):
                # No name in a store is empty, so a double slash cannot clash with one.
                name = room if part == 1 else f"{room}//{part}"
                rooms.append((name, wing, names[first : first + len(CORNERS)]))
    return rooms
