"""Nobody enters a block that is full, or whose occupants came in another way."""

from collections import Counter, defaultdict

import numpy as np

from palace_gym.record.codes import NONE
from palace_gym.record.floor import RecordedSite
from palace_gym.referee.ruling import BLOCK, Ruling
from palace_gym.referee.stretches import Stretch
from palace_gym.referee.traffic import moves_of
from palace_gym.referee.world import RecordedWorld


class BlockCheck:
    """One violation for each such move. An agent is inside from when it is bound there until it has left."""

    def __init__(self, world: RecordedWorld, site: RecordedSite, ruling: Ruling) -> None:
        self.world, self.ruling = world, ruling
        self._blocks = [(block["id"], block["capacity"], block["same_direction"]) for block in site.blocks]
        self._members = [np.array(block["nodes"]) for block in site.blocks]
        self._blocks_of: dict[int, set[int]] = defaultdict(set)
        for number, block in enumerate(site.blocks):
            for node in block["nodes"]:
                self._blocks_of[node].add(number)
        self._ways = [NONE] * len(site.blocks)  # the edge by which the last agent came in

    def check(self, stretch: Stretch) -> None:
        entered = Counter[tuple[int, int]]()  # by step and block
        into_blocks = stretch.sets_off & np.isin(stretch.bound[1:], list(self._blocks_of))
        columns = [column.tolist() for column in moves_of(self.world, stretch, into_blocks)]
        for step, agent, tail, head, edge in zip(*columns, strict=True):
            problems = []
            for number in sorted(self._blocks_of[head] - self._blocks_of.get(tail, set())):
                id, capacity, same_direction = self._blocks[number]
                inside = self._occupants(stretch, step, number) + entered[step, number]
                if inside >= capacity:
                    problems.append(f"the block {id}, which holds {capacity} and is full")
                elif inside and same_direction and edge != self._ways[number]:
                    problems.append(f"the block {id} against those in it")
                entered[step, number] += 1
                self._ways[number] = edge
            if problems:
                self.ruling.add(BLOCK, step, [agent], f"enters {problems[0]}, at {self.world.name(head)}")

    def _occupants(self, stretch: Stretch, step: int, block: int) -> int:
        row = step - stretch.first
        return int(np.isin([stretch.places[row], stretch.bound[row]], self._members[block]).any(axis=0).sum())
