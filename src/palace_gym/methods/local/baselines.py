"""What a method has to beat: agents that choose among the jobs that they know, and say nothing."""

import numpy as np

from palace_gym.chance import draw
from palace_gym.compiled import Ints, Table, inlined, tight_kernel
from palace_gym.methods.contract import Intents, LocalMethod, Setting
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances
from palace_gym.world.access import is_available
from palace_gym.world.board import Board, believed_hops
from palace_gym.world.local_view import LocalView


class NearestJob(LocalMethod):
    """Each agent makes for the nearest job that it knows."""

    def propose(self, view: LocalView) -> Intents:
        return Intents(nearest_jobs(view))


class RandomJob(LocalMethod):
    """Each agent draws one of the jobs that it knows, and keeps to it while it believes it open."""

    def reset(self, setting: Setting) -> None:
        self._key = setting.new_key()
        self._rows = np.full(setting.agents, NONE, np.int32)

    def propose(self, view: LocalView) -> Intents:
        _draw_jobs(view.floor, view.distances, view.board, view.agents, self._key ^ view.step, self._rows)
        return Intents(self._rows)


def nearest_jobs(view: LocalView) -> Ints:
    rows = np.full(len(view.agents), NONE, np.int32)
    _find_nearest(view.floor, view.distances, view.board, view.agents, rows)
    return rows


@tight_kernel
def _find_nearest(floor: Floor, distances: Distances, board: Board, agents: Table, rows: Ints) -> None:
    for number in range(len(agents)):
        if is_available(agents[number]):
            rows[number] = _nearest_of(floor, distances, board, agents[number], number, board.sensed[number])
            if rows[number] == NONE:
                rows[number] = _nearest_of(floor, distances, board, agents[number], number, board.queue)


@inlined
def _nearest_of(
    floor: Floor, distances: Distances, board: Board, agent: Table, number: int, rows: Ints
) -> int:
    nearest, least = NONE, UNREACHABLE
    for row in rows:
        hops = UNREACHABLE if row == NONE else believed_hops(floor, distances, board, agent, number, row)
        if hops < least:
            nearest, least = row, hops
    return nearest


@tight_kernel
def _draw_jobs(floor: Floor, distances: Distances, board: Board, agents: Table, key: int, rows: Ints) -> None:
    for number in range(len(agents)):
        agent = agents[number]
        if not is_available(agent):
            rows[number] = NONE
        elif rows[number] == NONE or not _is_known(floor, distances, board, agent, number, rows[number]):
            rows[number] = NONE
            highest = -1
            for row in board.queue:
                lot = draw(key, number, row)
                if lot > highest and _is_known(floor, distances, board, agent, number, row):
                    rows[number], highest = row, lot


@inlined
def _is_known(floor: Floor, distances: Distances, board: Board, agent: Table, number: int, row: int) -> bool:
    return believed_hops(floor, distances, board, agent, number, row) != UNREACHABLE
