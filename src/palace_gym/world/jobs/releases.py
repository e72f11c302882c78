"""Releasing jobs. The n-th job of a stream, or of an agent, depends on the seed alone."""

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Ints, Table, inlined, inner
from palace_gym.palace.floor import IN_MOVES
from palace_gym.record import codes
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.jobs.lifecycle import take
from palace_gym.world.jobs.offers import offer_at_origin
from palace_gym.world.jobs.stops import stop_of, trip_length
from palace_gym.world.rules import (
    AS_BACKLOG,
    AS_POOL,
    AT_RATE,
    IN_TURN,
    MAY_CARRY,
    MAY_QUEUE,
    MAY_READ,
    NEVER,
    OWN_GOALS,
    ROUND_ROBIN,
    Demand,
    Rules,
)
from palace_gym.world.site import NO_BATTERY, Site, dwell_at, spare_moves
from palace_gym.world.state import State, note

_PACE, _PRIORITY, _ORIGIN, _DESTINATION = range(4)  # a stream's separate draws
NEEDS = (0, MAY_CARRY, MAY_CARRY | MAY_QUEUE, MAY_READ, MAY_CARRY)  # the permissions to take each kind of job


@inner
def release_due_jobs(rules: Rules, state: State, distances: Distances) -> None:
    clock, demand = state.clock[0], rules.demand
    if clock.step < clock.horizon:
        while clock.listed < len(demand.listed) and demand.listed[clock.listed].released <= clock.step:
            slot = _vacant_slot(state)
            state.jobs[slot] = demand.listed[clock.listed]
            clock.listed += 1
            _release(rules, state, distances, slot)
        for source in range(len(demand.streams)):
            for _ in range(_due(demand.streams[source], state, source)):
                _release(rules, state, distances, _draw_job(rules, state, distances, source))
    for number in range(len(state.agents)):
        agent = state.agents[number]
        if not (agent.carrying or agent.charging) and rules.access.roles[agent.role].stream != NONE:
            body = state.bodies[number]
            is_owed = body.goals_returned > 0 and body.down_until != NEVER
            if is_owed and _resume_own_goal(rules, state, distances, number):
                continue
            slot = _draw_own_goal(rules, state, number)
            if slot != NONE:
                _release(rules, state, distances, slot)


@inner
def is_exhausted(rules: Rules, state: State) -> bool:
    """Whether no job will ever be released again."""
    for source in range(len(rules.demand.streams)):
        stream = rules.demand.streams[source]
        if state.streams[source].released < stream.count and state.clock[0].step < stream.end:
            return False
    return bool(state.clock[0].listed == len(rules.demand.listed))


@inlined
def _due(stream: Table, state: State, source: int) -> int:
    clock, progress = state.clock[0], state.streams[source]
    due = 0
    if stream["pace"] == AT_RATE:  # the whole part always, the fraction by chance
        due = int(stream["rate"] + uniform(draw(clock.jobs_key, source, _PACE), clock.step, 0))
    elif stream["pace"] == AS_BACKLOG:
        due = int(stream["backlog"] - progress.waiting)
    elif stream["pace"] == AS_POOL:
        due = int(stream["backlog"] - (clock.released - clock.completed))
    is_on = stream["start"] <= clock.step < stream["end"]
    return min(due, int(stream["count"] - progress.released)) if is_on else 0


@inner
def _draw_job(rules: Rules, state: State, distances: Distances, source: int) -> int:
    stream, places = rules.demand.streams[source], rules.demand.places
    key, number = state.clock[0].jobs_key, state.streams[source].released
    slot = _blank_job(stream, state, source, number)
    job = state.jobs[slot]
    if stream.pace == AS_POOL:
        _follow_tour(places, stream.first_tour + number % stream.tours, job)
        return slot
    job.at = places[stream.at_first + draw(draw(key, source, _ORIGIN), number, 0) % stream.at_size]
    if job.kind == codes.FETCH:
        job.to = job.at
    attempt = 0
    while stream.to_size > 0:  # loading has made sure that every origin has a destination
        job.to = places[
            stream.to_first + draw(draw(key, source, _DESTINATION), number, attempt) % stream.to_size
        ]
        is_trip = job.to != job.at or (job.kind == codes.RUN and attempt > 8)
        if is_trip and _assess(rules, distances, job) != UNREACHABLE:
            break
        attempt += 1
    return slot


@inlined
def _follow_tour(places: Ints, tour: int, job: Table) -> None:
    first = places[tour]
    last = places[tour + 1] - 1
    job["at"] = places[first]
    job["to"] = places[last] if last > first else NONE
    job["first_via"], job["vias"] = first + 1, max(0, last - first - 1)


@inner
def _resume_own_goal(rules: Rules, state: State, distances: Distances, number: int) -> bool:
    """A goal that it gave back comes first, once there is a way to it again."""
    agent = state.agents[number]
    for slot in state.shortlist[: state.clock[0].shortlisted]:
        job = state.jobs[slot]
        is_own = job.open and job.owner == number and job.stream != codes.LISTED
        if is_own and hops_between(distances, rules.floor, agent.node, job.at, agent.lacks) != UNREACHABLE:
            state.bodies[number].goals_returned -= 1
            take(rules, state, number, slot)
            return True
    return False


@inner
def _draw_own_goal(rules: Rules, state: State, number: int) -> int:
    """An agent's next lifelong goal: the next of its sequence, or any but its last one."""
    body = state.bodies[number]
    role = state.agents[number].role
    clock = state.clock[0]
    source = rules.access.roles[role].stream
    stream, places = rules.demand.streams[source], rules.demand.places
    is_on = stream.start <= clock.step < stream.end and state.streams[source].released < stream.count
    if not is_on or body.down_until == NEVER:
        return NONE
    turn = int(body.goals) * len(state.agents) + number
    if stream.pace == IN_TURN:
        turn = _deal(state, source, number, stream.reveal)
    if stream.pace != OWN_GOALS:
        if turn >= stream.at_size and stream.pace != ROUND_ROBIN:
            return NONE
        goal = places[stream.at_first + turn % stream.at_size]
    else:
        first, size = rules.demand.goal_range[role, body.last_goal]
        if size == 0:
            return NONE
        key = draw(clock.jobs_key, source, _ORIGIN)
        pick = draw(key, turn, 0) % size
        if places[first + pick] == body.last_goal:
            if size == 1:
                return NONE
            pick = (pick + 1 + draw(key, turn, 1) % (size - 1)) % size
        goal = places[first + pick]
    body.goals += 1
    body.last_goal = goal
    slot = _blank_job(stream, state, source, turn)
    state.jobs[slot].at, state.jobs[slot].owner = goal, number
    return slot


@inlined
def _deal(state: State, source: int, number: int, reveal: int) -> int:
    """Top up an agent's goals from the front of the sequence, and return the place in it of its next."""
    goals = int(state.bodies[number].goals)
    progress = state.streams[source]
    for ahead in range(reveal - 1 if goals else 0, reveal):
        state.dealt[number, (goals + ahead) % reveal] = progress.dealt
        progress.dealt += 1
    return int(state.dealt[number, goals % reveal])


@inner
def _blank_job(stream: Table, state: State, source: int, number: int) -> int:
    slot = _vacant_slot(state)
    job = state.jobs[slot]
    job.stream, job.number = source, number
    job.kind = stream["kind"]
    job.role = stream["role"]
    job.owner = job.to = job.deadline = NONE
    job.duration = stream["duration"]
    job.pickup_dwell, job.dropoff_dwell = stream["pickup_dwell"], stream["dropoff_dwell"]
    job.vias = 0
    job.one_stop_a_step = stream["pace"] >= AS_POOL
    chance = uniform(draw(state.clock[0].jobs_key, source, _PRIORITY), number, 0)
    job.priority = int(chance < stream["stat"]) + int(chance < stream["stat"] + stream["urgent"])
    state.streams[source].released += 1
    state.streams[source].waiting += 1
    return slot


@inlined
def _vacant_slot(state: State) -> int:
    clock = state.clock[0]
    while state.jobs[clock.vacancy].status != codes.VACANT:
        clock.vacancy = (clock.vacancy + 1) % len(state.jobs)
    return int(clock.vacancy)


@inner
def _assess(rules: Rules, distances: Distances, job: Table) -> int:
    """Note which roles can do a job, and return the least travel time from its origin to its end."""
    access, needs = rules.access, NEEDS[int(job["kind"])]
    least = UNREACHABLE
    roles = 0
    spare = -NO_BATTERY
    for role in range(len(access.roles)):
        is_meant = job["role"] == NONE or job["role"] == role
        is_free = access.roles[role].stream == NONE or job["owner"] != NONE
        may = access.roles[role].permissions & needs == needs and access.reach[role, job["at"]]
        if is_meant and is_free and may:
            steps = trip_length(distances, rules.floor, rules.demand, job, 0, access.roles[role].lacks)
            if steps != UNREACHABLE:
                roles |= 1 << role
                least = min(least, steps)
                spare = max(spare, _spare_moves(rules.site, rules, distances, job, role))
    job["roles"], job["spare"] = roles, spare
    return least


@inlined
def _spare_moves(site: Site | None, rules: Rules, distances: Distances, job: Table, role: int) -> int:
    """The first leg is left out. Each agent counts that for itself, by the way that it may take."""
    if site is None:
        return NO_BATTERY
    lacks = rules.access.roles[role].lacks | IN_MOVES
    moves = trip_length(distances, rules.floor, rules.demand, job, 1, lacks) if site.range else 0
    return spare_moves(site, role, int(job["at"] if job["to"] == NONE else job["to"]), moves)


@inlined
def _dwell_of(site: Site | None, demand: Demand, job: Table) -> int:
    """At all its stops."""
    if site is None:
        return 0
    steps = 0
    for index in range(0 if job["kind"] == codes.INQUIRY else job["vias"] + 1 + int(job["to"] != NONE)):
        is_pickup = index == 0 and job["to"] != NONE
        of_job = job["pickup_dwell"] if is_pickup else job["dropoff_dwell"]
        steps += dwell_at(site, stop_of(demand, job, index), int(of_job))
    return steps


@inner
def _release(rules: Rules, state: State, distances: Distances, slot: int) -> None:
    job, clock = state.jobs[slot], state.clock[0]
    job.id, job.released = clock.released, clock.step
    job.missed = NONE
    clock.released += 1
    shortest = _assess(rules, distances, job)
    if job.kind == codes.RUN:
        if job.duration == NONE:
            job.duration = rules.demand.durations[rules.demand.device_at[job.to]]
        shortest += 2 + job.duration  # a step to queue it and one to start it
    offer_at_origin(rules, state, slot)
    note(state, codes.JOB_RELEASED, job.owner, slot, job.at, 0)
    if job.owner != NONE and job.kind == codes.VISIT and job.to == NONE:
        owner = state.agents[job.owner]
        lacks = rules.access.roles[owner.role].lacks
        shortest = hops_between(distances, rules.floor, owner.node, job.at, lacks)
        if not (owner.carrying or owner.charging) and state.bodies[job.owner].down_until != NEVER:
            take(rules, state, job.owner, slot)
    if job.deadline == NONE:
        shortest += _dwell_of(rules.site, rules.demand, job)
        job.deadline = clock.step + shortest + rules.demand.slack[job.priority]
