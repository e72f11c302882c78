"""What the agents of a central method do by themselves, where no plan holds."""

from dataclasses import replace

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.methods.contract import Setting
from palace_gym.methods.kernel.errands import Errands
from palace_gym.methods.kernel.routers import Pibt
from palace_gym.methods.kernel.traffic import TrafficStage
from palace_gym.record.codes import NONE, NOWHERE
from palace_gym.scenario.spec.scenario import ScenarioSpec
from palace_gym.simulation.runtimes.job_board import JobBoard
from palace_gym.simulation.runtimes.last_resort import LastResort
from palace_gym.simulation.runtimes.signalling import Signalling
from palace_gym.world.view import View


class Autopilot:
    """They make for the target that they know, and settle right of way as those of a local method do."""

    def __init__(self, setting: Setting, spec: ScenarioSpec, starts: Ints, key: int) -> None:
        # The method's stream is its own. Traffic control here cannot move everyone, so it must not warn.
        setting = replace(setting, rng=np.random.default_rng(key), notices=[])
        self.last_resort = LastResort(starts)
        self._board = JobBoard(setting, spec.sensing_radius)
        self._errands = Errands(setting.agents, setting.rng)
        self._router = Pibt()
        self._router.begin(setting)
        self._traffic = TrafficStage()
        self._traffic.begin(setting)
        self._signalling = Signalling(setting, spec.network, key)

    def drive(self, truth: View, decisions: Ints, claims: Ints, is_unplanned: Flags) -> tuple[Ints, Ints]:
        """The decisions and claims of all. Those who have a plan keep to it, and have the right of way."""
        board = self._board.read(truth)
        rows = self._board.rows_of(claims)
        self._board.hand_out_goals(rows)
        targets = np.full_like(rows, NONE)
        self.last_resort.find_work(board, truth.places, rows, targets)
        trips = self._board.trips(truth, self._errands, rows, targets)
        trips = trips._replace(
            targets=np.where(is_unplanned, trips.targets, NONE),
            order=trips.order[is_unplanned[trips.order].argsort(kind="stable")],
            pinned=trips.pinned | (~is_unplanned & ((decisions < 0) | (decisions == trips.places))),
        )
        self._router.rankings = np.where(is_unplanned, NOWHERE, decisions).astype(np.int32)[:, None]
        routes = self._traffic.route(self._router, truth, trips, self._router.rankings)
        moves = np.where(is_unplanned, routes.reshape(len(routes), -1)[:, 0], decisions)
        moves, _ = self._signalling.agree(truth, trips, moves, None, is_unplanned, None)
        own_claims = np.where(claims == NONE, self._board.slots_of(rows), claims)
        return (
            np.where(is_unplanned, self._errands.plans(moves)[:, 0], decisions),
            np.where(is_unplanned, own_claims, claims),
        )
