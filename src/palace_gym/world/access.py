"""Who may do what: roles, tokens, and the doors that they open."""

from palace_gym.compiled import Flags, Table, inlined, inner
from palace_gym.palace.floor import IN_MOVES, Floor, overlay_of, with_overlay
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.overlay import look_around
from palace_gym.world.rules import NEVER, ROLE_SHIFT, TOKEN_BITS, Access
from palace_gym.world.site import NO_BATTERY
from palace_gym.world.state import State


@inlined
def permits(access: Access, role: int, permission: int) -> bool:
    return bool(access.roles[role].permissions & permission != 0)


@inlined
def is_available(agent: Table) -> bool:
    """Whether it could take a job."""
    return not (agent["carrying"] or agent["stalled"] or agent["charging"])


def are_available(agents: Table) -> Flags:
    available: Flags = ~(agents["carrying"] | agents["stalled"] | agents["charging"])
    return available


@inlined
def is_eligible(agent: Table, number: int, job: Table) -> bool:
    """Whether this agent, which has this number, is one that the job's next stage is meant for."""
    return bool((job["roles"] >> agent["role"]) & 1 == 1 and (job["owner"] == NONE or job["owner"] == number))


@inner
def is_within_range(distances: Distances, floor: Floor, agent: Table, job: Table) -> bool:
    """Whether its battery lasts to the job, through it, and on to a charger."""
    if job["spare"] == NO_BATTERY:
        return True
    lacks = int(agent["lacks"]) | IN_MOVES
    moves = int(agent["spent"])
    start = agent["node"]
    for stop in (job["target"], job["then"]):
        if stop != NONE:
            moves += hops_between(distances, floor, int(start), int(stop), lacks)
            start = stop
    return bool(moves <= job["spare"])


@inner
def _has_way_on(distances: Distances, floor: Floor, job: Table, lacks: int) -> bool:
    """From an open job's target to its next stop, and to the one that it was given back for."""
    target = int(job["target"])
    for stop in (job["then"], job["missed"]):
        if stop != NONE and hops_between(distances, floor, target, int(stop), lacks) == UNREACHABLE:
            return False
    return True


@inlined
def hops_to_job(distances: Distances, floor: Floor, agent: Table, number: int, job: Table) -> int:
    """How far an agent is from an open job; UNREACHABLE if it may not or cannot see it through."""
    if not is_eligible(agent, number, job):
        return UNREACHABLE
    if job["spare"] != NO_BATTERY and not is_within_range(distances, floor, agent, job):
        return UNREACHABLE
    lacks = int(agent["lacks"])
    if lacks & floor.all_bars != 0 and not _has_way_on(distances, floor, job, lacks):
        return UNREACHABLE
    return hops_between(distances, floor, int(agent["node"]), int(job["target"]), lacks)


@inner
def refresh_access(floor: Floor, state: State) -> None:
    """Bring each agent's `lacks` up to this step: its valid tokens, and the obstructions in sight."""
    clock = state.clock[0]
    for number in range(len(state.agents)):
        agent = state.agents[number]
        lacks = 1 << (ROLE_SHIFT + int(agent.role))
        for kind in range(state.tokens.shape[1]):
            token = state.tokens[number, kind]
            if (
                state.bodies[number].revoked > 0
                or token.uses == 0
                or not token.start <= clock.step < token.end
            ):
                lacks |= 1 << kind
        version = overlay_of(agent.lacks)
        if clock.is_obstructed:
            version = look_around(floor, state, agent.node, version)
        agent.lacks = with_overlay(lacks, version)


@inlined
def spend_tokens(state: State, agent: int, bars: int) -> None:
    """Going through a door uses up one use of each valid token that it asks for."""
    needed = bars & TOKEN_BITS & ~state.agents[agent].lacks
    for kind in range(state.tokens.shape[1]):
        token = state.tokens[agent, kind]
        if (needed >> kind) & 1 and token.uses != NEVER:
            token.uses -= 1
