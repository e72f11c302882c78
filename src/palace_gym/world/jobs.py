"""A job's life after its release: taken, carried, queued, run, done.

A stream of deliveries is multi-agent pickup and delivery (MAPD), and a stream of visits is lifelong MAPF.
"""

from palace_gym.compiled import inlined, inner
from palace_gym.palace.pheromones import mark_success
from palace_gym.record import codes
from palace_gym.record.codes import LISTED, NONE, WAIT
from palace_gym.world.offers import join_queue, mark_work, offer_at_origin, withdraw
from palace_gym.world.rules import MAY_START, Rules
from palace_gym.world.state import State, note


@inner
def take(rules: Rules, state: State, number: int, slot: int) -> None:
    """Bind a waiting job to an agent. From now on it cannot be reassigned."""
    agent, job = state.agents[number], state.jobs[slot]
    withdraw(rules, state, job)
    job.status = codes.CARRIED
    job.agent = number
    if job.then != NONE:
        job.target, job.action, job.then, job.then_action = job.then, job.then_action, NONE, WAIT
    if job.kind == codes.INQUIRY:  # its target follows between steps, once the agent has recalled
        job.action = codes.READ
    agent.job, agent.carrying = slot, True
    state.bodies[number].trail = 0
    if job.stream != LISTED:
        state.streams[job.stream].waiting -= 1
    note(state, codes.JOB_TAKEN, number, slot, agent.node, 0)


@inner
def give_back(rules: Rules, state: State, number: int) -> None:
    """What an agent carries goes back to where it was released."""
    agent = state.agents[number]
    if agent.carrying:
        job = state.jobs[agent.job]
        offer_at_origin(rules, state, agent.job)
        if job.stream != LISTED:
            state.streams[job.stream].waiting += 1
        note(state, codes.JOB_RETURNED, number, agent.job, job.at, 0)
    agent.job, agent.carrying = NONE, False


@inner
def arrive(rules: Rules, state: State, number: int) -> None:
    """An agent stands on its job's target. Taking and handing over cost no extra step."""
    agent = state.agents[number]
    slot, job = agent.job, state.jobs[agent.job]
    if state.frozen[rules.floor.zone[agent.node]]:
        return
    if job.status == codes.WAITING:
        take(rules, state, number, slot)
    if agent.carrying and job.target == agent.node and job.action == WAIT:
        _put_down(rules, state, number)
        _complete(state, slot)


@inner
def queue_run(rules: Rules, state: State, number: int) -> None:
    slot = state.agents[number].job
    job = state.jobs[slot]
    _put_down(rules, state, number)
    job.status = codes.QUEUED
    job.action = codes.START_RUN
    job.owner = NONE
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
    device.running, device.head = device.head, NONE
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
