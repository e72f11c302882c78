"""What blocks an edge for now, and who knows of it.

An obstruction is a group of closed edges, or the wrecks. Each has a number from 1, which its edges bear.
What an agent knows is a set of those numbers. The sets are the rows of `State.overlays`, and an agent's
`lacks` names its row. Closures are learned by sight. All know of a wreck, since its heartbeat has stopped.
"""

from palace_gym.chance import draw
from palace_gym.compiled import Ints, inlined, inner
from palace_gym.palace.floor import (
    ALL_OBSTRUCTIONS,
    FIRST_WORD,
    NO_EDGE,
    STAMP,
    WORD_BITS,
    Floor,
    is_known,
    overlay_of,
    with_overlay,
)
from palace_gym.world.rules import NEVER, Rules
from palace_gym.world.site import Site, is_in_block
from palace_gym.world.state import State


@inlined
def set_in_force(state: State, obstruction: int, is_on: bool) -> None:
    """Call `survey` once all of this step's are set."""
    word = FIRST_WORD + obstruction // WORD_BITS
    state.overlays[ALL_OBSTRUCTIONS, word] &= ~(1 << obstruction % WORD_BITS)
    state.overlays[ALL_OBSTRUCTIONS, word] |= int(is_on) << obstruction % WORD_BITS


@inlined
def add_wreck(rules: Rules, state: State) -> None:
    """The wrecks get a new number each time, so that whoever planned around the old ones plans again."""
    clock = state.clock[0]
    if clock.wrecks > 0:
        set_in_force(state, rules.groups + clock.wrecks, False)
    clock.wrecks += 1
    set_in_force(state, rules.groups + clock.wrecks, True)


@inner
def survey(rules: Rules, state: State) -> None:
    """Mark the edges anew. What has reopened says so to all; otherwise nobody would go back to look."""
    edges, overlays = state.obstructed, state.overlays
    for edge in range(len(edges)):
        edges[edge].obstruction = 0
        edges[edge].is_closed = False
    for member in rules.edge_groups:
        if is_known(overlays, ALL_OBSTRUCTIONS, member.group + 1):
            edges[member.edge].obstruction = member.group + 1
            edges[member.edge].is_closed = True
    wrecks = rules.groups + int(state.clock[0].wrecks)
    _mark_wrecks(rules.floor, state, wrecks)
    _mark_wrecked_blocks(rules.site, rules.floor, state, wrecks)
    while _mark_traps(rules.floor, state):
        pass
    state.obstruction_stamps[:] = 0
    for edge in range(len(edges)):
        state.obstruction_stamps[edges[edge].obstruction] ^= draw(0, edge, 0)
    state.obstruction_stamps[0] = 0
    for version in range(state.clock[0].overlays):
        _stamp(state, overlays[version])
    state.clock[0].is_obstructed = overlays[ALL_OBSTRUCTIONS, STAMP] != 0
    for number in range(len(state.agents)):
        agent = state.agents[number]
        known, draft = overlays[overlay_of(agent.lacks)], overlays[state.clock[0].overlays]
        for word in range(FIRST_WORD, len(draft)):
            draft[word] = known[word] & overlays[ALL_OBSTRUCTIONS, word]
        draft[FIRST_WORD + wrecks // WORD_BITS] |= int(state.clock[0].wrecks > 0) << wrecks % WORD_BITS
        agent.lacks = with_overlay(agent.lacks, _version_of_draft(state))


@inner
def _mark_wrecks(floor: Floor, state: State, obstruction: int) -> None:
    """The edges into each node that they fill."""
    for number in range(len(state.agents)):
        node = state.agents[number].node
        wrecks = int(state.bodies[number].down_until == NEVER)
        for other in range(number if wrecks and floor.capacity[node] > 1 else 0):
            wrecks += int(state.bodies[other].down_until == NEVER and state.agents[other].node == node)
        if wrecks >= floor.capacity[node]:
            for way in range(floor.first_in[node], floor.first_in[node + 1]):
                state.obstructed[floor.edge_in[way]].obstruction = obstruction


@inner
def _mark_wrecked_blocks(site: Site | None, floor: Floor, state: State, obstruction: int) -> None:
    """The entrances of each block that wrecks fill, and those against the direction that a wreck fixes."""
    if site is None:
        return
    for block in range(len(site.blocks)):
        limits = site.blocks[block]
        wrecks = 0
        for number in range(len(state.agents)):
            if state.bodies[number].down_until == NEVER:
                wrecks += int(is_in_block(site, state.agents[number].node, block))
        for edge in range(len(floor.head) if wrecks else 0):
            enters = is_in_block(site, floor.head[edge], block)
            enters &= not is_in_block(site, floor.tail[edge], block)
            is_opposed = limits.same_direction and edge != state.block_uses[block].way
            if enters and (wrecks >= limits.capacity or is_opposed):
                state.obstructed[edge].obstruction = obstruction


@inner
def _mark_traps(floor: Floor, state: State) -> bool:
    """An obstruction shows at the entrance of a one-way lane that leads only to it. Says if any is new."""
    edges = state.obstructed
    any_new = False
    for edge in range(len(edges)):
        if floor.reverse[edge] == NO_EDGE and edges[edge].obstruction == 0:
            exits = edges[floor.first[floor.head[edge]] : floor.first[floor.head[edge] + 1]]
            is_trap = len(exits) > 0
            for onward in exits:
                is_trap &= onward.obstruction != 0
            if is_trap:
                edges[edge].obstruction = exits[0].obstruction
                any_new = True
    return any_new


@inner
def look_around(floor: Floor, state: State, node: int, version: int) -> int:
    """The overlay of an agent that has seen the edges within two moves."""
    for edge in range(floor.first[node], floor.first[node + 1]):
        version = learn(state, version, edge)
        for beyond in range(floor.first[floor.head[edge]], floor.first[floor.head[edge] + 1]):
            version = learn(state, version, beyond)
    return version


@inner
def learn(state: State, version: int, edge: int) -> int:
    """The overlay of one who also knows what obstructs this edge."""
    obstruction = int(state.obstructed[edge].obstruction)
    overlays = state.overlays
    if obstruction == 0 or is_known(overlays, version, obstruction):
        return version
    # While the table is half full it waits to be doubled, since a survey may need the other half.
    if 2 * state.clock[0].overlays + 2 >= len(overlays):
        return version
    draft = overlays[state.clock[0].overlays]
    for word in range(FIRST_WORD, len(draft)):
        draft[word] = overlays[version, word]
    draft[FIRST_WORD + obstruction // WORD_BITS] |= 1 << obstruction % WORD_BITS
    return _version_of_draft(state)


@inner
def _version_of_draft(state: State) -> int:
    """The first unused row is the draft. It is kept unless an earlier one is the same."""
    overlays, clock = state.overlays, state.clock[0]
    draft = overlays[clock.overlays]
    for version in range(clock.overlays):
        is_same = version != ALL_OBSTRUCTIONS
        for word in range(FIRST_WORD, len(draft)):
            is_same &= overlays[version, word] == draft[word]
        if is_same:
            return version
    _stamp(state, draft)
    clock.overlays += 1
    return int(clock.overlays) - 1


@inner
def _stamp(state: State, overlay: Ints) -> None:
    """A hash of the edges that it blocks, which keys the cache of distances in any run."""
    overlay[STAMP] = 0
    for obstruction, stamp in enumerate(state.obstruction_stamps):
        if overlay[FIRST_WORD + obstruction // WORD_BITS] >> obstruction % WORD_BITS & 1:
            overlay[STAMP] ^= stamp
