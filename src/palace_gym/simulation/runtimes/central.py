"""Between a central method and its agents: reports go up over the bus, and plans come down."""

from dataclasses import replace

import numpy as np

from palace_gym.compiled import Flags, Ints, Table, inlined, read_only, tight_kernel
from palace_gym.network.bus import Bus
from palace_gym.network.topics import Topic
from palace_gym.palace.floor import NO_EDGE, Floor, edge_between
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.search.distances import Distances, hops_between
from palace_gym.world.view import View

SILENCE = 5  # steps without a report after which the planner takes an agent for stalled
PLAN_STEPS = 16  # the most that a command holds
_REPORT_TICKS = 3  # how long the planner waits for reports

_REPORTED = (
    "node",
    "lacks",
    "job",
    "carrying",
    "stalled",
    "held",
    "priority",
    "held_for",
    "target",
    "action",
    "since",
)
REPORT = Topic("report", *_REPORTED)
COMMAND = Topic("command", "slot", "id", "start", "length", ("plan", PLAN_STEPS))


class CentralRuntime:
    """While nothing is lost or late, the planner sees and does exactly what it would without it."""

    def __init__(self, bus: Bus, truth: View) -> None:
        count = len(truth.agents)
        self.bus, self._everyone = bus, np.arange(count)
        self._known = truth.agents.copy()  # at the hub
        self._issued = COMMAND.compose(bus.hub, self._everyone, slot=NONE, step=-1)
        self._orders = self._issued.copy()  # on the agents: the last command, and how far along it each is
        self._cursors = np.zeros(count, np.int64)
        self._age_sum = self._views = 0
        self.unplanned = self._everyone[:0]  # those with work whom the last step left without a plan
        self.waits_for_plans = 0

    def gather(self, truth: View) -> View:
        """The planner's view."""
        bus = self.bus
        bus.send(
            REPORT,
            REPORT.compose(self._everyone, bus.hub, **{name: truth.agents[name] for name in _REPORTED}),
        )
        bus.wait(_REPORT_TICKS)
        reports, suspect = bus.receive(REPORT), np.zeros(len(self._known), np.bool_)
        _file_reports(truth.floor, truth.distances, reports, self._known, suspect)
        bus.flag(codes.REPORT_ANOMALY_DETECTED, np.flatnonzero(suspect))
        agents = self._known.copy()
        agents["stalled"] |= truth.step - agents["heard"] > SILENCE
        # The planner knows best what it has asked for: the command may not have arrived yet.
        claims = _live_claims(self._issued, truth.jobs)
        is_barred = (truth.jobs["roles"][claims] >> agents["role"]) & 1 == 0  # a runner, once it has queued
        claims[is_barred] = NONE
        agents["job"] = np.where(agents["carrying"], agents["job"], claims)
        self._age_sum, self._views = (
            self._age_sum + int((truth.step - agents["heard"]).sum()),
            self._views + len(agents),
        )
        return replace(truth, agents=read_only(agents))

    def command(self, view: View, plans: Ints, claims: Ints) -> None:
        ids, length = view.jobs["id"][claims], min(plans.shape[1], PLAN_STEPS)
        self._issued = COMMAND.compose(
            self.bus.hub, self._everyone, slot=claims, id=ids, start=view.places, length=length
        )
        self._issued["plan"][:, :length] = plans[:, :length]
        self.bus.send(COMMAND, self._issued)

    def obey(self, truth: View, is_down: Flags) -> tuple[Ints, Ints]:
        """What the agents do at the end of the step: follow the last plan that reached them, then wait."""
        self.bus.wait(self.bus.ticks_left)
        decisions, has_plan = np.empty(len(self._orders), np.int32), np.zeros(len(self._orders), np.bool_)
        _follow(self.bus.receive(COMMAND), self._orders, self._cursors, truth.agents, decisions, has_plan)
        has_work = (truth.agents["job"] != NONE) | (self._issued["slot"] != NONE)
        self.unplanned = np.flatnonzero(has_work & ~has_plan & ~is_down)
        self.waits_for_plans += len(self.unplanned)
        return decisions, _live_claims(self._orders, truth.jobs)

    @property
    def mean_view_age(self) -> float | None:
        return self._age_sum / self._views if self._views else None


def _live_claims(commands: Table, jobs: Table) -> Ints:
    """A claim lapses once its job is off offer."""
    slots = commands["slot"]
    is_live = (slots != NONE) & (jobs["id"][slots] == commands["id"]) & jobs["open"][slots]
    return np.where(is_live, slots, NONE).astype(np.int32)


@tight_kernel
def _file_reports(floor: Floor, distances: Distances, reports: Table, known: Table, suspect: Flags) -> None:
    for i in range(len(reports)):
        report = reports[i]
        agent = known[report.sender]
        if report.step < agent.heard:
            continue
        suspect[report.sender] |= not _could_reach(
            floor, distances, agent.node, report.node, report.step - agent.heard
        )
        agent.node, agent.lacks, agent.job, agent.carrying = (
            report.node,
            report.lacks,
            report.job,
            report.carrying != 0,
        )
        agent.stalled, agent.held, agent.held_for = report.stalled != 0, report.held, report.held_for
        agent.priority, agent.target, agent.action = report.priority, report.target, report.action
        agent.since, agent.heard = report.since, report.step


@inlined
def _could_reach(floor: Floor, distances: Distances, start: int, end: int, steps: int) -> bool:
    if start == end or (steps > 0 and edge_between(floor, start, end) != NO_EDGE):
        return True
    return steps > 1 and hops_between(distances, floor, start, end, 0) <= steps


@tight_kernel
def _follow(
    commands: Table, orders: Table, cursors: Ints, agents: Table, decisions: Ints, has_plan: Flags
) -> None:
    """An agent finds its place in its plan, so one that is late or was held goes on from where it is."""
    for i in range(len(commands)):
        number = commands[i].recipient
        if commands[i].step >= orders[number].step:
            orders[number], cursors[number] = commands[i], 0
    for number in range(len(orders)):
        order, decisions[number] = orders[number], WAIT
        place = order.start
        for i in range(order.length):
            is_move = order.plan[i] >= 0 and order.plan[i] != place
            if i >= cursors[number] and place == agents[number].node:
                decisions[number], cursors[number] = order.plan[i], i if is_move else i + 1
                has_plan[number] = True
                break
            if is_move:
                place = order.plan[i]
