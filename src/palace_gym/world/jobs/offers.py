"""Which jobs are on offer, kept up to date at a cost that does not grow with the backlog.

The shortlist holds every open job while they fit. Beyond that it holds the oldest of each priority, some
others by lot, and what has come on offer since those were drawn.
"""

from palace_gym.chance import draw
from palace_gym.compiled import Table, inlined, inner
from palace_gym.ordering import heap_drop_least, heap_push
from palace_gym.palace.pheromones import WORK, deposit
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.world.jobs.stops import aim_at
from palace_gym.world.rules import Rules
from palace_gym.world.state import SHORTLIST_PARTS, State

_CLASSES = len(codes.PRIORITIES)
_SLOT_BITS = 31
_SLOTS_PER_STEP = 64  # how much of the cost of a new draw a step bears


@inner
def offer_at_origin(rules: Rules, state: State, slot: int) -> None:
    job = state.jobs[slot]
    job.status = codes.WAITING
    job.agent = NONE
    aim_at(rules.demand, job, 0)
    zone = rules.floor.zone[job.at]
    state.waiting_work[zone] += _scent_of(job)
    if not state.frozen[zone]:
        _open(state, slot)


@inlined
def withdraw(rules: Rules, state: State, job: Table) -> None:
    """A waiting job has been taken."""
    job["open"] = False
    state.waiting_work[rules.floor.zone[job["at"]]] -= _scent_of(job)


@inner
def join_queue(device: Table, jobs: Table, slot: int) -> None:
    """A device has a queue for each priority, in order of arrival."""
    job = jobs[slot]
    job.behind = NONE
    if device["first"][job.priority] == NONE:
        device["first"][job.priority] = slot
    else:
        jobs[device["last"][job.priority]].behind = slot
    device["last"][job.priority] = slot


@inner
def reconsider_zone(rules: Rules, state: State, zone: int) -> None:
    """A zone has frozen or thawed."""
    for slot in range(len(state.jobs)):
        job = state.jobs[slot]
        if job.status == codes.WAITING and rules.floor.zone[job.at] == zone:
            job.open = False
            if not state.frozen[zone]:
                _open(state, slot)


@inner
def refresh_offers(rules: Rules, state: State) -> None:
    """Offer the start of each idle device's next run. It leaves a scent, as waiting jobs do."""
    for zone in range(len(state.waiting_work)):
        if state.waiting_work[zone]:
            deposit(state.on_zones[zone], rules.kept, WORK, state.clock[0].step, state.waiting_work[zone])
    for number in range(len(state.devices)):
        device = state.devices[number]
        if device.head != NONE:
            state.jobs[device.head].open = False
        device.head = NONE
        for priority in range(_CLASSES):
            if device.first[priority] != NONE:
                device.head = device.first[priority]
        if device.head != NONE and device.running == NONE and not device.down:
            job = state.jobs[device.head]
            mark_work(rules, state, job)
            if not state.frozen[rules.floor.zone[job.to]]:
                _open(state, device.head)
    _refresh_shortlist(state)


@inlined
def mark_work(rules: Rules, state: State, job: Table) -> None:
    zone = rules.floor.zone[job["target"]]
    deposit(state.on_zones[zone], rules.kept, WORK, state.clock[0].step, _scent_of(job))


@inlined
def _scent_of(job: Table) -> int:
    return 1 + int(job["priority"])


@inner
def _open(state: State, slot: int) -> None:
    job, clock = state.jobs[slot], state.clock[0]
    job.open = True
    if job.shortlisted:
        return
    if clock.shortlisted < len(state.shortlist):
        job.shortlisted = True
        state.shortlist[clock.shortlisted] = slot
        clock.shortlisted += 1
    else:
        clock.next_draw = clock.step


@inner
def _refresh_shortlist(state: State) -> None:
    clock = state.clock[0]
    count = 0
    for slot in state.shortlist[: clock.shortlisted]:
        job = state.jobs[slot]
        job.shortlisted = job.open
        state.shortlist[count] = slot
        count += int(job.open)
    clock.shortlisted = count
    runs_low = count < len(state.shortlist) // (2 * SHORTLIST_PARTS)
    if clock.next_draw != NONE and (clock.next_draw <= clock.step or runs_low or _is_mostly_idle(state)):
        _draw_shortlist(state)


@inlined
def _is_mostly_idle(state: State) -> bool:
    """With a large backlog, that means that the shortlist has little that the fleet can do."""
    idle = 0
    for number in range(len(state.agents)):
        idle += int(state.agents[number].job == NONE)
    return 4 * idle > 3 * len(state.agents)


@inner
def _draw_shortlist(state: State) -> None:
    clock, jobs = state.clock[0], state.jobs
    part = len(state.shortlist) // SHORTLIST_PARTS
    offered = 0
    for slot in range(len(jobs)):
        jobs[slot].shortlisted = False
        offered += int(jobs[slot].open)
    clock.shortlisted = 0
    clock.next_draw = NONE
    share = offered  # of the open jobs, how many the lot takes
    if offered > len(state.shortlist):
        for priority in range(_CLASSES):
            _shortlist_oldest(state, priority, part)
        clock.next_draw = clock.step + offered // _SLOTS_PER_STEP
        share = part
    for slot in range(len(jobs)):
        if jobs[slot].open and draw(clock.jobs_key, clock.step, jobs[slot].id) % offered < share:
            _open(state, slot)


@inner
def _shortlist_oldest(state: State, priority: int, most: int) -> None:
    """The free end of the shortlist serves as a heap, with the newest job on top."""
    jobs = state.jobs
    heap = state.shortlist[state.clock[0].shortlisted :]
    size = 0
    for slot in range(len(jobs)):
        if jobs[slot].open and jobs[slot].priority == priority:
            size = heap_push(heap, size, -int(jobs[slot].id) << _SLOT_BITS | slot)
            if size > most:
                size = heap_drop_least(heap, size)
    for key in heap[:size]:
        _open(state, key & ((1 << _SLOT_BITS) - 1))
