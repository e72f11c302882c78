"""The expanded floor that a record carries, so that no later release has to expand it the same way."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table
from palace_gym.palace.graph import Palace
from palace_gym.record.codes import NONE


class RecordedSite(NamedTuple):
    """Speeds are in metres a step, and bearings in hundredths of a degree."""

    edges: Table  # each one's metres, limit and bearing; of a ride, its lift, origin and destination
    speeds: Floats  # [role]
    dwell: Ints  # [node]
    chargers: Ints
    blocks: list[dict[str, Any]]  # id, nodes, capacity, same_direction
    lifts: list[dict[str, Any]]  # id, ride, capacity
    turn_steps: int  # for a quarter turn
    range: int  # moves on a full battery; 0 without batteries
    charge_steps: int  # from empty to full
    has_lengths: bool


def floor_entries(palace: Palace, site: RecordedSite | None = None) -> dict[str, Any]:
    """Arrays and plain data. Edges are stored as differences, which pack well."""
    floor = palace.floor
    entries = {
        "degrees": np.diff(floor.first),
        "offsets": floor.head - floor.tail,
        # As written, and not as the shield has them, so that the referee sees it if those were changed.
        "capacity": np.array([node.capacity for node in palace.nodes] or [1] * len(palace), np.int32),
        "zones": palace.zones,
        "doors": list(palace.doors.items()),
        "devices": list(palace.devices),
        "waypoints": [(node, edge.source, edge.target) for node, edge in palace.corridors.items()],
    }
    entries |= {"ids": palace.ids} if palace.cells is None else {"cells": palace.cells >= 0}
    return entries | (site._asdict() if site else {})


class RecordedFloor:
    def __init__(self, entries: dict[str, Any]) -> None:
        self._entries = entries
        self.capacity: Ints = entries["capacity"]
        self.tail: Ints = np.repeat(np.arange(len(self.capacity)), entries["degrees"])
        self.head: Ints = self.tail + entries["offsets"]
        self.zones: list[str] = entries["zones"]
        self.doors: dict[int, list[str]] = dict(entries["doors"])  # the tokens that an edge needs
        self.devices: list[int] = entries["devices"]
        self.is_grid = "cells" in entries
        self.site = (
            RecordedSite(*(entries[key] for key in RecordedSite._fields)) if "edges" in entries else None
        )
        self._lies_between = {node: (source, target) for node, source, target in entries["waypoints"]}
        keys = self._pair_keys(self.tail, self.head)
        self._edges = np.append(np.argsort(keys), NONE)
        self._keys = np.append(np.sort(keys), np.iinfo(np.int64).max)

    def __len__(self) -> int:
        return len(self.capacity)

    @cached_property
    def ids(self) -> list[str]:
        if self.is_grid:
            return [f"{x},{y}" for y, x in np.argwhere(self._entries["cells"]).tolist()]
        return list(self._entries["ids"])

    def describe(self, node: int) -> str:
        """A waypoint also names the edge that was written."""
        if ends := self._lies_between.get(int(node)):
            return f"{self.ids[node]} (on the edge from {ends[0]} to {ends[1]})"
        return self.ids[node]

    def edges_between(self, tails: Ints, heads: Ints) -> Ints:
        """The edge of each pair, or NONE."""
        keys = self._pair_keys(tails, heads)
        found = np.searchsorted(self._keys, keys)
        return np.where(self._keys[found] == keys, self._edges[found], NONE)

    def edge(self, tail: int, head: int) -> int:
        return int(self.edges_between(np.array(tail), np.array(head)))

    def _pair_keys(self, tails: Ints, heads: Ints) -> Ints:
        return tails.astype(np.int64) * len(self) + heads
