"""All that is fixed for a scenario, whatever the seed, as the arrays that kernels read."""

from typing import Any, NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints, Table, frozen, row_type
from palace_gym.palace.floor import Floor
from palace_gym.world.site import Site

NEVER = 2**31 - 1

MODES = ("hold", "recover", "monitor")
HOLD, RECOVER, MONITOR = range(3)

PERMISSIONS = ("move", "carry", "queue", "start", "read")
MAY_MOVE, MAY_CARRY, MAY_QUEUE, MAY_START, MAY_READ = (1 << bit for bit in range(5))

# The bits of `Floor.bars` and of an agent's `lacks`: first tokens, then roles.
MAX_TOKENS, MAX_ROLES = 20, 16
ROLE_SHIFT = MAX_TOKENS
TOKEN_BITS = (1 << MAX_TOKENS) - 1
ROLE_BITS = ((1 << MAX_ROLES) - 1) << ROLE_SHIFT

ROLE = row_type(
    permissions=np.int64,
    lacks=np.int64,  # its own bit, and the tokens that it never holds
    stream=np.int32,  # the stream that gives its agents their own goals, or NONE
)
TOKEN = row_type(start=np.int32, end=np.int32, uses=np.int32)  # valid in start <= step < end

# From AS_POOL on, the jobs come from a sequence.
AT_RATE, AS_BACKLOG, OWN_GOALS, AS_POOL, ROUND_ROBIN, ROUND_ROBIN_ONCE, IN_TURN = range(7)
STREAM = row_type(
    pace=np.int32,
    kind=np.int32,
    role=np.int32,
    rate=np.float64,
    backlog=np.int32,  # or the size of a pool
    reveal=np.int32,  # how many goals an agent is dealt ahead
    count=np.int64,
    start=np.int32,
    end=np.int32,
    at_first=np.int32,  # ranges of `Demand.places`
    at_size=np.int32,
    to_first=np.int32,
    to_size=np.int32,
    first_tour=np.int32,  # of a pool: where `Demand.places` says where each job's stops begin
    tours=np.int32,
    duration=np.int32,  # of a run; NONE for the device's own
    pickup_dwell=np.int32,
    dropoff_dwell=np.int32,
    stat=np.float64,  # shares of the priorities; the rest is ROUTINE
    urgent=np.float64,
)

JOB = row_type(
    id=np.int32,  # counts releases; a job's slot in the table is reused, its id never
    stream=np.int32,
    number=np.int32,  # within its stream
    kind=np.int8,
    priority=np.int8,
    status=np.int8,
    open=np.bool_,  # on offer to any agent in `roles`
    shortlisted=np.bool_,
    one_stop_a_step=np.bool_,  # the League's rule: a stop counts when, and only when, a step ends there
    role=np.int32,  # the role that must carry it, or NONE
    owner=np.int32,  # the one agent that it is for, or NONE
    released=np.int32,
    deadline=np.int32,
    at=np.int32,
    to=np.int32,
    first_via=np.int32,  # the stops between those two, as a range of `Demand.places`
    vias=np.int32,
    duration=np.int32,
    pickup_dwell=np.int32,
    dropoff_dwell=np.int32,
    spare=np.int32,  # the moves that a full battery leaves for getting to `target` and `then`, or NO_BATTERY
    stop=np.int32,  # how many of its stops are made
    agent=np.int32,  # who carries it, or did last
    roles=np.int32,  # bit mask of the roles that may take its next stage
    target=np.int32,  # where that stage is
    action=np.int32,  # what to do there; WAIT where arriving is enough
    then=np.int32,  # the target after that, if the same agent goes on; else NONE
    then_action=np.int32,
    missed=np.int32,  # a stop after `then` that its last carrier had no way to; else NONE
    behind=np.int32,  # the slot of the next in its device's queue
    ends=np.int32,  # the step at which its run is done
)


EDGE_GROUP = row_type(edge=np.int32, group=np.int32)  # a fault closes a group as one


class Access(NamedTuple):
    roles: Table
    grants: Table  # [role, token]
    role_of: Ints  # [agent]
    reach: Flags  # [role, node]: an agent of this role can get there

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen, (Access, *self)


class Demand(NamedTuple):
    streams: Table
    places: Ints
    goal_range: Ints  # [role, node, (first, size)]: the own goals that suit an agent there
    listed: Table  # jobs given one by one, by release; NONE for a deadline to be worked out
    slack: Ints  # [priority]
    device_at: Ints  # [node]: a device, or NONE
    durations: Ints  # [device]
    most_per_step: int

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen, (Demand, *self)


class Rules(NamedTuple):
    floor: Floor
    access: Access
    demand: Demand
    site: Site | None
    edge_groups: Table
    groups: int
    kept: Floats  # how pheromones fade
    mode: int
    patience: int  # holds in a row before `recover` takes an agent over

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen, (Rules, *self)
