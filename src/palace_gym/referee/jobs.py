"""Every job's story, held against where the agents stood and what they did.

What is decided in step t has happened at time t + 1, which is the step that a job's event carries.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.record import codes
from palace_gym.record.codes import CARRIED, NONE, QUEUED, RUNNING, STATUSES, WAITING
from palace_gym.referee.ruling import DUPLICATE, JOBS, RBAC, Ruling
from palace_gym.referee.stretches import Stretch, carried_down
from palace_gym.referee.world import RecordedWorld

_NEEDED_TO_TAKE = {
    codes.VISIT: (),
    codes.DELIVER: ("carry",),
    codes.RUN: ("carry", "queue"),
    codes.INQUIRY: ("read",),
}
_EVENT_OF_ACTION = {
    codes.QUEUE_RUN: codes.JOB_QUEUED,
    codes.START_RUN: codes.JOB_STARTED,
    codes.READ: codes.DRAWER_READ,
}
_UNCHANGED = -2


@dataclass(slots=True)
class Job:
    """A row of the record's jobs, and how far the job has got."""

    id: int
    stream: int
    number: int
    kind: int
    priority: int
    role: int
    owner: int
    released: int
    deadline: int
    at: int
    to: int
    duration: int
    status: int = WAITING
    queued: int = NONE
    read: int = NONE  # when a drawer was last read for it
    ends: int = NONE  # of a run that has started

    def __str__(self) -> str:
        return f"job {self.id} ({codes.KINDS[self.kind]})"

    @property
    def goal(self) -> int:
        """Where arriving is enough to complete it, or NONE."""
        return self.at if self.kind == codes.VISIT else self.to if self.kind == codes.DELIVER else NONE


class JobCheck:
    """Keeps the unfinished jobs, and a tally of the finished."""

    def __init__(self, world: RecordedWorld, ruling: Ruling) -> None:
        self.world, self.ruling = world, ruling
        self.released = 0
        self.unfinished: dict[int, Job] = {}
        self.finished = Counter[tuple[int, int, int, bool]]()  # kind, priority, service time, on time
        self._carried: dict[int, Job] = {}  # by agent
        self._queues: dict[int, list[Job]] = defaultdict(list)  # by node, in order of arrival
        self._running: dict[int, Job] = {}
        self._devices = {node: device for device, node in enumerate(world.palace.devices)}
        self._goals: Ints = np.full(len(world.role_of), NONE)

    def check(self, stretch: Stretch) -> None:
        self._stretch = stretch
        self._new_goals = np.full(stretch.places.shape, _UNCHANGED)
        self._new_jobs = {row[0]: Job(*row) for row in stretch.jobs.tolist()}
        stages = {
            codes.JOB_TAKEN: self._take,
            codes.JOB_QUEUED: self._queue,
            codes.JOB_STARTED: self._start,
            codes.DRAWER_READ: self._read,
            codes.JOB_DONE: self._complete,
            codes.JOB_RETURNED: self._return,
        }
        for time, kind, agent, id, _, _ in stretch.events.tolist():
            if kind == codes.JOB_RELEASED:
                self._release(time, id)
            elif kind in stages and id in self.unfinished and agent != NONE:
                stages[kind](time, agent, self.unfinished[id])
            elif kind in stages:
                is_over = 0 <= id < self.released and id not in self.unfinished
                text = (
                    f"{codes.EVENTS[kind]} names job {id}, which is {'done' if is_over else 'not to be had'}"
                )
                self.ruling.add(DUPLICATE if is_over else JOBS, time, [], text)
        for job in self._new_jobs.values():
            self.ruling.add(JOBS, job.released, [], f"{job} is listed, but no event releases it")
        self._check_actions(stretch)
        self._check_arrivals(stretch)

    def close(self, time: int) -> None:
        for job in self._running.values():
            if job.ends <= time:
                self.ruling.add(JOBS, job.ends, [], f"{job} has run for its duration, but is not done")
        for agent, job in self._carried.items():
            if self.world.outages.is_on(codes.AGENT_CRASHED, agent, time):
                self.ruling.add(JOBS, time, [agent], f"has crashed, but {job} is not back in the pool")

    def _release(self, time: int, id: int) -> None:
        job = self._new_jobs.pop(id, None)
        if job is None or id != self.released or job.released != time:
            self.ruling.add(JOBS, time, [], f"the release of job {id} does not fit the table of jobs")
        if job is not None:
            self.unfinished[id] = job
            self.released += 1

    def _take(self, time: int, agent: int, job: Job) -> None:
        world = self.world
        if job.status != WAITING:
            self.ruling.add(DUPLICATE, time, [agent], f"takes {job}, which is {STATUSES[job.status]}")
            return
        is_meant = job.role in (NONE, world.role_of[agent]) and job.owner in (NONE, agent)
        if not is_meant or not all(world.may(agent, action) for action in _NEEDED_TO_TAKE[job.kind]):
            self.ruling.add(RBAC, time, [agent], f"takes {job}, which is not for it or its role")
        if agent in self._carried:
            self.ruling.add(JOBS, time, [agent], f"takes {job} while it carries {self._carried[agent]}")
        # An agent's own visit may be handed to it anywhere. Other jobs are taken on arriving or on leaving.
        if not (job.kind == codes.VISIT and job.owner == agent):
            self._check_place(time, agent, job, "takes", job.at, (time - 1, time))
        job.status = CARRIED
        self._carried[agent] = job
        self._new_goals[time - self._stretch.first, agent] = job.goal

    def _queue(self, time: int, agent: int, job: Job) -> None:
        if job.status in (QUEUED, RUNNING):
            self.ruling.add(DUPLICATE, time, [agent], f"queues {job}, which is {STATUSES[job.status]}")
            return
        if job.kind != codes.RUN or job.to not in self._devices:
            self.ruling.add(JOBS, time, [agent], f"queues {job}, which is for no device")
        self._check_place(time, agent, job, "queues", job.to, (time - 1,))
        self._put_down(time, agent, job)
        job.status, job.queued = QUEUED, time
        self._queues[job.to].append(job)

    def _start(self, time: int, agent: int, job: Job) -> None:
        if job.status != QUEUED:
            rule = DUPLICATE if job.status == RUNNING else JOBS
            self.ruling.add(rule, time, [agent], f"starts {job}, which is {STATUSES[job.status]}")
            return
        self._check_place(time, agent, job, "starts", job.to, (time - 1,))
        queue = self._queues[job.to]
        head = max(queue, key=lambda other: (other.queued < time, other.priority))
        if head is not job or job.queued == time:
            self.ruling.add(JOBS, time, [agent], f"starts {job} out of its turn")
        if job.to in self._running:
            self.ruling.add(JOBS, time, [agent], f"starts {job} while {self._running[job.to]} runs")
        if self.world.outages.is_on(codes.DEVICE_DOWN, self._devices.get(job.to, NONE), time - 1):
            self.ruling.add(JOBS, time, [agent], f"starts {job} on a device that is down")
        queue.remove(job)
        job.status, job.ends = RUNNING, time + job.duration
        self._running[job.to] = job

    def _read(self, time: int, agent: int, job: Job) -> None:
        if job.kind != codes.INQUIRY or self._carried.get(agent) is not job:
            self.ruling.add(JOBS, time, [agent], f"reads for {job}, which is no inquiry that it carries")
        here = int(self._stretch.places[time - self._stretch.first, agent])
        self._check_place(time, agent, job, "reads for", here, (time - 1,))
        job.read = time

    def _complete(self, time: int, agent: int, job: Job) -> None:
        if job.kind == codes.RUN:
            if job.ends != time:
                self.ruling.add(
                    JOBS, time, [], f"{job} is done without having run for its {job.duration} steps"
                )
            if self._running.get(job.to) is job:
                del self._running[job.to]
        elif job.kind == codes.INQUIRY:
            if job.read != time:
                self.ruling.add(JOBS, time, [agent], f"completes {job} without reading a drawer")
            self._put_down(time, agent, job)
        else:
            self._check_place(time, agent, job, "completes", job.goal, (time - 1, time))
            self._put_down(time, agent, job)
        del self.unfinished[job.id]
        self.finished[job.kind, job.priority, time - job.released, time <= job.deadline] += 1

    def _return(self, time: int, agent: int, job: Job) -> None:
        if not self.world.outages.is_on(codes.AGENT_CRASHED, agent, time):
            self.ruling.add(JOBS, time, [agent], f"gives back {job} without having crashed")
        self._put_down(time, agent, job)
        job.status = WAITING

    def _put_down(self, time: int, agent: int, job: Job) -> None:
        if self._carried.get(agent) is not job:
            self.ruling.add(JOBS, time, [agent], f"hands over {job}, which it does not carry")
            return
        del self._carried[agent]
        self._new_goals[time - self._stretch.first, agent] = NONE

    def _check_place(
        self, time: int, agent: int, job: Job, verb: str, node: int, steps: tuple[int, ...]
    ) -> None:
        """The agent stands on the node, and its zone took work in one of these steps."""
        world, place = self.world, self._stretch.places[time - self._stretch.first, agent]
        if place != node:
            self.ruling.add(
                JOBS, time, [agent], f"{verb} {job} at {world.name(place)}, which is the wrong place"
            )
        elif world.outages.subjects(codes.ZONE_FROZEN):
            zone = int(world.zone_of[place])
            if all(world.outages.is_on(codes.ZONE_FROZEN, zone, step) for step in steps):
                self.ruling.add(JOBS, time, [agent], f"{verb} {job} at {world.name(place)}, in a frozen zone")

    def _check_actions(self, stretch: Stretch) -> None:
        """Queueing, starting and reading happen when, and only when, an agent does so."""
        for action, kind in _EVENT_OF_ACTION.items():
            done = {
                (stretch.first + row, agent)
                for row, agent in np.argwhere(stretch.executed == action).tolist()
            }
            events = stretch.events[stretch.events["kind"] == kind][["step", "agent"]].tolist()
            told = {(time - 1, agent) for time, agent in events}
            name = codes.ACTION_NAMES[action]
            for step, agent in sorted(done ^ told):
                text = f"does {name} with no job to do it to" if (step, agent) in done else f"skips {name}"
                self.ruling.add(JOBS, step, [agent], text)

    def _check_arrivals(self, stretch: Stretch) -> None:
        """Whoever brings a job to its goal, in a zone that takes work, completes it there and then."""
        world, changes = self.world, self._new_goals
        goals = carried_down(self._goals, changes, changes == _UNCHANGED)[1:]
        self._goals = goals[-1]
        for row, agent in np.argwhere(
            (goals[1:] == stretch.places[1:]) & (changes[1:] == _UNCHANGED)
        ).tolist():
            step, node = stretch.first + row, stretch.places[row + 1, agent]
            if not world.outages.is_on(codes.ZONE_FROZEN, int(world.zone_of[node]), step):
                text = f"brings its job to {world.name(node)}, but it is not done"
                self.ruling.add(JOBS, step + 1, [agent], text)
