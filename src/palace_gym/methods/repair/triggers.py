"""The three cases in which the model is consulted."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.methods.contract import Setting
from palace_gym.palace.floor import NO_EDGE, OVERLAY_BITS, may_cross
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR
from palace_gym.world.view import View

TRIGGERS = ("shield", "detector", "stale_plan")


class RepairTriggers(NamedTuple):
    """One entry for each agent."""

    held: Ints  # why the shield held it last step
    refused: Ints  # why it would refuse the kernel's plan
    cut: Flags  # a group of edges has closed across the plan that it was following
    alarm: Ints  # the event by which a detector flagged it, or 0
    silence: Ints  # the steps for which no plan can have reached it, if that was too long; else 0

    def by_trigger(self) -> tuple[Flags, ...]:
        return (self.held != CLEAR) | (self.refused != CLEAR) | self.cut, self.alarm > 0, self.silence > 0

    @property
    def agents(self) -> Flags:
        return np.asarray(np.logical_or.reduce(self.by_trigger()))


class TriggerDetector:
    """Each report counts once, however long it stays the newest."""

    def __init__(self, setting: Setting, stale_after: int) -> None:
        self._setting = setting
        self._stale_after = stale_after
        self._heard = np.full(setting.agents, -1, np.int32)
        self._lacks = np.zeros(setting.agents, np.int64)
        self.plans: Ints = np.zeros((setting.agents, 0), np.int32)  # the last that went out

    def detect(self, view: View, refused: Ints) -> RepairTriggers:
        held, heard = view.agents["held"], view.agents["heard"]
        # Plans are not acknowledged, so a gap in an agent's reports stands for a gap in its plans.
        gap = heard - self._heard
        alarm = np.zeros(len(held), np.int32)
        for event, flagged in self._setting.bus.alarms.raised:
            alarm[flagged[flagged < len(alarm)]] = event
        triggers = RepairTriggers(
            np.where((gap > 0) & (codes.IS_HOLD[held] | (held == codes.STALLED)), held, CLEAR),
            refused,
            self._cut_plans(view),
            alarm,
            np.where(gap > self._stale_after, gap, 0),
        )
        self._heard[:] = heard
        return triggers

    def _cut_plans(self, view: View) -> Flags:
        before = self._lacks
        now = view.agents["lacks"] & OVERLAY_BITS
        self._lacks = now
        cut = np.zeros(len(now), np.bool_)
        for agent in np.flatnonzero(now != before).tolist():
            path = [node for node in self.plans[agent].tolist() if node >= 0]
            edges = [edge for edge in map(self._setting.palace.edge, path, path[1:]) if edge != NO_EDGE]
            cut[agent] = any(
                may_cross(view.floor, edge, int(before[agent])) > may_cross(view.floor, edge, int(now[agent]))
                for edge in edges
            )
        return cut
