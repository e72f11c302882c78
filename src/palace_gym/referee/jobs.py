"""Every job's story, held against where the agents stood and what they did.

What is decided in step t has happened at time t + 1, which is the step that a job's event carries.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.record import codes
from palace_gym.record.codes import CARRIED, NONE, QUEUED, RUNNING, STATUSES, WAITING
from palace_gym.referee.access import AccessCheck
from palace_gym.referee.returns import fault_of_return
from palace_gym.referee.ruling import DUPLICATE, JOBS, RBAC, Ruling
from palace_gym.referee.site.dwell import DwellCheck
from palace_gym.referee.stretches import Stretch, carried_down
from palace_gym.referee.world import RecordedWorld

_NEEDED_TO_TAKE = {
    codes.VISIT: (),
    codes.DELIVER: ("carry",),
    codes.RUN: ("carry", "queue"),
    codes.INQUIRY: ("read",),
    codes.FETCH: ("carry",),
}
_EVENT_OF_ACTION = {
    codes.QUEUE_RUN: codes.JOB_QUEUED,
    codes.START_RUN: codes.JOB_STARTED,
    codes.READ: codes.DRAWER_READ,
    codes.GIVE_BACK: codes.JOB_RETURNED,
}
_UNCHANGED = -2
_NO_JOB = -3
_NO_ITEM = -4  # it has a fetch, and seeks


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
    pickup_dwell: int
    dropoff_dwell: int
    vias: list[int] = field(default_factory=list)
    vias_made: int = 0
    status: int = WAITING
    queued: int = NONE
    read: int = NONE  # when a drawer was last read for it
    ends: int = NONE  # of a run that has started
    has_item: bool = False  # of a fetch

    def __str__(self) -> str:
        return f"job {self.id} ({codes.KINDS[self.kind]})"

    @property
    def next_stop(self) -> int:
        """Once it is taken. NONE while its agent seeks a drawer or an item, and so decides where to go."""
        if self.vias_made < len(self.vias):
            return self.vias[self.vias_made]
        is_seeking = self.kind == codes.INQUIRY or (self.kind == codes.FETCH and not self.has_item)
        return NONE if is_seeking else self.at if self.to == NONE else self.to


class JobCheck:
    """Keeps the unfinished jobs, and a tally of the finished."""

    def __init__(self, world: RecordedWorld, access: AccessCheck, ruling: Ruling) -> None:
        self.world, self.ruling = world, ruling
        self._access = access
        self._dwell = DwellCheck(world, ruling)
        self.released = 0
        self.unfinished: dict[int, Job] = {}
        self.finished = Counter[tuple[int, int, int, bool]]()  # kind, priority, service time, on time
        self._carried: dict[int, Job] = {}  # by agent
        self._queues: dict[int, list[Job]] = defaultdict(list)  # by node, in order of arrival
        self._running: dict[int, Job] = {}
        self._devices = {node: device for device, node in enumerate(world.floor.devices)}
        self._goals: Ints = np.full(len(world.role_of), _NO_JOB)  # see `_aim`

    def check(self, stretch: Stretch) -> tuple[Flags, Flags]:
        """Returns who carries a job, and who of those has its load, as [step, agent]."""
        self._dwell.begin(stretch)
        self._stretch = stretch
        self._new_goals = np.full(stretch.places.shape, _UNCHANGED)
        self._new_jobs = {row[0]: Job(*row) for row in stretch.jobs.tolist()}
        for id, node in stretch.stops.tolist():
            self._new_jobs[id].vias.append(node)
        stages = {
            codes.JOB_TAKEN: self._take,
            codes.JOB_QUEUED: self._queue,
            codes.JOB_STARTED: self._start,
            codes.DRAWER_READ: self._read,
            codes.JOB_DONE: self._complete,
            codes.JOB_STOPPED: self._stop,
        }
        for time, kind, agent, id, node, value in stretch.events.tolist():
            if kind == codes.JOB_RELEASED:
                self._release(time, id)
            elif kind == codes.JOB_RETURNED and id in self.unfinished and agent != NONE:
                self._return(time, agent, self.unfinished[id], value)
            elif kind == codes.ITEM_TAKEN and id in self.unfinished and agent != NONE:
                self._pick_up(time, agent, self.unfinished[id], node)
            elif kind in stages and id in self.unfinished and agent != NONE:
                stages[kind](time, agent, self.unfinished[id])
            elif kind in (*stages, codes.JOB_RETURNED, codes.ITEM_TAKEN):
                is_over = 0 <= id < self.released and id not in self.unfinished
                text = (
                    f"{codes.EVENTS[kind]} names job {id}, which is {'done' if is_over else 'not to be had'}"
                )
                self.ruling.add(DUPLICATE if is_over else JOBS, time, [], text)
        for job in self._new_jobs.values():
            self.ruling.add(JOBS, job.released, [], f"{job} is listed, but no event releases it")
        self._check_actions(stretch)
        self._dwell.end()
        goals = carried_down(self._goals, self._new_goals, self._new_goals == _UNCHANGED)[1:]
        self._goals = goals[-1]
        self._check_arrivals(stretch, goals)
        return np.asarray(goals[:-1] != _NO_JOB), np.asarray(goals[:-1] >= NONE)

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
        # A fetch, or an agent's own visit, is handed to it anywhere. Others are taken on arriving or leaving.
        if not (job.kind == codes.FETCH or (job.kind == codes.VISIT and job.owner == agent)):
            self._check_place(time, agent, job, "takes", job.at, (time - 1, time))
        job.status = CARRIED
        self._carried[agent] = job
        if job.to != NONE and job.kind != codes.FETCH:
            self._dwell.load(time, agent, self._dwell.steps_at(job.at, job.pickup_dwell))
        self._aim(time, agent, job)

    def _pick_up(self, time: int, agent: int, job: Job, node: int) -> None:
        if job.kind != codes.FETCH or job.has_item or self._carried.get(agent) is not job:
            self.ruling.add(JOBS, time, [agent], f"picks up an item for {job}, for which it seeks none")
            return
        self._check_place(time, agent, job, "picks up the item of", node, (time,))
        job.has_item = True
        self._dwell.load(time, agent, self._dwell.steps_at(node, job.pickup_dwell))
        self._aim(time, agent, job)

    def _stop(self, time: int, agent: int, job: Job) -> None:
        if self._carried.get(agent) is not job or job.vias_made == len(job.vias):
            self.ruling.add(JOBS, time, [agent], f"makes a stop of {job} that is not its to make")
            return
        self._check_place(time, agent, job, "makes a stop of", job.next_stop, (time - 1, time))
        self._unload(time, agent, job, "makes a stop of")
        job.vias_made += 1
        self._aim(time, agent, job)

    def _aim(self, time: int, agent: int, job: Job) -> None:
        """A carrier's goal is where arriving is enough to get its job on, or NONE."""
        takes_more = job.kind == codes.RUN or self._dwell.steps_at(job.next_stop, job.dropoff_dwell)
        goal = NONE if takes_more else job.next_stop
        is_seeking = job.kind == codes.FETCH and not job.has_item
        self._new_goals[time - self._stretch.first, agent] = _NO_ITEM if is_seeking else goal

    def _unload(self, time: int, agent: int, job: Job, verb: str) -> None:
        self._dwell.unload(
            time, agent, self._dwell.steps_at(job.next_stop, job.dropoff_dwell), f"{verb} {job}"
        )

    def _hand_over(self, time: int, agent: int, job: Job, verb: str, steps: tuple[int, ...]) -> None:
        if job.vias_made < len(job.vias):
            text = f"{verb} {job} without its stop at {self.world.name(job.next_stop)}"
            self.ruling.add(JOBS, time, [agent], text)
            job.vias_made = len(job.vias)
        self._check_place(time, agent, job, verb, job.next_stop, steps)
        self._unload(time, agent, job, verb)
        self._put_down(time, agent, job)

    def _queue(self, time: int, agent: int, job: Job) -> None:
        if job.status in (QUEUED, RUNNING):
            self.ruling.add(DUPLICATE, time, [agent], f"queues {job}, which is {STATUSES[job.status]}")
            return
        if job.kind != codes.RUN or job.to not in self._devices:
            self.ruling.add(JOBS, time, [agent], f"queues {job}, which is for no device")
        self._hand_over(time, agent, job, "queues", (time - 1,))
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
        elif job.kind == codes.FETCH and not job.has_item:
            self.ruling.add(JOBS, time, [agent], f"completes {job} without an item")
            self._put_down(time, agent, job)
        else:
            self._hand_over(time, agent, job, "completes", (time - 1, time))
        del self.unfinished[job.id]
        self.finished[job.kind, job.priority, time - job.released, time <= job.deadline] += 1

    def _return(self, time: int, agent: int, job: Job, cause: int) -> None:
        if cause == codes.CLEAR:
            fault = None if job.owner == NONE else "though it is its own"
        else:
            place = int(self._stretch.bound[time - self._stretch.first, agent])
            fault = fault_of_return(self._access, time, agent, cause, (place, job.next_stop))
        if fault:
            self.ruling.add(JOBS, time, [agent], f"gives back {job} {fault}")
        job.vias_made = 0
        job.has_item = False
        self._put_down(time, agent, job)
        job.status = WAITING

    def _put_down(self, time: int, agent: int, job: Job) -> None:
        if self._carried.get(agent) is not job:
            self.ruling.add(JOBS, time, [agent], f"hands over {job}, which it does not carry")
            return
        del self._carried[agent]
        self._new_goals[time - self._stretch.first, agent] = _NO_JOB

    def _check_place(
        self, time: int, agent: int, job: Job, verb: str, node: int, steps: tuple[int, ...]
    ) -> None:
        """The agent stands on the node, and its zone took work in one of these steps."""
        world, row = self.world, time - self._stretch.first
        place = self._stretch.places[row, agent]
        is_leaving = self._stretch.bound[row, agent] != node
        if place != node or (is_leaving and job.stream not in world.sequences):
            self.ruling.add(
                JOBS, time, [agent], f"{verb} {job} at {world.name(place)}, which is the wrong place"
            )
        elif world.outages.subjects(codes.ZONE_FROZEN):
            zone = int(world.zone_of[place])
            if all(world.outages.is_on(codes.ZONE_FROZEN, zone, step) for step in steps):
                self.ruling.add(JOBS, time, [agent], f"{verb} {job} at {world.name(place)}, in a frozen zone")

    def _check_actions(self, stretch: Stretch) -> None:
        """Queueing, starting, reading and giving back happen when, and only when, an agent does so."""
        is_forced = (stretch.events["kind"] == codes.JOB_RETURNED) & (stretch.events["value"] != codes.CLEAR)
        for action, kind in _EVENT_OF_ACTION.items():
            done = {
                (stretch.first + row, agent)
                for row, agent in np.argwhere(stretch.executed == action).tolist()
            }
            events = stretch.events[(stretch.events["kind"] == kind) & ~is_forced][["step", "agent"]].tolist()
            told = {(time - 1, agent) for time, agent in events}
            name = codes.ACTION_NAMES[action]
            for step, agent in sorted(done ^ told):
                text = f"does {name} with no job to do it to" if (step, agent) in done else f"skips {name}"
                self.ruling.add(JOBS, step, [agent], text)

    def _check_arrivals(self, stretch: Stretch, goals: Ints) -> None:
        """Whoever brings a job to its goal, in a zone that takes work, gets it on there and then."""
        world = self.world
        is_there = (goals[1:] == stretch.places[1:]) & (goals[1:] == stretch.bound[1:])
        is_busy = (stretch.causes == codes.DWELLING) | (stretch.causes == codes.CHARGING)
        for row, agent in np.argwhere(is_there & ~is_busy & (self._new_goals[1:] == _UNCHANGED)).tolist():
            step, node = stretch.first + row, stretch.places[row + 1, agent]
            if not world.outages.is_on(codes.ZONE_FROZEN, int(world.zone_of[node]), step):
                text = f"brings its job to {world.name(node)}, but it is not done"
                self.ruling.add(JOBS, step + 1, [agent], text)
