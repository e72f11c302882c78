"""All that changes in a run: one flat tuple of arrays, to be copied, pickled and stacked."""

from typing import NamedTuple

import numpy as np

from palace_gym.chance import Keys
from palace_gym.compiled import Ints, Table, inlined, read_only, row_type
from palace_gym.palace.floor import ALL_OBSTRUCTIONS, FIRST_WORD, OBSTRUCTED, OVERLAY_BITS, WORD_BITS
from palace_gym.palace.pheromones import EDGE_CHANNELS, MARK
from palace_gym.record.codes import AGENT_CRASHED, EVENTS, FETCH, KINDS, NONE, PRIORITIES, REASONS, WAIT
from palace_gym.record.rows import EVENT
from palace_gym.world.rules import JOB, Rules
from palace_gym.world.site import new_uses

TRAIL_LENGTH = 256  # how many of a job's first edges can get its success pheromone
SHORTLIST_PARTS = 6  # a draw fills one for each priority and one by lot; the rest is for what comes later

SHARES = ("empty", "loaded", "dwelling", "blocked", "charging", "idle")
EMPTY, LOADED, DWELLING, BLOCKED, CHARGING, IDLE = range(len(SHARES))
_SPARE_OVERLAYS = 64  # that one step can add

CLOCK = row_type(
    step=np.int64,
    horizon=np.int64,  # from this step on, streams release nothing
    jobs_key=np.int64,
    faults_key=np.int64,
    shield_key=np.int64,
    overlays=np.int64,  # how many are in use
    wrecks=np.int64,
    is_obstructed=np.bool_,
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
    longest_agent_wait=np.int64,
    shares=(np.int64, len(SHARES)),  # agent-steps
    moves=(np.int64, 2),  # empty, and loaded
    metres=(np.float64, 2),
    rides=np.int64,
    finished=np.bool_,  # no work is left and none will come
)

# What an agent knows of itself, and so what it can report.
AGENT = row_type(
    node=np.int32,  # where it is, or is bound to be
    role=np.int32,
    lacks=np.int64,  # see `may_cross`; also names the obstructions that it knows of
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
    busy_until=np.int32,  # the step from which it can act again
    heading=np.int32,  # a bearing, or NONE
    charge=np.int32,  # moves left in its battery
    spent=np.int32,  # moves used, with a reserve; see `is_within_range`
    charging=np.bool_,  # or on its way to that, or waiting for a charger
    heard=np.int32,  # the step that this row is from
)

# What only the world knows of an agent.
BODY = row_type(
    down_until=np.int32,
    stall_chance=np.float64,
    revoked=np.int16,  # by how many faults
    goals=np.int32,  # own goals drawn so far
    last_goal=np.int32,
    goals_returned=np.int32,  # that it gave back, and has not taken again
    completed=np.int32,
    stalls=np.int32,  # that began while there was work
    trail=np.int32,  # edges crossed for the current job
    came_from=np.int32,
    drawer=np.int32,  # the one that it would read for its inquiry
    will_answer=np.bool_,  # that drawer answers it
    has_dwelt=np.bool_,  # at this stop
    activity=np.int8,  # the last that took time
    place=np.int32,  # on a site: where it stands until its move ends
    turned=np.int32,  # the steps at which that move's turn is over, and its drive or ride begins
    departs=np.int32,
    ticks=np.int64,  # the exact time at which it ends
    charger=np.int32,  # the one that it is sent to, or NONE
    wants_charge_since=np.int32,
    charges_near=np.int32,  # the place of a far job that it is sent towards, or NONE
    last_target=np.int32,  # the nearest that it has been to its target, and the free steps since
    nearest=np.int32,
    waited=np.int32,
    was_free=np.bool_,  # to move, as the last step began
    cut_off_for=np.int32,  # steps in a row in which it knew no way there
)

_BY_PRIORITY = (np.int32, len(PRIORITIES))
DEVICE = row_type(
    first=_BY_PRIORITY,  # the slots at the ends of its queues
    last=_BY_PRIORITY,
    head=np.int32,  # the job that it would run next
    running=np.int32,
    down=np.int16,  # by how many faults
)
PROGRESS = row_type(released=np.int64, waiting=np.int64, dealt=np.int64)  # of a stream
PHYSICAL_FAULT = row_type(step=np.int32, kind=np.int32, subject=np.int32, until=np.int32, chance=np.float64)

REFUSED, EXECUTED, CAUSES = range(3)


class State(NamedTuple):
    clock: Table  # one row
    agents: Table
    bodies: Table
    tokens: Table  # [agent, token]
    jobs: Table  # slots; a finished job leaves its own a step later
    shortlist: Ints  # slots; see `offers`
    waiting_work: Ints  # [zone]: the scent of the jobs that wait there
    streams: Table
    dealt: Ints  # [agent, i]: the next goals of those that are dealt in turn, as a ring
    devices: Table
    frozen: Ints  # [zone]: by how many faults
    physical_faults: Table  # what the faults will do, by step
    obstructed: Table  # [edge]; this and the next two are empty unless a fault can block an edge
    overlays: Ints
    obstruction_stamps: Ints
    node_uses: Table  # this and the next three are empty on a plain floor
    block_uses: Table
    lift_uses: Table
    edge_free_at: Ints  # only agents in a room can meet head on, so without rooms it is empty too
    trails: Ints  # [agent, i]
    on_edges: Table  # the pheromones
    on_nodes: Table
    on_zones: Table
    events: Table  # the last step's; `job` is a slot
    reasons: Ints  # [REFUSED, EXECUTED or CAUSES, reason]: holds, violations and agent-steps so far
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
    floor = rules.floor
    demand = rules.demand
    count = len(starts)
    zones = int(floor.zone.max()) + 1
    devices = len(demand.durations)
    most_events = 14 * count + 3 * devices + 2 * demand.most_per_step + len(physical_faults)
    site = rules.site
    node_uses, block_uses, lift_uses = new_uses(site, starts)
    obstructions = rules.groups + int((physical_faults["kind"] == AGENT_CRASHED).sum()) + 1
    can_obstruct = int(floor.all_bars & OVERLAY_BITS != 0)
    overlay_words = FIRST_WORD + obstructions // WORD_BITS + 1
    state = State(
        clock=np.zeros(1, CLOCK),
        agents=np.zeros(count, AGENT),
        bodies=np.zeros(count, BODY),
        tokens=rules.access.grants[rules.access.role_of],
        jobs=np.zeros(2 * (count + demand.most_per_step + devices), JOB),
        shortlist=np.zeros(SHORTLIST_PARTS * (128 + 2 * count), np.int64),
        waiting_work=np.zeros(zones, np.int64),
        streams=np.zeros(len(demand.streams), PROGRESS),
        dealt=np.zeros((count, demand.streams["reveal"].max(initial=0)), np.int64),
        devices=np.zeros(devices, DEVICE),
        frozen=np.zeros(zones, np.int16),
        physical_faults=physical_faults,
        obstructed=np.zeros(can_obstruct * len(floor.head), OBSTRUCTED),
        overlays=np.zeros((can_obstruct * 4 * _SPARE_OVERLAYS, overlay_words), np.int64),
        obstruction_stamps=np.zeros(obstructions, np.int64),
        node_uses=node_uses,
        block_uses=block_uses,
        lift_uses=lift_uses,
        edge_free_at=np.zeros(len(floor.head) if site and floor.capacity.max() > 1 else 0, np.int32),
        trails=np.zeros((count, TRAIL_LENGTH), np.int32),
        on_edges=np.zeros((len(floor.head), EDGE_CHANNELS), MARK),
        on_nodes=np.zeros(len(floor.capacity), MARK),
        on_zones=np.zeros(zones, MARK),
        events=np.zeros(most_events, EVENT),
        reasons=np.zeros((3, len(REASONS)), np.int64),
        struck=np.zeros(len(EVENTS), np.int64),
        completed=np.zeros(len(KINDS), np.int64),
        on_time=np.zeros(len(PRIORITIES), np.int64),
        service=np.zeros((len(PRIORITIES), 256), np.int32),
        backlog=np.zeros(256, np.int32),
    )
    clock, agents = state.clock, state.agents
    clock["horizon"], clock["jobs_key"] = horizon, keys.jobs
    clock["faults_key"], clock["shield_key"] = keys.faults, keys.shield
    agents["node"] = starts
    agents["role"] = rules.access.role_of
    agents["rest"] = rests
    agents["action"] = WAIT
    agents["job"] = agents["priority"] = agents["target"] = NONE
    agents["heading"] = site.first_heading if site else NONE
    agents["charge"] = site.range if site else 0
    state.bodies["last_goal"] = state.bodies["came_from"] = state.bodies["place"] = starts
    state.bodies["charger"] = state.bodies["charges_near"] = state.bodies["last_target"] = NONE
    clock["overlays"] = can_obstruct * (ALL_OBSTRUCTIONS + 1)
    state.devices["first"] = state.devices["head"] = state.devices["running"] = NONE
    clock["next_draw"] = NONE
    return state


@inlined
def is_cramped(rules: Rules, state: State) -> bool:
    """Whether the next step could outgrow an array. Kernels cannot grow them; `with_room` does."""
    clock = state.clock[0]
    slots = clock.released - clock.completed + len(state.agents) + rules.demand.most_per_step
    lacks_overlays = clock.overlays > 0 and 2 * (clock.overlays + _SPARE_OVERLAYS) > len(state.overlays)
    return bool(slots > len(state.jobs) or lacks_overlays or clock.step + 2 > state.service.shape[1])


def with_room(rules: Rules, state: State) -> State:
    """The state with its growing arrays doubled where they are short. It may be a stack of states."""
    clock = state.clock
    jobs = state.jobs
    service = state.service
    slots = (
        (clock["released"] - clock["completed"]).max() + state.agents.shape[-1] + rules.demand.most_per_step
    )
    if slots > jobs.shape[-1]:
        jobs = _doubled(jobs)
    if clock["step"].max() + 2 > service.shape[-1]:
        state = state._replace(service=_doubled(service), backlog=_doubled(state.backlog))
    while 0 < state.overlays.shape[-2] < 2 * (clock["overlays"].max() + _SPARE_OVERLAYS):
        state = state._replace(overlays=np.concatenate([state.overlays, 0 * state.overlays], axis=-2))
    return state._replace(jobs=jobs)


def in_force(rules: Rules, state: State) -> Rules:
    """The rules, with this state's overlays on the floor."""
    if not len(state.overlays):
        return rules
    floor = rules.floor._replace(obstructed=read_only(state.obstructed), overlays=read_only(state.overlays))
    return rules._replace(floor=floor)


def _doubled(array: Table) -> Table:
    grown = np.zeros((*array.shape[:-1], 2 * array.shape[-1]), array.dtype)
    grown[..., : array.shape[-1]] = array
    return grown


@inlined
def is_underway(agent: Table) -> bool:
    return bool(agent["target"] != NONE and agent["target"] != agent["node"])


@inlined
def is_loaded(state: State, number: int) -> bool:
    """Whether it carries a job, unless that is a fetch whose item it has yet to find."""
    agent = state.agents[number]
    return bool(
        agent.carrying and not (state.jobs[agent.job].kind == FETCH and state.jobs[agent.job].stop == 0)
    )


@inlined
def note(state: State, kind: int, agent: int, job: int, node: int, value: int) -> None:
    """Add an event to this step's."""
    clock = state.clock[0]
    event = state.events[clock.events]
    event.step = clock.step
    event.kind = kind
    event.agent = agent
    event.job = job
    event.node = node
    event.value = value
    clock.events += 1
