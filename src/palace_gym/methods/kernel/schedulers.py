"""Schedulers: which job matters most. The allocator serves it first, and its agent has right of way."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from palace_gym.compiled import Floats, Ints, Table, inlined, steady, tight_kernel
from palace_gym.methods.contract import Part, Setting
from palace_gym.record.codes import NONE
from palace_gym.world.view import View

_CLASS = 2.0**31  # more than any deadline


class Scheduler(Part):
    def urgency(self, view: View) -> ArrayLike:
        """A number for each row of `view.jobs`; the greater goes first."""
        raise NotImplementedError(f"{type(self).__name__} has no `urgency(self, view)`")

    def candidates(self, view: View) -> Ints:
        """The slots of the open jobs that the allocator is to be given."""
        return view.open_jobs


@dataclass
class EarliestDeadlineFirst(Scheduler):
    """Priority class, then earliest deadline. Every `ageing` steps a job rises a class, so none starves."""

    ageing: Annotated[int, Field(ge=1, le=10**9)] = 200

    def reset(self, setting: Setting) -> None:
        self._urgency = np.zeros(0)

    def candidates(self, view: View) -> Ints:
        return view.shortlist

    def urgency(self, view: View) -> Floats:
        """Only the candidates and the jobs that agents hold are rated, so a backlog costs nothing."""
        if len(self._urgency) != len(view.jobs):
            self._urgency = np.zeros(len(view.jobs))
        _rate_live_jobs(view.jobs, view.shortlist, view.agents, view.step, self.ageing, self._urgency)
        return self._urgency

    def rate(self, jobs: Table, step: int) -> Floats:
        urgency = np.empty(len(jobs))
        rate_jobs(jobs, np.arange(len(jobs)), step, self.ageing, urgency)
        return urgency


@tight_kernel
def rate_jobs(jobs: Table, slots: Ints, step: int, ageing: int, urgency: Floats) -> None:
    for slot in slots:
        urgency[slot] = _urgency_of(jobs[slot], step, ageing)


@steady
@tight_kernel
def _rate_live_jobs(
    jobs: Table, shortlist: Ints, agents: Table, step: int, ageing: int, urgency: Floats
) -> None:
    for slot in shortlist:
        urgency[slot] = _urgency_of(jobs[slot], step, ageing)
    for agent in agents:
        if agent.job != NONE:
            urgency[agent.job] = _urgency_of(jobs[agent.job], step, ageing)


@inlined
def _urgency_of(job: Table, step: int, ageing: int) -> float:
    waited = step - job["released"]
    promotions = waited // ageing if waited >= ageing else 0
    return float((job["priority"] + promotions) * _CLASS - job["deadline"])
