"""The `hierarchical_hub` methods: a hub hands jobs to regions, whose controllers assign them.

Regions are the palace's zones. Each step, over the bus: agents tell their controller how they stand;
controllers tell the hub who is free and acknowledge the jobs that are being fetched; the hub hands off;
controllers assign. An acknowledgement is thus a lease: without one for `timeout` steps, a job goes elsewhere.
A controller that has stopped hearing the hub gives its own region's jobs to its own agents.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field
from scipy.sparse.csgraph import shortest_path

from palace_gym.compiled import Flags, Ints, Table, inlined, row_type, tight_kernel
from palace_gym.methods.contract import Intents, LocalMethod, Setting
from palace_gym.methods.local.intentions import accept, new_intentions, review
from palace_gym.network.topics import Topic
from palace_gym.palace.floor import Floor
from palace_gym.palace.zones import zone_graph
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances
from palace_gym.world.access import are_available, hops_to_job
from palace_gym.world.board import Board
from palace_gym.world.local_view import LocalView
from palace_gym.world.rules import NEVER
from palace_gym.world.state import AGENT

STATUS = Topic("status", "node", "lacks", "row", "serial")
SPARE = Topic("spare", "role", "count")
ACKNOWLEDGE = Topic("acknowledge", "serial", "row")
HANDOFF = Topic("handoff", "serial", "row")
HEARTBEAT = Topic("heartbeat")
ASSIGN = Topic("assign", "serial", "row")

_PHASE_TICKS = 2
_FRESH = 3  # steps for which a controller counts on an agent that said it was free
_HUB_SILENCE = 3  # steps without a heartbeat after which a controller acts alone

_TICKET = row_type(serial=np.int64, region=np.int64, heard=np.int64)
_TALLIES = ("handoffs", "cross_region_handoffs", "handoff_timeouts")
_HANDOFFS, _CROSS_REGION, _TIMEOUTS = range(len(_TALLIES))


class _Hub(NamedTuple):
    tickets: Table  # [row]: where a job was handed, and when that was last acknowledged
    spare: Ints  # [region, role]
    nearest: Ints  # [region, i]: all regions, the nearest first
    tally: Ints


class _Controllers(NamedTuple):
    roster: Table  # [agent]: as it last reported; `rest` is the region that it is free in, or NONE
    turns: Ints  # [agent]: the step at which it was last given a job
    first_in: Ints  # [region]: scratch, for the chain of its free agents
    others: Ints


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
        self._hub = _Hub(np.zeros(0, _TICKET), spare, np.ascontiguousarray(nearest), np.zeros(3, np.int64))
        roster = np.zeros(count, AGENT)
        roster["role"], roster["rest"] = setting.rules.access.role_of, NONE
        self._controllers = _Controllers(
            roster, np.full(count, -1), np.full(regions, NONE), np.zeros(count, np.int64)
        )
        self._intentions = new_intentions(count)
        self._backlog = HANDOFF.blank(0)  # handoffs that controllers have yet to assign
        self._hub_heard = np.zeros(regions, np.int64)
        self._fetched: dict[int, int] = {}  # by serial: when a job's own controller last knew it in hand

    def propose(self, view: LocalView) -> Intents:
        review(view, self._intentions)
        for phase in (self._report, self._account, self._hand_off, self._assign):
            phase(view)
            self.setting.bus.wait(_PHASE_TICKS)
        self.setting.bus.wait(self.setting.bus.ticks_left)
        _obey(
            view.floor,
            view.distances,
            view.board,
            view.agents,
            self.setting.bus.receive(ASSIGN),
            self._intentions,
        )
        return Intents(self._intentions["row"])

    def metrics(self) -> dict[str, Any]:
        return dict(zip(_TALLIES, self._hub.tally.tolist(), strict=True))

    def _report(self, view: LocalView) -> None:
        bus, agents = self.setting.bus, view.agents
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
        spare = np.zeros_like(self._hub.spare)
        _take_roll(statuses, bus.first_controller, view.step, self._controllers.roster, spare)
        regions, roles = spare.nonzero()
        bus.send(
            SPARE,
            SPARE.compose(bus.first_controller + regions, bus.hub, role=roles, count=spare[regions, roles]),
        )
        busy = np.flatnonzero(statuses["row"] != NONE)
        self._fetching = statuses[busy]
        bus.send(
            ACKNOWLEDGE,
            ACKNOWLEDGE.compose(
                statuses["recipient"][busy],
                bus.hub,
                row=statuses["row"][busy],
                serial=statuses["serial"][busy],
            ),
        )

    def _hand_off(self, view: LocalView) -> None:
        bus, hub = self.setting.bus, self._hub
        if len(hub.tickets) < len(view.jobs):
            tickets = np.zeros(len(view.jobs), _TICKET)
            tickets[: len(hub.tickets)] = hub.tickets
            hub = self._hub = hub._replace(tickets=tickets)
        spares = bus.receive(SPARE)
        hub.spare[:] = 0
        hub.spare[spares["sender"] - bus.first_controller, spares["role"]] = spares["count"]
        handoffs = HANDOFF.compose(bus.hub, np.full(hub.spare.sum(), bus.first_controller))
        count = _deal(view.floor, view.board, bus.receive(ACKNOWLEDGE), hub, self.timeout, handoffs)
        bus.send(HANDOFF, handoffs[:count])
        bus.send(HEARTBEAT, HEARTBEAT.compose(bus.hub, bus.first_controller + np.arange(len(hub.spare))))

    def _assign(self, view: LocalView) -> None:
        bus = self.setting.bus
        backlog = HANDOFF.from_words(
            np.concatenate([HANDOFF.as_words(self._backlog), HANDOFF.as_words(bus.receive(HANDOFF))])
        )
        self._backlog = self._staff(view, backlog)[1]
        self._hub_heard[bus.receive(HEARTBEAT)["recipient"] - bus.first_controller] = view.step
        is_alone = view.step - self._hub_heard > _HUB_SILENCE
        if is_alone.any() and self.ablate != "regions":
            self._act_alone(view, is_alone)

    def _act_alone(self, view: LocalView, is_alone: Flags) -> None:
        """A controller sees the jobs of its own region, and knows which its agents are fetching."""
        board, first = view.board, self.setting.bus.first_controller
        homes = view.floor.zone[board.jobs["target"]]
        is_at_home = homes[self._fetching["row"]] == self._fetching["recipient"] - first
        self._fetched = {serial: at for serial, at in self._fetched.items() if view.step - at < self.timeout}
        self._fetched |= dict.fromkeys(self._fetching["serial"][is_at_home].tolist(), view.step)
        rows = board.queue[is_alone[homes[board.queue]] & (board.listings["closed"][board.queue] == NEVER)]
        rows = rows[~np.isin(board.listings["serial"][rows], list(self._fetched))]
        controllers = first + homes[rows]
        own = HANDOFF.compose(
            controllers, controllers, step=view.step, row=rows, serial=board.listings["serial"][rows]
        )
        self._fetched |= dict.fromkeys(self._staff(view, own)[0]["serial"].tolist(), view.step)

    def _staff(self, view: LocalView, handoffs: Table) -> tuple[Table, Table]:
        """The assignments that were sent, and the handoffs that are left."""
        bus, assignments = self.setting.bus, ASSIGN.blank(len(handoffs))
        count, left = _staff(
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
def _take_roll(statuses: Table, first_controller: int, step: int, roster: Table, spare: Ints) -> None:
    for i in range(len(statuses)):
        status = statuses[i]
        entry = roster[status.sender]
        if status.step >= entry.heard:
            entry.node, entry.lacks, entry.heard = status.node, status.lacks, status.step
            entry.rest = status.recipient - first_controller if status.row == NONE else NONE
    for number in range(len(roster)):
        entry = roster[number]
        if step - entry.heard >= _FRESH:
            entry.rest = NONE
        if entry.rest != NONE:
            spare[entry.rest, entry.role] += 1


@tight_kernel
def _deal(
    floor: Floor, board: Board, acknowledgements: Table, hub: _Hub, timeout: int, handoffs: Table
) -> int:
    """Hand each job to the nearest region with an agent to spare. The hub knows the board first-hand."""
    for i in range(len(acknowledgements)):
        ticket = hub.tickets[acknowledgements[i].row]
        if ticket.serial == acknowledgements[i].serial:
            ticket.heard = board.step
    count, roles = 0, _roles_to_spare(hub.spare)
    for row in board.queue:
        job, listing, ticket = board.jobs[row], board.listings[row], hub.tickets[row]
        was_handed = ticket.serial == listing.serial
        if (
            job.roles & roles == 0
            or listing.closed != NEVER
            or (was_handed and board.step - ticket.heard < timeout)
        ):
            continue
        home = floor.zone[job.target]
        region, role = _region_for(hub, home, job.roles, ticket.region if was_handed else NONE)
        if role == NONE:
            continue
        hub.spare[region, role] -= 1
        roles = _roles_to_spare(hub.spare)
        ticket.serial, ticket.region, ticket.heard = listing.serial, region, board.step
        handoffs[count].recipient += region
        handoffs[count].row, handoffs[count].serial = row, listing.serial
        count += 1
        hub.tally[_HANDOFFS] += 1
        hub.tally[_CROSS_REGION] += int(region != home)
        hub.tally[_TIMEOUTS] += int(was_handed)
    return count


@inlined
def _roles_to_spare(spare: Ints) -> int:
    roles = 0
    for role in range(spare.shape[1]):
        for region in range(len(spare)):
            if spare[region, role] > 0:
                roles |= 1 << role
                break
    return roles


@inlined
def _region_for(hub: _Hub, home: int, roles: int, failed: int) -> tuple[int, int]:
    """A region and a role. The region that has just failed comes last. With none, the role is NONE."""
    fallback = NONE
    for region in hub.nearest[home]:
        for role in range(hub.spare.shape[1]):
            if hub.spare[region, role] > 0 and (roles >> role) & 1:
                if region != failed:
                    return region, role
                fallback = role
    return failed, fallback


@tight_kernel
def _staff(
    floor: Floor,
    distances: Distances,
    board: Board,
    backlog: Table,
    first_controller: int,
    controllers: _Controllers,
    by_cost: bool,
    timeout: int,
    assignments: Table,
) -> tuple[int, int]:
    """Assign what can be, and move the rest to the front of the backlog. Returns the count of each."""
    roster, count, left = controllers.roster, 0, 0
    controllers.first_in[:] = NONE
    for number in range(len(roster)):
        if roster[number].rest != NONE:
            controllers.others[number] = controllers.first_in[roster[number].rest]
            controllers.first_in[roster[number].rest] = number
    for i in range(len(backlog)):
        handoff = backlog[i]
        if board.step - handoff.step >= timeout or board.listings[handoff.row].serial != handoff.serial:
            continue
        chosen, least = NONE, NEVER
        number = controllers.first_in[handoff.recipient - first_controller]
        while number != NONE:
            hops = hops_to_job(distances, floor, roster[number], number, board.jobs[handoff.row])
            merit = hops if by_cost else controllers.turns[number]
            if roster[number].rest != NONE and hops != UNREACHABLE and merit <= least:
                chosen, least = number, merit
            number = controllers.others[number]
        if chosen == NONE:
            backlog[left] = handoff
            left += 1
            continue
        roster[chosen].rest, controllers.turns[chosen] = NONE, board.step
        assignment = assignments[count]
        assignment.sender = handoff.recipient
        assignment.recipient = chosen
        assignment.row = handoff.row
        assignment.serial = handoff.serial
        count += 1
    return count, left


@tight_kernel
def _obey(
    floor: Floor, distances: Distances, board: Board, agents: Table, assignments: Table, intentions: Table
) -> None:
    for i in range(len(assignments)):
        number = assignments[i].recipient
        accept(floor, distances, board, agents[number], number, intentions[number], assignments[i])
