"""How learning agents come by their jobs: from a central allocator, or each from the board."""

from typing import Any

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, steady, tight_kernel
from palace_gym.envs.agents.formats import PolicyOptions
from palace_gym.methods.contract import LocalMethod, Proposal, Setting
from palace_gym.methods.kernel.kernel import Kernel
from palace_gym.methods.local.baselines import nearest_jobs
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE, STAT, WAIT
from palace_gym.search.distances import UNREACHABLE, Distances
from palace_gym.world.access import is_available
from palace_gym.world.board import Board, believed_hops
from palace_gym.world.local_view import LocalView
from palace_gym.world.observations.layout import OFFER_FIELDS, OFFERS
from palace_gym.world.observations.sensing import HALF_WAY
from palace_gym.world.observations.sight import squashed
from palace_gym.world.rules import NEVER
from palace_gym.world.view import View

_NEAREST = OFFERS // 2  # the other offers are the most urgent
_OFFER, _DISTANCE, _PRIORITY, _SLACK, _CLAIMED = range(len(OFFER_FIELDS))


class Dispatcher(Kernel):
    """It hands out jobs, and leaves the moves to someone else."""

    def __init__(self, allocator: Any) -> None:
        super().__init__(allocator=allocator, router="direct")

    def propose(self, view: View) -> Proposal:
        return Proposal(np.full(len(view.agents), WAIT, np.int32), self.claim(view))

    def metrics(self) -> dict[str, Any]:
        return self.allocator.metrics()


class BoardReader(LocalMethod):
    """Each agent claims the nearest job that it knows or, if it `chooses`, the last that it picked."""

    def __init__(self, chooses: bool) -> None:
        self._chooses = chooses

    def reset(self, setting: Setting) -> None:
        self.offers = np.full((setting.agents, OFFERS), NONE, np.int32)  # rows of the board
        self.offer_fields = np.zeros((setting.agents, len(OFFER_FIELDS), OFFERS), np.float32)
        self._picks = np.full(setting.agents, NONE, np.int32)

    def propose(self, view: LocalView) -> Proposal:  # type: ignore[override]
        return Proposal(np.full(len(view.agents), WAIT, np.int32), self.claim(view))

    def claim(self, view: Any) -> Ints:
        """It keeps the view and the claims, for the observations that follow."""
        board = view.board
        if self._chooses:
            tables = (self._picks, self.offers, self.offer_fields)
            _list_offers(view.floor, view.distances, board, view.agents, *tables)
        rows = self._picks.copy() if self._chooses else nearest_jobs(view)
        for row in np.flatnonzero((board.listings["closed"] == NEVER) & (board.jobs["owner"] != NONE)):
            if rows[owner := board.jobs["owner"][row]] == NONE:  # a job for one agent alone is handed to it
                rows[owner] = row
        self.view: LocalView = view
        self.rows = rows
        return rows

    def pick(self, choices: Ints) -> None:
        """For each agent the number of an offer, or less than 0. An empty offer drops its claim."""
        agents = np.flatnonzero(choices >= 0)
        self._picks[agents] = self.offers[agents, choices[agents]]


def job_source(options: PolicyOptions) -> Dispatcher | BoardReader:
    if options.is_local:
        return BoardReader(options.chooses_jobs)
    return Dispatcher("greedy" if options.allocator is None else options.allocator)


@steady
@tight_kernel
def _list_offers(
    floor: Floor, distances: Distances, board: Board, agents: Table, picks: Ints, offers: Ints, fields: Floats
) -> None:
    """A pick lasts while the agent is free and believes the job open."""
    offers[:] = NONE
    fields[:] = 0
    for number in range(len(agents)):
        agent, listed, values = agents[number], offers[number], fields[number]
        picked, picks[number] = picks[number], NONE
        if not is_available(agent):
            continue
        count = 0
        for row in board.queue:
            hops = believed_hops(floor, distances, board, agent, number, row)
            if hops != UNREACHABLE:
                picks[number] = row if row == picked else picks[number]
                i = count
                while i > 0 and values[_DISTANCE, i - 1] > hops:
                    listed[i], values[_DISTANCE, i] = listed[i - 1], values[_DISTANCE, i - 1]
                    i -= 1
                listed[i], values[_DISTANCE, i] = row, hops
                count = min(count + 1, _NEAREST)
        listed[count], values[_DISTANCE, count] = NONE, 0  # the one that fell off the end
        for row in board.queue:
            is_wanted = count < OFFERS
            for i in range(min(count, _NEAREST)):
                is_wanted &= listed[i] != row
            hops = believed_hops(floor, distances, board, agent, number, row) if is_wanted else UNREACHABLE
            if hops != UNREACHABLE:
                listed[count], values[_DISTANCE, count] = row, hops
                count += 1
        for i in range(count):
            job, moves = board.jobs[listed[i]], values[_DISTANCE, i]
            values[_OFFER, i] = 1
            values[_DISTANCE, i] = squashed(moves, HALF_WAY)
            values[_PRIORITY, i] = job.priority / STAT
            values[_SLACK, i] = squashed(job.deadline - board.step - moves, HALF_WAY)
            values[_CLAIMED, i] = listed[i] == picks[number]
