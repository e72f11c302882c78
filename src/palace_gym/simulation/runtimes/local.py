"""Between a local method and the world: announcing and sensing before it, and right of way after it."""

from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, frozen, read_only, tight_kernel
from palace_gym.methods.checks import InvalidProposalError, checked_claims, checked_plans
from palace_gym.methods.contract import Intents, Part, Setting
from palace_gym.methods.kernel.errands import Errands
from palace_gym.methods.kernel.routers import Pibt
from palace_gym.methods.kernel.schedulers import EarliestDeadlineFirst
from palace_gym.methods.kernel.traffic import TrafficStage
from palace_gym.network.bus import BOARD
from palace_gym.network.topics import Topic
from palace_gym.record.codes import NONE
from palace_gym.simulation.runtimes.contract import Orders
from palace_gym.world.board import MEMORY, MOST_SENSED, NO_EDITION, Board, new_rows, post, sense
from palace_gym.world.local_view import LocalView
from palace_gym.world.rules import NEVER
from palace_gym.world.state import State
from palace_gym.world.view import View

ANNOUNCEMENT = Topic("announcement")


class CheckedIntents(NamedTuple):
    """A method's intents, checked."""

    claims: Ints
    targets: Ints
    moves: Ints | None


class LocalRuntime:
    def __init__(self, setting: Setting, radius: int, traffic: Part | None) -> None:
        agents, nodes = setting.agents, len(setting.palace)
        self.bus, self.radius = setting.bus, radius
        self._announcement = ANNOUNCEMENT.compose(self.bus.board, np.arange(agents))
        self._jobs, self._listings = new_rows(64)
        self._serial = 0
        self._editions = np.full(agents, NO_EDITION, np.int64)
        self._sensed = np.full((agents, MOST_SENSED), NONE, np.int32)
        self._scratch = np.full((3, nodes), NONE, np.int32)
        self._scheduler, self._router = EarliestDeadlineFirst(), Pibt()
        self._scheduler.begin(setting)
        self._router.begin(setting)
        self._traffic = traffic if isinstance(traffic, TrafficStage) else TrafficStage()
        self._traffic.begin(setting)
        self._row_of = np.zeros(0, np.int32)
        self._errands = Errands(agents, setting.rng)
        self._age_sum = self._views = 0

    def observe(self, truth: View, state: State) -> LocalView:
        self._post(truth)
        self.bus.send(ANNOUNCEMENT, self._announcement, BOARD)
        self.bus.wait()
        announcements = self.bus.receive(ANNOUNCEMENT)
        np.maximum.at(self._editions, announcements["recipient"], announcements["step"])
        self._age_sum += int((truth.step - self._editions.clip(0)).sum())
        self._views += len(self._editions)
        # A listing matters for as long as anyone could hold an edition that has it.
        oldest = max(int(self._editions.min()), truth.step - MEMORY)
        queue = np.flatnonzero((self._listings["closed"] > oldest) & (self._jobs["owner"] == NONE))
        self._urgency = self._scheduler.rate(read_only(self._jobs), truth.step)
        queue = queue[np.lexsort((self._listings["serial"][queue], -self._urgency[queue]))]
        board = Board(
            self._jobs, self._listings, queue, self._editions, self._sensed, self.radius, truth.step
        )
        sense(truth.floor, truth.agents, board, *self._scratch)
        board = frozen(Board, *board)
        agents = truth.agents.copy()
        agents["job"] = NONE  # a slot means nothing here, and that a claim has lapsed is not for it to know
        is_free = ~(agents["carrying"] | agents["charging"])
        agents["target"][is_free], agents["priority"][is_free] = agents["rest"][is_free], NONE
        in_frozen_zone = read_only(state.frozen[truth.floor.zone[truth.places]] > 0)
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
        )

    def check(self, view: LocalView, intents: object) -> CheckedIntents:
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
        )

    def deliver(
        self, truth: View, state: State, view: LocalView, intents: CheckedIntents, causes: Ints | None
    ) -> Orders:
        """Neighbours settle who moves by signals, off the bus."""
        rows, slots = intents.claims.copy(), np.empty_like(intents.claims)
        _resolve_claims(truth.agents, self._jobs, self._listings, rows, slots)
        carried = self._scheduler.urgency(truth)
        trips = self._errands.update(truth, read_only(self._jobs), rows, self._urgency, carried)
        np.copyto(trips.targets, intents.targets, where=(trips.targets == NONE) & ~truth.agents["charging"])
        self._router.rankings = intents.moves
        moves = self._traffic.route(self._router, truth, trips, intents.moves)
        return Orders(self._errands.plans(moves), slots, self._traffic.causes)

    def metrics(self) -> dict[str, Any]:
        age = self._age_sum / self._views if self._views else None
        return {"view_age_mean": age, "waits_for_plans": 0} | self._traffic.metrics()

    def _post(self, truth: View) -> None:
        offered = np.sort(truth.shortlist)
        needed = np.count_nonzero(self._listings["closed"] >= truth.step - MEMORY) + len(offered)
        if needed > len(self._listings):
            jobs, listings = new_rows(2 * int(needed))
            jobs[: len(self._jobs)], listings[: len(self._jobs)] = self._jobs, self._listings
            self._jobs, self._listings = jobs, listings
        if len(self._row_of) != len(truth.jobs):
            self._row_of = np.full(len(truth.jobs), NONE, np.int32)
        self._serial = post(
            truth.jobs, offered, truth.step, self._serial, self._jobs, self._listings, self._row_of
        )


@tight_kernel
def _resolve_claims(agents: Table, jobs: Table, listings: Table, rows: Ints, slots: Ints) -> None:
    """A claim on a job that has gone leads its agent there, and no further."""
    for row in range(len(listings)):
        owner = jobs[row].owner  # a job for one agent alone is handed to it, as its lifelong goals are
        if listings[row].closed == NEVER and owner != NONE and rows[owner] == NONE:
            rows[owner] = row
    for number in range(len(agents)):
        is_live = rows[number] != NONE and listings[rows[number]].closed == NEVER
        slots[number] = listings[rows[number]].slot if is_live else NONE
