"""Schedulers: which job matters most. The allocator serves it first, and its agent has right of way."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from palace_gym.compiled import Floats, Table, tight_kernel
from palace_gym.methods.contract import Part
from palace_gym.world.view import View

_CLASS = 2.0**31  # more than any deadline


class Scheduler(Part):
    def urgency(self, view: View) -> ArrayLike:
        """A number for each row of `view.jobs`; the greater goes first."""
        raise NotImplementedError(f"{type(self).__name__} has no `urgency(self, view)`")


@dataclass
class EarliestDeadlineFirst(Scheduler):
    """Priority class, then earliest deadline. Every `ageing` steps a job rises a class, so none starves."""

    ageing: Annotated[int, Field(ge=1, le=10**9)] = 200

    def urgency(self, view: View) -> Floats:
        return self.rate(view.jobs, view.step)

    def rate(self, jobs: Table, step: int) -> Floats:
        urgency = np.empty(len(jobs))
        rate_jobs(jobs, step, self.ageing, urgency)
        return urgency


@tight_kernel
def rate_jobs(jobs: Table, step: int, ageing: int, urgency: Floats) -> None:
    for slot in range(len(jobs)):
        job = jobs[slot]
        waited = step - job.released
        urgency[slot] = (job.priority + (waited // ageing if waited >= ageing else 0)) * _CLASS - job.deadline
