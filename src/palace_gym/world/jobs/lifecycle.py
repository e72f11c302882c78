"""A job's life after its release: taken, carried, queued, run, done.

A stream of deliveries is multi-agent pickup and delivery (MAPD), and a stream of visits is lifelong MAPF.
"""

from palace_gym.compiled import inlined, inner
from palace_gym.palace.pheromones import mark_success
from palace_gym.record import codes
from palace_gym.record.codes import LISTED, NONE, WAIT
from palace_gym.world.jobs.offers import join_queue, mark_work, offer_at_origin, withdraw
from palace_gym.world.jobs.stops import aim_at, is_seeking
from palace_gym.world.rules import MAY_START, Rules
from palace_gym.world.site import Site, dwell_at, spare_moves
from palace_gym.world.state import State, note


@inner
def take(rules: Rules, state: State, number: int, slot: int) -> None:
    """Bind a waiting job to an agent. From now on it cannot be reassigned."""
    agent, job = state.agents[number], state.jobs[slot]
    withdraw(rules, state, job)
    job.status = codes.CARRIED
    job.agent = number
    job.missed = NONE
    if job.kind == codes.FETCH:  # its target follows between steps, from what the agent believes
        job.then = NONE
    elif job.then != NONE:
        aim_at(rules.demand, job, 1)
    if job.kind == codes.INQUIRY:  # its target follows between steps, once the agent has recalled
        job.action = codes.READ
    agent.job = slot
    agent.carrying = True
    state.bodies[number].trail = 0
    state.bodies[number].has_dwelt = False
    if job.stream != LISTED:
        state.streams[job.stream].waiting -= 1
    note(state, codes.JOB_TAKEN, number, slot, agent.node, 0)


@inner
def give_back(rules: Rules, state: State, number: int, cause: int) -> None:
    """What an agent carries goes back to where it was released."""
    agent = state.agents[number]
    if agent.carrying:
        job = state.jobs[agent.job]
        if job.stop > 1 and (cause == codes.NO_WAY or cause == codes.DOOR):
            job.missed = job.target  # or the same agents would take it again and again
        offer_at_origin(rules, state, agent.job)
        if job.stream != LISTED:
            state.streams[job.stream].waiting += 1
        note(state, codes.JOB_RETURNED, number, agent.job, job.at, cause)
    agent.job, agent.carrying = NONE, False


@inlined
def is_at_target(site: Site | None, state: State, number: int) -> bool:
    """Of its job. One that is still turning away from there makes the stop too, if that takes no time."""
    agent = state.agents[number]
    job = state.jobs[agent.job]
    if site is None:
        return bool(job.target == agent.node)
    is_leaving = job.one_stop_a_step and job.target == state.bodies[number].place
    takes_time = is_leaving and dwell_at(site, job.target, job.pickup_dwell + job.dropoff_dwell) > 0
    return bool(job.target == agent.node or (is_leaving and not takes_time))


@inner
def arrive(rules: Rules, state: State, number: int) -> None:
    """An agent is at its job's target. Without dwell, taking and handing over cost no extra step."""
    agent, body = state.agents[number], state.bodies[number]
    slot, job = agent.job, state.jobs[agent.job]
    place = job.target
    is_busy = agent.busy_until > state.clock[0].step and agent.node == place
    if is_busy or state.frozen[rules.floor.zone[place]]:
        return
    if job.status == codes.WAITING:
        take(rules, state, number, slot)
        is_loaded_here = job.to != NONE and not is_seeking(job)
        if is_loaded_here and (_dwell(rules, state, number, job.pickup_dwell) or job.one_stop_a_step):
            return
    if not agent.carrying or job.target != place or is_seeking(job):
        return
    if not body.has_dwelt and _dwell(rules, state, number, job.dropoff_dwell):
        body.has_dwelt = True
    elif job.then != NONE:
        note(state, codes.JOB_STOPPED, number, slot, place, job.stop)
        aim_at(rules.demand, job, job.stop + 1)
        body.has_dwelt = False
    elif job.action == WAIT:
        _put_down(rules, state, number)
        _complete(state, slot)


@inner
def pick_up(rules: Rules, state: State, number: int, item: int) -> None:
    """An agent has found what it is to fetch."""
    agent = state.agents[number]
    job = state.jobs[agent.job]
    aim_at(rules.demand, job, 1)
    agent.target = job.target
    note(state, codes.ITEM_TAKEN, number, agent.job, agent.node, item)
    _dwell(rules, state, number, job.pickup_dwell)


@inlined
def _dwell(rules: Rules, state: State, number: int, of_job: int) -> bool:
    """Begin to load or unload, if that takes time here."""
    agent = state.agents[number]
    steps = dwell_at(rules.site, agent.node, of_job)
    if steps > 0:
        agent.busy_until = state.clock[0].step + steps
        state.bodies[number].activity = codes.DWELLING
    return steps > 0


@inner
def queue_run(rules: Rules, state: State, number: int) -> None:
    slot = state.agents[number].job
    job = state.jobs[slot]
    _put_down(rules, state, number)
    job.status = codes.QUEUED
    job.action = codes.START_RUN
    job.owner = NONE
    job.spare = spare_moves(rules.site, state.agents[number].role, job.to, 0)
    join_queue(state.devices[rules.demand.device_at[job.to]], state.jobs, slot)
    job.roles = 0
    for role in range(len(rules.access.roles)):
        if rules.access.roles[role].permissions & MAY_START:
            job.roles |= 1 << role
    mark_work(rules, state, job)
    note(state, codes.JOB_QUEUED, number, slot, job.to, 0)


@inner
def start_run(rules: Rules, state: State, number: int) -> None:
    """Start the head of the queue at the agent's device, whichever job it had claimed."""
    device = state.devices[rules.demand.device_at[state.agents[number].node]]
    job = state.jobs[device.head]
    job.status = codes.RUNNING
    job.open = False
    job.ends = state.clock[0].step + job.duration
    device.first[job.priority] = job.behind
    device.running = device.head
    device.head = NONE
    mark_work(rules, state, job)
    note(state, codes.JOB_STARTED, number, device.running, job.to, 0)


@inner
def read_drawer(rules: Rules, state: State, number: int) -> None:
    agent, body = state.agents[number], state.bodies[number]
    slot = agent.job
    note(state, codes.DRAWER_READ, number, slot, agent.node, body.drawer)
    if body.will_answer:
        _put_down(rules, state, number)
        _complete(state, slot)


@inner
def finish_runs(state: State) -> None:
    for number in range(len(state.devices)):
        device = state.devices[number]
        if device.running != NONE and state.jobs[device.running].ends <= state.clock[0].step:
            _complete(state, device.running)
            device.running = NONE


@inner
def vacate_finished(state: State) -> None:
    """Free the slots of the jobs that the last step's events showed as done."""
    for number in range(state.clock[0].events):
        if state.events[number].kind == codes.JOB_DONE:
            state.jobs[state.events[number].job].status = codes.VACANT


@inlined
def _put_down(rules: Rules, state: State, number: int) -> None:
    agent = state.agents[number]
    agent.job, agent.carrying = NONE, False
    length, step = state.bodies[number].trail, state.clock[0].step
    mark_success(state.on_edges, rules.kept, state.trails[number], length, step)


@inner
def _complete(state: State, slot: int) -> None:
    job, clock = state.jobs[slot], state.clock[0]
    job.status = codes.DONE
    clock.completed += 1
    state.completed[job.kind] += 1
    clock.last_completion = clock.step
    state.bodies[job.agent].completed += 1
    state.service[job.priority, clock.step - job.released] += 1
    if clock.step <= job.deadline:
        state.on_time[job.priority] += 1
    note(state, codes.JOB_DONE, job.agent, slot, job.target, 0)
