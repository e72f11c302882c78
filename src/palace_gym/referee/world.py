"""The floor, the policy and the team of a record, as the referee looks them up."""

from collections.abc import Collection

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from palace_gym.compiled import Flags, Floats, Ints
from palace_gym.record.outages import Outages
from palace_gym.record.reader import Record


class RecordedWorld:
    def __init__(self, record: Record) -> None:
        self.floor = floor = record.floor
        if len(floor.ids) != len(floor) or ((floor.head < 0) | (floor.head >= len(floor))).any():
            raise ValueError("the floor's nodes, names and edges do not match")
        self.outages = Outages()
        self.zone_of: Ints = record.start["zones"]
        self.role_of: Ints = record.start["roles"]
        self.role_names: list[str] = record.manifest["roles"]
        self.roles = [record.scenario["policy"]["roles"][name] for name in self.role_names]
        self.edge_groups = [
            floor.edges_between(*np.array(pairs, np.int64).reshape(-1, 2).T)
            for pairs in record.manifest["edge_groups"]
        ]
        self.enterable: Flags = np.array(  # [role, zone]
            [
                ["move" in role["actions"] and zone in role.get("zones", [zone]) for zone in floor.zones]
                for role in self.roles
            ]
        )
        streams = [entry for entry in record.scenario["jobs"] if "list" not in entry]
        self.sequences = {number for number, stream in enumerate(streams) if "sequence" in stream}
        goals = record.scenario["agents"].get("goals", [])[: len(self.role_of)]
        index = {name: node for node, name in enumerate(floor.ids)} if goals else {}
        self.goals: Ints = np.array([index[goal] for goal in goals], np.int64)  # of a one-shot run

    def may(self, agent: int, action: str) -> bool:
        return action in self.roles[self.role_of[agent]]["actions"]

    def moves_to(self, nodes: Ints, role: int, tokens: Collection[str]) -> Floats:
        """From each node to the nearest of these, for a role with these tokens. Infinite with no way."""
        floor = self.floor
        usable = self.enterable[role, self.zone_of[floor.head]]
        for edge, needed in floor.doors.items():
            usable[edge] &= all(token in tokens for token in needed)
        backwards = csr_array(
            (np.ones(usable.sum()), (floor.head[usable], floor.tail[usable])), shape=(len(floor), len(floor))
        )
        return np.asarray(dijkstra(backwards, indices=nodes, min_only=True, unweighted=True))

    def role_name(self, agent: int) -> str:
        return self.role_names[int(self.role_of[agent])]

    def name(self, node: int) -> str:
        return self.floor.describe(int(node))
