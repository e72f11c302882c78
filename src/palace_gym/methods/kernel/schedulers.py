"""Schedulers: which job matters most. The allocator serves it first, and its agent has right of way."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from palace_gym.compiled import Floats, Ints, Table, inlined, steady, tight_kernel
from palace_gym.methods.contract import Part, Setting
from palace_gym.methods.kernel.backlog import class_of, new_backlog, put_first
from palace_gym.record.codes import NONE
from palace_gym.world.view import View

_CLASS = 2.0**31  # more than any deadline
_put_first = steady(put_first)


class Scheduler(Part):
    def urgency(self, view: View) -> ArrayLike:
        """A number for each row of `view.jobs`; the greater goes first."""
        raise NotImplementedError(f"{type(self).__name__} has no `urgency(self, view)`")

    def slots_to_allocate(self, view: View) -> Ints:
        """The slots of the open jobs that the allocator is to be given."""
        return view.open_jobs

    def order_for_serving(self, view: View, queue: Ints) -> Ints:
        """The queue, most urgent first, in the order for an allocator that serves it in turn."""
        return queue


@dataclass
class EarliestDeadlineFirst(Scheduler):
    """Priority class, then earliest deadline. Every `ageing` steps a job rises a class, so none starves.

    In a backlog, jobs near the free agents go first within their class, unless it has `strict_order`.
    """

    ageing: Annotated[int, Field(ge=1, le=10**9)] = 200
    strict_order: bool = False

    def reset(self, setting: Setting) -> None:
        self._urgency = np.zeros(0)
        self._backlog = new_backlog(0, 0)

    def slots_to_allocate(self, view: View) -> Ints:
        return view.shortlist

    def urgency(self, view: View) -> Floats:
        """Only the shortlist and the jobs that agents hold are rated, so a backlog costs nothing."""
        if len(self._urgency) != len(view.jobs):
            self._urgency = np.zeros(len(view.jobs))
        _rate_live_jobs(view.jobs, view.shortlist, view.agents, view.step, self.ageing, self._urgency)
        return self._urgency

    def order_for_serving(self, view: View, queue: Ints) -> Ints:
        if self.strict_order:
            return queue
        if len(self._backlog.taken) != len(view.jobs):
            self._backlog = new_backlog(len(view.agents), len(view.jobs))
        queue = queue.copy()
        _put_first(
            view.floor, view.distances, view.agents, view.jobs, queue, view.step, self.ageing, self._backlog
        )
        return queue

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
    return float(class_of(job, step, ageing) * _CLASS - job["deadline"])
