"""Between a local method and the world: announcing and sensing before it, and right of way after it."""

from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints, read_only
from palace_gym.methods.checks import (
    InvalidProposalError,
    checked_claims,
    checked_flags,
    checked_plans,
    checked_reasons,
)
from palace_gym.methods.contract import Intents, Part, Proposal, Setting
from palace_gym.methods.kernel.errands import Errands
from palace_gym.methods.kernel.routers import Pibt
from palace_gym.methods.kernel.traffic import TrafficStage
from palace_gym.network.bus import BOARD
from palace_gym.record.codes import GIVE_BACK, NONE
from palace_gym.scenario.spec.scenario import ScenarioSpec
from palace_gym.simulation.runtimes.contract import Orders
from palace_gym.simulation.runtimes.job_board import ANNOUNCEMENT, JobBoard
from palace_gym.simulation.runtimes.last_resort import LastResort
from palace_gym.simulation.runtimes.signalling import Signalling
from palace_gym.world.local_view import LocalView
from palace_gym.world.state import State
from palace_gym.world.view import View


class CheckedIntents(NamedTuple):
    """A method's intents, checked."""

    claims: Ints
    targets: Ints
    moves: Ints | None
    give_back: Flags | None
    why: dict[int, str]
    answered: Flags | None
    steers: bool = False  # `moves` are its decisions, and there is no right of way


class LocalRuntime:
    def __init__(
        self, setting: Setting, spec: ScenarioSpec, starts: Ints, key: int, traffic: Part | None
    ) -> None:
        agents = setting.agents
        self.bus = setting.bus
        self._announcement = ANNOUNCEMENT.compose(self.bus.board, np.arange(agents))
        self._board = JobBoard(setting, spec.sensing_radius)
        self._last_resort = LastResort(starts) if spec.network.fallback == "drive" else None
        self._signalling = Signalling(setting, spec.network, key)
        self._everyone = np.ones(agents, np.bool_)
        self._has_heard = self._everyone  # the board, in this step
        self._answered = np.full(agents, -1)  # the step at which its method last did
        self._router = Pibt()
        self._router.begin(setting)
        self._traffic = traffic if isinstance(traffic, TrafficStage) else TrafficStage()
        self._traffic.begin(setting)
        self._errands = Errands(agents, setting.rng)
        self._age_sum = self._views = 0

    def observe(self, truth: View, state: State) -> LocalView:
        self.bus.send(ANNOUNCEMENT, self._announcement, BOARD)
        self.bus.wait()
        announcements = self.bus.receive(ANNOUNCEMENT)
        editions = self._board.editions
        np.maximum.at(editions, announcements["recipient"], announcements["step"])
        self._has_heard = editions == truth.step
        self._age_sum += int((truth.step - editions.clip(0)).sum())
        self._views += len(editions)
        board = self._board.read(truth)
        agents = truth.agents.copy()
        agents["job"] = NONE  # a slot means nothing here, and that a claim has lapsed is not for it to know
        is_free = ~(agents["carrying"] | agents["charging"])
        agents["target"][is_free], agents["priority"][is_free] = agents["rest"][is_free], NONE
        in_frozen_zone = read_only(state.frozen[truth.floor.zone[truth.places]] > 0)
        carried = truth.jobs.take(truth.agents["job"])
        carried.view(np.uint8).reshape(len(carried), -1)[~agents["carrying"]] = 0
        return LocalView(
            truth.step,
            read_only(agents),
            board.jobs,
            truth.pheromones,
            truth.rules,
            truth.distances,
            board.queue,
            board,
            in_frozen_zone,
            read_only(carried),
        )

    def check(self, view: LocalView, intents: object) -> CheckedIntents:
        """A `Proposal`, whose claims are rows of the board, is from agents that steer by themselves."""
        if isinstance(intents, Proposal) and intents.claims is not None:
            return self.check(view, Intents(intents.claims, moves=intents.plans))._replace(steers=True)
        if not isinstance(intents, Intents):
            raise InvalidProposalError(
                f"`propose` returned {type(intents).__name__}, not Intents(claims, targets, moves)"
            )
        agents, nodes = len(view.agents), len(view.floor.capacity)
        claims = checked_claims(intents.claims, agents, len(view.jobs))
        if (view.board.listings["serial"][claims[claims != NONE]] == 0).any():
            raise InvalidProposalError("it claims a row of the board on which no job was ever listed")
        targets = np.full(agents, NONE, np.int32)
        if intents.targets is not None:
            targets = checked_claims(intents.targets, agents, nodes, "targets", "node")
        return CheckedIntents(
            claims,
            targets,
            None if intents.moves is None else checked_plans(intents.moves, agents, nodes, "moves"),
            None if intents.give_back is None else checked_flags(intents.give_back, agents, "give_back"),
            checked_reasons(intents.why or {}, agents),
            None if intents.answered is None else checked_flags(intents.answered, agents, "answered"),
        )

    def deliver(
        self, truth: View, state: State, view: LocalView, intents: CheckedIntents, causes: Ints | None
    ) -> Orders:
        """Neighbours settle who moves by signals."""
        rows, targets = intents.claims.copy(), intents.targets.copy()
        self._board.hand_out_goals(rows)
        if intents.steers and intents.moves is not None:
            return Orders(intents.moves, self._board.slots_of(rows), causes)
        self._answered[self._everyone if intents.answered is None else intents.answered] = truth.step
        if self._last_resort and not self.bus.is_perfect:
            has_order = (rows != NONE) | (targets != NONE)
            self._last_resort.review(truth.step, truth.agents, self._has_heard, has_order, self._answered)
            self._last_resort.find_work(view.board, truth.places, rows, targets)
        trips = self._board.trips(truth, self._errands, rows, targets)
        if intents.give_back is not None:
            gives_back = intents.give_back & truth.agents["carrying"]
            self._errands.actions[gives_back] = GIVE_BACK
            trips.pinned[gives_back] = True
        self._router.rankings = intents.moves
        routes = self._traffic.route(self._router, truth, trips, intents.moves)
        moves, causes = self._signalling.agree(
            truth, trips, routes, intents.moves, self._everyone, self._traffic.causes_of_waiting
        )
        return Orders(self._errands.plans(moves), self._board.slots_of(rows), causes)

    def metrics(self) -> dict[str, Any]:
        age = self._age_sum / self._views if self._views else None
        return {"view_age_mean": age, "waits_for_plans": 0} | self._traffic.metrics()
