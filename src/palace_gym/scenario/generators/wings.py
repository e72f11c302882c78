"""Generated palaces, with a floor that can flow.

A wing is a lattice of rooms, so every room lies on a cycle. Closets are the only dead ends. A vault
hangs between two rooms, so nobody needs its token to get anywhere else.
"""

import math
from itertools import product
from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from palace_gym.files.limits import MAX_NODES
from palace_gym.files.schema import Name
from palace_gym.palace.parts import Device, Drawing, Edge
from palace_gym.scenario.generators.layout import Layout
from palace_gym.scenario.generators.rooms import CORNERS, ROOM_SPACING, draw_rooms, edge

_WING_GAP = 3


class Wings(Layout):
    kind: Literal["wings"] = "wings"
    wings: int = Field(4, ge=1)
    rows: int = Field(3, ge=2)  # of rooms in a wing
    columns: int = Field(3, ge=2)
    closets: int = Field(1, ge=0, le=len(CORNERS))  # at each room
    tunnels: int = Field(2, ge=1)  # between two neighbouring wings
    devices: int = Field(1, ge=0)  # in each wing, besides one in each vault
    vaults: int = Field(1, ge=0)  # in the whole palace
    token: Name = "restricted_entry"
    duration: int = Field(5, ge=1, le=10**6)

    @model_validator(mode="after")
    def _fits(self) -> "Wings":
        if self.wings * self.rows * self.columns * (1 + self.closets) > MAX_NODES // 10:
            raise ValueError(
                f"that is over the limit of {MAX_NODES // 10:,} generated nodes. Use fewer wings."
            )
        if self.tunnels > min(self.rows, self.columns):
            raise ValueError("there are more tunnels than rooms along a wall. Use fewer.")
        if self.vaults > self.wings or self.devices > self.rows * self.columns:
            raise ValueError("a wing has room for one vault, and a room for one device. Use fewer.")
        return self

    @property
    def most_nodes(self) -> int:
        return (self.wings * self.rows * self.columns + self.vaults) * (1 + self.closets)

    @property
    def most_ports(self) -> int:
        return 4 + self.closets + (self.vaults > 0)  # four halls or tunnels, and the way into a vault

    def draw(self, rng: np.random.Generator) -> Drawing:
        across = math.ceil(math.sqrt(self.wings))
        vaulted = set(rng.permutation(self.wings)[: self.vaults].tolist())
        rooms: list[dict[str, Any]] = []
        edges: list[Edge] = []
        for wing in range(self.wings):
            rooms += _rooms(self, wing, across, wing in vaulted, rng)
            edges += _halls(self, wing, wing in vaulted, rng) + _tunnels(self, wing, across, rng)
        closets = [[f"{room['id']}.c{number}" for number in range(self.closets)] for room in rooms]
        return draw_rooms(zip(rooms, closets, strict=True), edges)


def _room(wing: int, row: int, column: int) -> str:
    return f"w{wing}.r{row}-{column}"


def _rooms(
    layout: Wings, wing: int, across: int, has_vault: bool, rng: np.random.Generator
) -> list[dict[str, Any]]:
    left = wing % across * (layout.columns * ROOM_SPACING + _WING_GAP)
    top = wing // across * (layout.rows * ROOM_SPACING + _WING_GAP)
    rooms: list[dict[str, Any]] = [
        {
            "id": _room(wing, row, column),
            "x": left + column * ROOM_SPACING,
            "y": top + row * ROOM_SPACING,
            "tags": ("room",),
        }
        for row, column in product(range(layout.rows), range(layout.columns))
    ]
    device = Device(duration=layout.duration)
    for number in rng.permutation(len(rooms))[: layout.devices]:
        rooms[number] |= {"device": device, "tags": ("room", "device")}
    if has_vault:
        place = {"x": left + ROOM_SPACING / 2, "y": top - _WING_GAP}
        rooms.append(
            {"id": f"w{wing}.vault", "requires": layout.token, "device": device, "tags": ("vault",), **place}
        )
    return [room | {"wing": f"w{wing}"} for room in rooms]


def _halls(layout: Wings, wing: int, has_vault: bool, rng: np.random.Generator) -> list[Edge]:
    """Every row is a hall and so are the outer walls; the inner cross halls are drawn."""
    halls = []
    for row, column in product(range(layout.rows), range(layout.columns)):
        if column + 1 < layout.columns:
            halls.append(edge(_room(wing, row, column), _room(wing, row, column + 1)))
        if row + 1 < layout.rows and (column in (0, layout.columns - 1) or rng.random() < 0.6):
            halls.append(edge(_room(wing, row, column), _room(wing, row + 1, column)))
    return halls + [edge(_room(wing, 0, column), f"w{wing}.vault") for column in range(2 if has_vault else 0)]


def _tunnels(layout: Wings, wing: int, across: int, rng: np.random.Generator) -> list[Edge]:
    tunnels = []
    if (wing + 1) % across and wing + 1 < layout.wings:
        for row in sorted(rng.permutation(layout.rows)[: layout.tunnels]):
            tunnels.append(edge(_room(wing, row, layout.columns - 1), _room(wing + 1, row, 0), "TUNNEL"))
    if wing + across < layout.wings:
        for column in sorted(rng.permutation(layout.columns)[: layout.tunnels]):
            tunnels.append(
                edge(_room(wing, layout.rows - 1, column), _room(wing + across, 0, column), "TUNNEL")
            )
    return tunnels
