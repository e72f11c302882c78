"""The floor, the policy and the team of a record, as the referee looks them up."""

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.palace.graph import Palace
from palace_gym.record.codes import NONE
from palace_gym.record.outages import Outages
from palace_gym.record.reader import Record


class RecordedWorld:
    def __init__(self, record: Record) -> None:
        self.palace = palace = Palace.from_dict(record.scenario["palace"])
        self.outages = Outages()
        self.zone_of: Ints = record.start["zones"]
        self.role_of: Ints = record.start["roles"]
        self.role_names: list[str] = record.manifest["roles"]
        self.roles = [record.scenario["policy"]["roles"][name] for name in self.role_names]
        self.shutters = [np.array(pairs, np.int64).reshape(-1, 2) for pairs in record.manifest["shutters"]]
        keys = self.pair_keys(palace.floor.tail, palace.floor.head)
        self._edges = np.append(np.argsort(keys), NONE)
        self._keys = np.append(np.sort(keys), np.iinfo(np.int64).max)

    def pair_keys(self, tails: Ints, heads: Ints) -> Ints:
        return tails.astype(np.int64) * len(self.palace) + heads

    def edges_between(self, tails: Ints, heads: Ints) -> Ints:
        """The floor edge of each pair, or NONE."""
        keys = self.pair_keys(tails, heads)
        found = np.searchsorted(self._keys, keys)
        return np.where(self._keys[found] == keys, self._edges[found], NONE)

    def may(self, agent: int, action: str) -> bool:
        return action in self.roles[self.role_of[agent]]["actions"]

    def enterable_zones(self) -> Flags:
        """[role, zone]"""
        return np.array(
            [
                [
                    "move" in role["actions"] and zone in role.get("zones", [zone])
                    for zone in self.palace.zones
                ]
                for role in self.roles
            ]
        )

    def role_name(self, agent: int) -> str:
        return self.role_names[int(self.role_of[agent])]

    def name(self, node: int) -> str:
        return self.palace.describe(int(node))
