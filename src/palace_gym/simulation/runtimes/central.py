"""Between a central method and its agents: reports go up over the bus, and plans come down."""

from dataclasses import replace
from typing import Any

import numpy as np

from palace_gym.compiled import Flags, Ints, Table, inlined, read_only, tight_kernel
from palace_gym.execution.plans import Plans, begin, follow, new_plans
from palace_gym.methods.checks import InvalidProposalError, checked_claims, checked_plans
from palace_gym.methods.contract import Proposal, Setting
from palace_gym.network.bus import BOARD, Bus
from palace_gym.network.topics import Topic
from palace_gym.palace.floor import IN_MOVES, NO_EDGE, Floor, edge_between
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT
from palace_gym.scenario.spec.scenario import ScenarioSpec
from palace_gym.search.distances import Distances, hops_between
from palace_gym.simulation.runtimes.autopilot import Autopilot
from palace_gym.simulation.runtimes.contract import Orders
from palace_gym.simulation.runtimes.job_board import ANNOUNCEMENT
from palace_gym.world.rules import NEVER
from palace_gym.world.state import State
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
    "busy_until",
    "heading",
    "charge",
    "spent",
    "charging",
)
REPORT = Topic("report", *_REPORTED)
COMMAND = Topic("command", "slot", "id", "start", "heard", "length", ("plan", PLAN_STEPS))


class DirectRuntime:
    """A perfect link. The planner sees the truth, and its plans reach the agents as they are."""

    def __init__(self, bus: Bus) -> None:
        self.bus = bus

    def observe(self, truth: View, state: State) -> View:
        return truth

    def check(self, view: View, answer: object) -> tuple[Ints, Ints]:
        if not isinstance(answer, Proposal):
            raise InvalidProposalError(
                f"`propose` returned {type(answer).__name__}, not a Proposal(plans, claims)"
            )
        plans = checked_plans(answer.plans, len(view.agents), len(view.floor.capacity))
        claims = view.agents["job"] if answer.claims is None else answer.claims
        return plans, checked_claims(claims, len(view.agents), len(view.jobs))

    def deliver(
        self, truth: View, state: State, view: View, answer: tuple[Ints, Ints], causes: Ints | None
    ) -> Orders:
        self.bus.count(ANNOUNCEMENT, 1, BOARD)
        self.bus.count(REPORT, len(truth.agents))
        self.bus.count(COMMAND, len(truth.agents))
        return Orders(*answer, causes)

    def metrics(self) -> dict[str, Any]:
        return {"view_age_mean": 0.0, "waits_for_plans": 0}


class CentralRuntime(DirectRuntime):
    """While nothing is lost or late, the planner sees and does exactly what it would without it."""

    def __init__(self, setting: Setting, spec: ScenarioSpec, truth: View, key: int) -> None:
        bus, count = setting.bus, len(truth.agents)
        drives = spec.network.fallback == "drive"
        self._autopilot = Autopilot(setting, spec, truth.places, key) if drives else None
        self._edition = -1  # of the board: the last that reached the hub
        self.bus, self._everyone = bus, np.arange(count)
        self._known = truth.agents.copy()  # at the hub
        self._issued = COMMAND.compose(bus.hub, self._everyone, slot=NONE, step=-1, heard=-1)
        self._received = self._issued.copy()  # on the agents: the last command, and its plan
        self._plans = new_plans(count, PLAN_STEPS, len(truth.floor.capacity))
        self._age_sum = self._views = self._waits_for_plans = 0

    def observe(self, truth: View, state: State) -> View:
        bus = self.bus
        bus.send(
            REPORT,
            REPORT.compose(self._everyone, bus.hub, **{name: truth.agents[name] for name in _REPORTED}),
        )
        bus.send(ANNOUNCEMENT, ANNOUNCEMENT.compose(bus.board, bus.hub), BOARD)
        bus.wait(_REPORT_TICKS)
        self._edition = int(bus.receive(ANNOUNCEMENT)["step"].max(initial=self._edition))
        reports, suspect = bus.receive(REPORT), np.zeros(len(self._known), np.bool_)
        _file_reports(truth.floor, truth.distances, reports, self._known, suspect)
        bus.flag(codes.REPORT_ANOMALY_DETECTED, np.flatnonzero(suspect))
        _file_wrecks(truth, state, self._known)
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
        return _as_announced(replace(truth, agents=read_only(agents)), self._edition)

    def deliver(
        self, truth: View, state: State, view: View, answer: tuple[Ints, Ints], causes: Ints | None
    ) -> Orders:
        """At the end of the step, agents follow the last plan that reached them, while it holds."""
        self._command(view, *answer)
        self.bus.wait(self.bus.ticks_left)
        _take_commands(self.bus.receive(COMMAND), self._received, self._plans)
        can_move = np.maximum(state.bodies["down_until"], truth.agents["busy_until"]) <= truth.step
        decisions, waits = np.empty(len(can_move), np.int32), np.empty(len(can_move), np.int8)
        follow(self._plans, truth.places.copy(), can_move, decisions, waits)
        claims = _live_claims(self._received, truth.jobs)
        is_unplanned = waits == codes.UNPLANNED
        if self._autopilot:
            has_heard = self._received["step"] == truth.step
            last_resort = self._autopilot.last_resort
            last_resort.review(truth.step, truth.agents, has_heard, claims != NONE, self._received["heard"])
            # To wait, or to press on against a hold, is right only in a plan that rests on this step's news.
            is_stuck = (decisions == WAIT) | (decisions == truth.places) | (truth.agents["held_for"] > 0)
            is_unplanned |= last_resort.looks_for_work | (is_stuck & (self._received["heard"] < truth.step))
            is_unplanned &= ~truth.agents["stalled"]
            if is_unplanned.any():
                decisions, claims = self._autopilot.drive(truth, decisions, claims, is_unplanned)
        has_work = (truth.agents["job"] != NONE) | (self._issued["slot"] != NONE)
        waits_for_plan = (
            is_unplanned & has_work & can_move & ((decisions == WAIT) | (decisions == truth.places))
        )
        self._waits_for_plans += int(waits_for_plan.sum())
        causes = np.where(is_unplanned, codes.CLEAR, codes.CLEAR if causes is None else causes)
        return Orders(decisions[:, None], claims, np.where(waits_for_plan, codes.UNPLANNED, causes))

    def metrics(self) -> dict[str, Any]:
        age = self._age_sum / self._views if self._views else None
        return {"view_age_mean": age, "waits_for_plans": self._waits_for_plans}

    def _command(self, view: View, plans: Ints, claims: Ints) -> None:
        ids, length = view.jobs["id"][claims], min(plans.shape[1], PLAN_STEPS)
        self._issued = COMMAND.compose(
            self.bus.hub,
            self._everyone,
            slot=claims,
            id=ids,
            start=view.places,
            heard=view.agents["heard"],
            length=length,
        )
        self._issued["plan"][:, :length] = plans[:, :length]
        self.bus.send(COMMAND, self._issued)


def _file_wrecks(truth: View, state: State, known: Table) -> None:
    """All know where a wreck lies, though its last report came from before its last move."""
    wrecks = np.flatnonzero(state.bodies["down_until"] == NEVER)
    if len(wrecks):
        heard = known["heard"][wrecks]
        known[wrecks] = truth.agents[wrecks]
        known["heard"][wrecks] = heard
        known["stalled"][wrecks] = True


def _as_announced(view: View, edition: int) -> View:
    """A planner knows of no job that was released after the last edition that reached it."""
    if edition == view.step:
        return view
    jobs = view.jobs.copy()
    jobs["open"] &= jobs["released"] <= edition
    return replace(
        view, jobs=read_only(jobs), shortlist=read_only(view.shortlist[jobs["open"][view.shortlist]])
    )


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
        agent.busy_until, agent.heading = report.busy_until, report.heading
        agent.charge, agent.spent, agent.charging = report.charge, report.spent, report.charging != 0


@inlined
def _could_reach(floor: Floor, distances: Distances, start: int, end: int, steps: int) -> bool:
    if start == end or (steps > 0 and edge_between(floor, start, end) != NO_EDGE):
        return True
    return steps > 1 and hops_between(distances, floor, start, end, IN_MOVES) <= steps


@tight_kernel
def _take_commands(commands: Table, received: Table, plans: Plans) -> None:
    """Each agent's plans are from different steps, so they have no order of entry."""
    for i in range(len(commands)):
        command, number = commands[i], commands[i].recipient
        if command.step >= received[number].step:
            received[number] = command
            for visit in range(command.length):
                plans.visits[number, visit].decision = command.plan[visit]
            begin(plans, number, command.start, command.length)
