"""All that changes in a run: one flat tuple of arrays, to be copied, pickled and stacked."""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import Keys
from palace_gym.compiled import Ints, Table, inlined, row_type
from palace_gym.palace.pheromones import EDGE_CHANNELS, MARK
from palace_gym.record.codes import EVENTS, KINDS, NONE, PRIORITIES, REASONS, WAIT
from palace_gym.record.rows import EVENT
from palace_gym.world.rules import JOB, Rules

TRAIL_LENGTH = 256  # how many of a job's first edges can get its success pheromone
SHORTLIST_PARTS = 6  # a draw fills one for each priority and one by lot; the rest is for what comes later

CLOCK = row_type(
    step=np.int64,
    horizon=np.int64,  # from this step on, streams release nothing
    jobs_key=np.int64,
    faults_key=np.int64,
    shield_key=np.int64,
    closed=np.int64,  # the bits of the shutters that are down
    events=np.int64,  # how many the last step wrote
    released=np.int64,
    completed=np.int64,
    listed=np.int64,  # how many listed jobs are out
    shortlisted=np.int64,
    next_draw=np.int64,  # the step at which the shortlist is drawn afresh; NONE while it holds all open jobs
    physical_faults=np.int64,  # how many have happened
    faults_judged=np.int64,  # and of how many it is known whether they met any work
    vacancy=np.int64,  # where to look for a vacant job slot
    last_completion=np.int64,
    stall=np.int64,  # steps in a row with work outstanding and none completed
    longest_stall=np.int64,
    finished=np.bool_,  # no work is left and none will come
)

# What an agent knows of itself, and so what it can report.
AGENT = row_type(
    node=np.int32,
    role=np.int32,
    lacks=np.int64,  # see `may_cross`; holds the shutters that it has seen closed
    job=np.int32,  # the slot of the job that it carries or has claimed
    carrying=np.bool_,
    stalled=np.bool_,  # its drive has failed and not yet come back
    held=np.int8,  # why its last decision was changed
    priority=np.int8,  # of its job, or NONE
    held_for=np.int32,  # holds in a row
    target=np.int32,
    action=np.int32,
    rest=np.int32,  # where it belongs when it has no job, or NONE
    since=np.int32,  # the step at which it last reached or left its target
    heard=np.int32,  # the step that this row is from
)

# What only the world knows of an agent.
BODY = row_type(
    down_until=np.int32,
    stall_chance=np.float64,
    revoked=np.int16,  # by how many faults
    goals=np.int32,  # own goals drawn so far
    last_goal=np.int32,
    completed=np.int32,
    stalls=np.int32,  # that began while there was work
    trail=np.int32,  # edges crossed for the current job
    came_from=np.int32,
    drawer=np.int32,  # the one that it would read for its inquiry
    will_answer=np.bool_,  # that drawer answers it
)

_BY_PRIORITY = (np.int32, len(PRIORITIES))
DEVICE = row_type(
    first=_BY_PRIORITY,  # the slots at the ends of its queues
    last=_BY_PRIORITY,
    head=np.int32,  # the job that it would run next
    running=np.int32,
    down=np.int16,  # by how many faults
)
PROGRESS = row_type(released=np.int64, waiting=np.int64)  # of a stream
PHYSICAL_FAULT = row_type(step=np.int32, kind=np.int32, subject=np.int32, until=np.int32, chance=np.float64)

REFUSED, EXECUTED = range(2)


class State(NamedTuple):
    clock: Table  # one row
    agents: Table
    bodies: Table
    tokens: Table  # [agent, token]
    jobs: Table  # slots; a finished job leaves its own a step later
    shortlist: Ints  # slots; see `offers`
    waiting_work: Ints  # [zone]: the scent of the jobs that wait there
    streams: Table
    devices: Table
    frozen: Ints  # [zone]: by how many faults
    physical_faults: Table  # what the faults will do, by step
    trails: Ints  # [agent, i]
    on_edges: Table  # the pheromones
    on_nodes: Table
    on_zones: Table
    events: Table  # the last step's; `job` is a slot
    reasons: Ints  # [REFUSED or EXECUTED, reason]: holds and violations so far
    struck: Ints  # [kind of event]: how often a fault did that while there was work
    completed: Ints  # [kind]
    on_time: Ints  # [priority]
    service: Ints  # [priority, steps]: how many jobs took so long
    backlog: Ints  # [step]: the unfinished jobs at its beginning

    def copy(self) -> "State":
        return State(*(array.copy() for array in self))

    @property
    def step(self) -> int:
        return int(self.clock["step"][0])


def new_state(
    rules: Rules, keys: Keys, starts: Ints, rests: Ints, physical_faults: Table, horizon: int
) -> State:
    """The state before anything is released."""
    floor, demand, count = rules.floor, rules.demand, len(starts)
    zones, devices = int(floor.zone.max()) + 1, len(demand.durations)
    most_events = 10 * count + 3 * devices + 2 * demand.most_per_step + len(physical_faults)
    state = State(
        clock=np.zeros(1, CLOCK),
        agents=np.zeros(count, AGENT),
        bodies=np.zeros(count, BODY),
        tokens=rules.access.grants[rules.access.role_of],
        jobs=np.zeros(2 * (count + demand.most_per_step + devices), JOB),
        shortlist=np.zeros(SHORTLIST_PARTS * (128 + 2 * count), np.int64),
        waiting_work=np.zeros(zones, np.int64),
        streams=np.zeros(len(demand.streams), PROGRESS),
        devices=np.zeros(devices, DEVICE),
        frozen=np.zeros(zones, np.int16),
        physical_faults=physical_faults,
        trails=np.zeros((count, TRAIL_LENGTH), np.int32),
        on_edges=np.zeros((len(floor.head), EDGE_CHANNELS), MARK),
        on_nodes=np.zeros(len(floor.capacity), MARK),
        on_zones=np.zeros(zones, MARK),
        events=np.zeros(most_events, EVENT),
        reasons=np.zeros((2, len(REASONS)), np.int64),
        struck=np.zeros(len(EVENTS), np.int64),
        completed=np.zeros(len(KINDS), np.int64),
        on_time=np.zeros(len(PRIORITIES), np.int64),
        service=np.zeros((len(PRIORITIES), 256), np.int32),
        backlog=np.zeros(256, np.int32),
    )
    clock, agents = state.clock, state.agents
    clock["horizon"], clock["jobs_key"] = horizon, keys.jobs
    clock["faults_key"], clock["shield_key"] = keys.faults, keys.shield
    agents["node"], agents["role"], agents["rest"], agents["action"] = (
        starts,
        rules.access.role_of,
        rests,
        WAIT,
    )
    agents["job"] = agents["priority"] = agents["target"] = NONE
    state.bodies["last_goal"] = state.bodies["came_from"] = starts
    state.devices["first"] = state.devices["head"] = state.devices["running"] = NONE
    clock["next_draw"] = NONE
    return state


@inlined
def is_cramped(rules: Rules, state: State) -> bool:
    """Whether the next step could outgrow an array. Kernels cannot grow them; `with_room` does."""
    clock = state.clock[0]
    slots = clock.released - clock.completed + len(state.agents) + rules.demand.most_per_step
    return bool(slots > len(state.jobs) or clock.step + 2 > state.service.shape[1])


def with_room(rules: Rules, state: State) -> State:
    """The state with its growing arrays doubled where they are short. It may be a stack of states."""
    clock, jobs, service = state.clock, state.jobs, state.service
    slots = (
        (clock["released"] - clock["completed"]).max() + state.agents.shape[-1] + rules.demand.most_per_step
    )
    if slots > jobs.shape[-1]:
        jobs = _doubled(jobs)
    if clock["step"].max() + 2 > service.shape[-1]:
        state = state._replace(service=_doubled(service), backlog=_doubled(state.backlog))
    return state._replace(jobs=jobs)


def _doubled(array: Table) -> Table:
    grown = np.zeros((*array.shape[:-1], 2 * array.shape[-1]), array.dtype)
    grown[..., : array.shape[-1]] = array
    return grown


@inlined
def is_underway(agent: Table) -> bool:
    return bool(agent["target"] != NONE and agent["target"] != agent["node"])


@inlined
def note(state: State, kind: int, agent: int, job: int, node: int, value: int) -> None:
    """Add an event to this step's."""
    clock = state.clock[0]
    event = state.events[clock.events]
    event.step, event.kind, event.agent = clock.step, kind, agent
    event.job, event.node, event.value = job, node, value
    clock.events += 1
