"""What the agents of a local method are shown. It is batched; use each row for its own agent only."""

from dataclasses import dataclass

import numpy as np

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.record.codes import NONE
from palace_gym.world.board import Board, was_announced
from palace_gym.world.rules import NEVER
from palace_gym.world.view import View


@dataclass(frozen=True)
class LocalView(View):
    """`agents` holds each agent's own state. `jobs` holds the job board's rows, and claims are such rows."""

    board: Board
    in_frozen_zone: Flags  # [agent]
    carried: Table  # [agent]: the job that it carries, as a row of `jobs` would be; blank without one

    @property
    def open_jobs(self) -> Ints:
        raise AttributeError("no local agent knows all open jobs; use known_jobs(agent)")

    def sensed_jobs(self, agent: int) -> list[int]:
        """Open jobs within the radius that this agent may take, nearest first."""
        return [row for row in self.board.sensed[agent].tolist() if row != NONE]

    def known_jobs(self, agent: int) -> list[int]:
        """What it senses, and then what it has been told of and could take, most urgent first."""
        board = self.board
        sensed = self.sensed_jobs(agent)
        told = [row for row in board.queue.tolist() if row not in sensed and was_announced(board, agent, row)]
        distances = {row: self.distance_to_job(agent, row) for row in told}
        return sensed + [
            row
            for row, hops in distances.items()
            if hops < np.inf and (hops > board.radius or board.listings["closed"][row] == NEVER)
        ]

    def sensed_agents(self, agent: int) -> list[int]:
        """The others within the radius."""
        nearby = {int(self.places[agent])}
        for _ in range(self.board.radius):
            nearby |= {node for place in nearby for node in self.neighbours(agent, place)}
        return [
            other for other in np.flatnonzero(np.isin(self.places, list(nearby))).tolist() if other != agent
        ]
