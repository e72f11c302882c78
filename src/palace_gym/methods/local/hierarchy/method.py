"""The protocol between agents, controllers and the hub.

Regions are the palace's zones. Each step, over the bus: agents tell their controller how they stand;
controllers tell the hub who is free and acknowledge the jobs that are being fetched; the hub hands off;
controllers assign. An acknowledgement is thus a lease: without one for `timeout` steps, a job goes elsewhere.
A controller that has stopped hearing the hub gives its own region's jobs to its own agents. If it has had
none for a while, it hands them to its neighbours.
"""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy.sparse.csgraph import shortest_path

from palace_gym.compiled import Ints, Table, read_only, tight_kernel
from palace_gym.methods.contract import Intents, LocalMethod, Setting
from palace_gym.methods.kernel.schedulers import EarliestDeadlineFirst
from palace_gym.methods.local.hierarchy.controllers import Controllers, staff, take_roll
from palace_gym.methods.local.hierarchy.hub import TALLIES, TICKET, Hub, deal, unleased
from palace_gym.methods.local.intentions import accept, new_intentions, review
from palace_gym.network.bus import BOARD
from palace_gym.network.topics import Topic
from palace_gym.palace.floor import Floor
from palace_gym.palace.zones import zone_graph
from palace_gym.record.codes import NONE
from palace_gym.search.distances import Distances
from palace_gym.world.access import are_available
from palace_gym.world.board import Board
from palace_gym.world.local_view import LocalView
from palace_gym.world.rules import NEVER
from palace_gym.world.state import AGENT

STATUS = Topic("status", "node", "lacks", "row", "serial")
SPARE = Topic("spare", "agent", "node", "lacks")
ACKNOWLEDGE = Topic("acknowledge", "serial", "row")
HANDOFF = Topic("handoff", "serial", "row")
HEARTBEAT = Topic("heartbeat", "wanted")  # the roles for which jobs are left, as a mask
ASSIGN = Topic("assign", "serial", "row")  # a row of NONE says that there is no job
NEWS = Topic("announcement to the hub")

_PHASE_TICKS = 2
_ANY_ROLE = -1
_HUB_SILENCE = 3  # steps without a heartbeat after which a controller acts alone


@dataclass
class Hierarchy(LocalMethod):
    """Controllers assign in `rotation`, or by `cost`: to the nearest."""

    assign_by: Literal["rotation", "cost"] = "cost"
    timeout: Annotated[int, Field(ge=1, le=10_000)] = 10
    ablate: Literal["regions", "handoffs"] | None = None

    def reset(self, setting: Setting) -> None:
        count, regions = setting.agents, len(setting.palace.zones)
        nearest = shortest_path(zone_graph(setting.rules.floor).T, unweighted=True).argsort(
            axis=1, kind="stable"
        )
        if self.ablate == "handoffs":
            nearest = nearest[:, :1]
        spare = np.zeros((regions, len(setting.policy.roles)), np.int64)
        self._hub = Hub(np.zeros(0, TICKET), spare, np.ascontiguousarray(nearest), np.zeros(3, np.int64))
        roster = np.zeros(count, AGENT)
        roster["role"], roster["rest"] = setting.rules.access.role_of, NONE
        self._controllers = Controllers(
            roster, np.full(count, -1), np.full(regions, NONE), np.zeros(count, np.int64)
        )
        self._intentions = new_intentions(count)
        self._backlog = HANDOFF.blank(0)  # handoffs that controllers have yet to assign
        self._hub_heard = np.zeros(regions, np.int64)
        self._edition = -1  # of the board: the last that reached the hub
        self._scheduler = EarliestDeadlineFirst()
        self._scheduler.begin(setting)
        self._is_alone = np.zeros(regions, np.bool_)
        self._staffed_at = np.zeros(regions, np.int64)  # when each controller last heard an agent
        self._leases: dict[int, int] = {}  # by serial: when a job's own controller last knew it in hand

    def propose(self, view: LocalView) -> Intents:
        review(view, self._intentions)
        self._leases = {serial: at for serial, at in self._leases.items() if view.step - at < self.timeout}
        for phase in (self._report, self._account, self._hand_off, self._assign):
            phase(view)
            self.setting.bus.wait(_PHASE_TICKS)
        self.setting.bus.wait(self.setting.bus.ticks_left)
        orders = self.setting.bus.receive(ASSIGN)
        _obey(view.floor, view.distances, view.board, view.agents, orders, self._intentions)
        answered = np.zeros(len(view.agents), np.bool_)
        answered[orders["recipient"]] = True
        return Intents(self._intentions["row"], answered=answered)

    def metrics(self) -> dict[str, Any]:
        return dict(zip(TALLIES, self._hub.tally.tolist(), strict=True))

    def _report(self, view: LocalView) -> None:
        bus, agents = self.setting.bus, view.agents
        bus.send(NEWS, NEWS.compose(bus.board, bus.hub), BOARD)
        senders = np.flatnonzero(are_available(agents))
        own = {
            "node": agents["node"],
            "lacks": agents["lacks"],
            "row": self._intentions["row"],
            "serial": self._intentions["serial"],
        }
        controllers = bus.first_controller + view.floor.zone[agents["node"][senders]]
        bus.send(
            STATUS,
            STATUS.compose(senders, controllers, **{name: values[senders] for name, values in own.items()}),
        )

    def _account(self, view: LocalView) -> None:
        bus, statuses = self.setting.bus, self.setting.bus.receive(STATUS)
        roster = self._controllers.roster
        take_roll(statuses, bus.first_controller, view.step, roster)
        free = np.flatnonzero(roster["rest"] != NONE)
        told = {"agent": free, "node": roster["node"][free], "lacks": roster["lacks"][free]}
        bus.send(SPARE, SPARE.compose(bus.first_controller + roster["rest"][free], bus.hub, **told))
        self._staffed_at[statuses["recipient"] - bus.first_controller] = view.step
        fetching = statuses[statuses["row"] != NONE]
        controllers = fetching["recipient"]
        homes = bus.first_controller + view.floor.zone[view.jobs["target"][fetching["row"]]]
        lessors = np.where(self._is_alone[controllers - bus.first_controller], homes, bus.hub)
        bus.send(
            ACKNOWLEDGE,
            ACKNOWLEDGE.compose(controllers, lessors, row=fetching["row"], serial=fetching["serial"]),
        )
        self._lease(view.step, fetching["serial"][homes == controllers])

    def _hand_off(self, view: LocalView) -> None:
        bus, hub = self.setting.bus, self._hub
        if len(hub.tickets) < len(view.jobs):
            tickets = np.zeros(len(view.jobs), TICKET)
            tickets[: len(hub.tickets)] = hub.tickets
            hub = self._hub = hub._replace(tickets=tickets)
        spares = bus.receive(SPARE)
        agents = self._as_told(spares)
        free = agents[~agents["stalled"]]
        hub.spare[:] = 0
        np.add.at(hub.spare, (free["rest"], free["role"]), 1)
        handoffs = HANDOFF.compose(bus.hub, np.full(len(free), bus.first_controller))
        self._edition = int(bus.receive(NEWS)["step"].max(initial=self._edition))
        acknowledgements = bus.receive(ACKNOWLEDGE)
        is_for_hub = acknowledgements["recipient"] == bus.hub
        self._lease(view.step, acknowledgements["serial"][~is_for_hub])
        queue = view.board.queue.copy()
        queue = queue[
            : unleased(view.board, self._edition, acknowledgements[is_for_hub], hub, self.timeout, queue)
        ]
        if len(queue) > len(handoffs) > 0:
            queue = self._scheduler.order_for_serving(replace(view, agents=agents), queue)
        count, wanted = deal(view.floor, view.board, queue, hub, handoffs)
        bus.send(HANDOFF, handoffs[:count])
        controllers = bus.first_controller + np.arange(len(hub.spare))
        bus.send(HEARTBEAT, HEARTBEAT.compose(bus.hub, controllers, wanted=wanted))

    def _as_told(self, spares: Table) -> Table:
        """The agents as the hub knows them: only those that a controller has named are free."""
        roles, named = self.setting.rules.access.role_of, spares["agent"]
        agents = np.zeros(len(roles), AGENT)
        agents["role"], agents["job"], agents["stalled"] = roles, NONE, True
        agents["stalled"][named] = False
        agents["rest"][named] = spares["sender"] - self.setting.bus.first_controller
        agents["node"][named], agents["lacks"][named] = spares["node"], spares["lacks"]
        return read_only(agents)

    def _assign(self, view: LocalView) -> None:
        bus = self.setting.bus
        backlog = HANDOFF.from_words(
            np.concatenate([HANDOFF.as_words(self._backlog), HANDOFF.as_words(bus.receive(HANDOFF))])
        )
        self._backlog = self._staff(view, backlog)[1]
        heartbeats = bus.receive(HEARTBEAT)
        self._hub_heard[heartbeats["recipient"] - bus.first_controller] = view.step
        wanted = np.full(len(self._hub_heard), _ANY_ROLE)
        wanted[heartbeats["recipient"] - bus.first_controller] = heartbeats["wanted"]
        self._is_alone = (view.step - self._hub_heard > _HUB_SILENCE) & (self.ablate != "regions")
        if self._is_alone.any():
            self._act_alone(view)
            wanted[self._is_alone] = 0
        self._stand_down(view, wanted)

    def _stand_down(self, view: LocalView, wanted: Ints) -> None:
        """A controller that knows of no job for a free agent tells it so."""
        bus, roster = self.setting.bus, self._controllers.roster
        is_left = (roster["rest"] != NONE) & (roster["heard"] == view.step)
        idle = np.flatnonzero(is_left & ((wanted[roster["rest"]] >> roster["role"]) & 1 == 0))
        bus.send(ASSIGN, ASSIGN.compose(bus.first_controller + roster["rest"][idle], idle, row=NONE))

    def _act_alone(self, view: LocalView) -> None:
        """A controller sees the jobs of its own region, and knows which are being fetched."""
        board, first = view.board, self.setting.bus.first_controller
        homes = view.floor.zone[board.jobs["target"]]
        rows = board.queue[
            self._is_alone[homes[board.queue]] & (board.listings["closed"][board.queue] == NEVER)
        ]
        rows = rows[~np.isin(board.listings["serial"][rows], list(self._leases))]
        controllers = first + homes[rows]
        own = HANDOFF.compose(
            controllers, controllers, step=view.step, row=rows, serial=board.listings["serial"][rows]
        )
        assigned, left = self._staff(view, own)
        self._lease(view.step, assigned["serial"])
        is_deserted = view.step - self._staffed_at >= self.timeout
        self._ask_neighbours(view, left[is_deserted[left["sender"] - first]])

    def _ask_neighbours(self, view: LocalView, handoffs: Table) -> None:
        """A job goes to the nearest other region, and after each `timeout` to the next."""
        bus, others = self.setting.bus, self._hub.nearest[:, 1:]
        if not others.size:
            return
        tries = (view.step - view.board.listings["opened"][handoffs["row"]]) // self.timeout
        regions = others[handoffs["sender"] - bus.first_controller, tries % others.shape[1]]
        handoffs["recipient"] = bus.first_controller + regions
        bus.send(HANDOFF, handoffs)
        self._lease(view.step, handoffs["serial"])

    def _lease(self, step: int, serials: Ints) -> None:
        self._leases |= dict.fromkeys(serials.tolist(), step)

    def _staff(self, view: LocalView, handoffs: Table) -> tuple[Table, Table]:
        """The assignments that were sent, and the handoffs that are left."""
        bus, assignments = self.setting.bus, ASSIGN.blank(len(handoffs))
        count, left = staff(
            view.floor,
            view.distances,
            view.board,
            handoffs,
            bus.first_controller,
            self._controllers,
            self.assign_by == "cost",
            self.timeout,
            assignments,
        )
        bus.send(ASSIGN, assignments[:count])
        return assignments[:count], handoffs[:left]


@tight_kernel
def _obey(
    floor: Floor, distances: Distances, board: Board, agents: Table, assignments: Table, intentions: Table
) -> None:
    for i in range(len(assignments)):
        number = assignments[i].recipient
        if assignments[i].row != NONE:
            accept(floor, distances, board, agents[number], number, intentions[number], assignments[i])
