"""Who was in the way of each held move."""

from palace_gym.compiled import inlined, inner
from palace_gym.palace.floor import Floor
from palace_gym.record import codes
from palace_gym.record.codes import CLEAR, NONE
from palace_gym.shield.conflicts import Conflicts
from palace_gym.world.dynamics import Verdict
from palace_gym.world.site import Site
from palace_gym.world.state import State


@inner
def name_blockers(floor: Floor, state: State, verdict: Verdict, conflicts: Conflicts) -> None:
    """Call it while the counts stand. A node's queue is over by then, so its head serves as scratch."""
    for number in range(len(state.agents)):
        conflicts.queues[conflicts.agents[number].wanted].first = NONE
    for number in range(len(state.agents)):
        end = verdict.decisions[number] if verdict.decisions[number] >= 0 else state.agents[number].node
        other = conflicts.queues[end].first
        if other == NONE or _firmness(state, verdict, number) > _firmness(state, verdict, other):
            conflicts.queues[end].first = number
    for number in range(len(state.agents)):
        node = conflicts.agents[number].wanted
        if verdict.reasons[number] == codes.CAPACITY and conflicts.nodes[node].load < floor.capacity[node]:
            verdict.reasons[number] = codes.SWAP  # room came free, and only oncoming traffic kept it back
        if verdict.reasons[number] == codes.CAPACITY:
            verdict.blockers[number] = conflicts.queues[node].first
        elif verdict.reasons[number] == codes.SWAP:
            verdict.blockers[number] = conflicts.edges[floor.reverse[verdict.edges[number]]].best


@inner
def excuse_followers(site: Site | None, state: State, verdict: Verdict) -> None:
    """Methods know nothing of time. So waiting behind one who is still busy is no hold."""
    if site is None:
        return
    for number in range(len(state.agents)):
        ahead = number
        links = 0
        while _lacks_room(verdict, ahead) and links < len(state.agents):
            ahead = verdict.blockers[ahead]
            links += 1
        reason = verdict.reasons[ahead]
        is_waiting = reason == codes.BEHIND or reason == codes.AWAITS_LIFT
        if is_waiting or state.agents[ahead].busy_until > state.clock[0].step:
            follower = number
            while _lacks_room(verdict, follower):
                verdict.reasons[follower] = codes.BEHIND
                follower = verdict.blockers[follower]


@inlined
def _lacks_room(verdict: Verdict, number: int) -> bool:
    reason = verdict.reasons[number]
    return bool((reason == codes.CAPACITY or reason == codes.BLOCK) and verdict.blockers[number] != NONE)


@inlined
def _firmness(state: State, verdict: Verdict, number: int) -> int:
    """Of a full node's agents, the one to name is busy, or else held, or else stays."""
    if verdict.decisions[number] >= 0:
        return 0
    is_busy = state.agents[number].busy_until > state.clock[0].step
    return 1 + int(verdict.reasons[number] != CLEAR) + 2 * int(is_busy)
