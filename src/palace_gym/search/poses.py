"""A shared guide over poses, `4 * node + heading`, so that a route's turns count."""

import numpy as np

from palace_gym.compiled import Ints, Table, Words, read_only
from palace_gym.palace.floor import Floor, build_floor
from palace_gym.search.guides import Guide
from palace_gym.search.shared import SharedGuide


class SharedPoseGuide:
    """It works on a floor of poses. After those comes an end for each node, which any heading leads to."""

    def __init__(self, floor: Floor, agents: int, headings: Words) -> None:
        poses = np.arange(4 * len(floor.capacity))
        nodes = poses // 4
        right, left = (4 * nodes + (poses + turn) % 4 for turn in (1, 3))
        tails = np.concatenate([4 * floor.tail + headings, poses, poses, poses])
        heads = np.concatenate([4 * floor.head + headings, right, left, len(poses) + nodes])
        self._first_end = len(poses)
        self._order = np.lexsort((heads, tails))
        edges, places = np.zeros_like(tails), np.zeros(5 * len(floor.capacity), np.int32)
        self._poses = build_floor(tails[self._order], heads[self._order], edges, edges, places, places)
        self._guide = SharedGuide(self._poses, agents)

    def reprice(self, costs: Words, turn: int, unit: int) -> None:
        others = np.repeat(np.array([turn, turn, 1], np.uint16), self._first_end)
        self._guide.reprice(self._poses, np.concatenate([costs, others])[self._order], unit)

    def toward(self, floor: Floor, places: Ints, targets: Ints, lacks: Ints) -> Guide:
        """Every move takes a step. The values are 1 too high throughout, for the edge to the end."""
        ends = np.where(targets < 0, targets, self._first_end + targets)
        guide = self._guide.toward(self._barred_like(floor), 4 * places, ends, lacks)
        return guide._replace(costs=np.full(len(floor.head), guide.unit, np.uint16))

    def _barred_like(self, floor: Floor) -> Floor:
        if not floor.all_bars:
            return self._poses
        return self._poses._replace(
            bars=self._for_poses(floor.bars),
            all_bars=floor.all_bars,
            obstructed=self._for_poses(floor.obstructed) if len(floor.obstructed) else floor.obstructed,
            overlays=floor.overlays,
        )

    def _for_poses(self, of_edges: Table) -> Table:
        """Nothing bars a turn."""
        values = np.zeros(len(self._order), of_edges.dtype)
        values[: len(of_edges)] = of_edges
        return read_only(values[self._order])
