"""Every agent's path over the next few steps, and who is where at each of them. Paths never conflict."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Table, Words, inlined, inner, row_type
from palace_gym.palace.floor import Floor
from palace_gym.routing.lookahead.casts import unsigned

NOBODY, SEVERAL = -1, -2

_SPOT = row_type(
    first=np.int32,  # an occupant; the others are chained from it
    room=np.int32,
)


class Window(NamedTuple):
    paths: Words  # [agent, time]: nodes, from where it stands at time 0
    spots: Table  # [node, time]; time 0 is not kept
    next_occupant: Ints  # [agent, time]


def new_window(floor: Floor, paths: Words, steps: int) -> Window:
    """With these paths, cut short or padded with waits. They are not booked yet."""
    spots = np.zeros((len(floor.capacity), steps + 1), _SPOT)
    spots["first"] = NOBODY
    spots["room"] = floor.capacity[:, None]
    paths = paths.take(np.arange(steps + 1), axis=1, mode="clip")
    return Window(paths, spots, np.zeros(paths.shape, np.int32))


@inlined
def enter(window: Window, agent: int, time: int) -> None:
    spot = window.spots[window.paths[agent, time], time]
    window.next_occupant[agent, time] = spot.first
    spot.first = agent
    spot.room -= 1


@inlined
def leave(window: Window, agent: int, time: int) -> None:
    spot = window.spots[window.paths[agent, time], time]
    spot.room += 1
    if spot.first == agent:
        spot.first = window.next_occupant[agent, time]
        return
    before = spot.first
    while window.next_occupant[before, time] != agent:
        before = window.next_occupant[before, time]
    window.next_occupant[before, time] = window.next_occupant[agent, time]


@inlined
def book(window: Window, agent: int) -> None:
    for time in range(1, window.paths.shape[1]):
        enter(window, unsigned(agent), time)


@inlined
def unbook(window: Window, agent: int) -> None:
    for time in range(1, window.paths.shape[1]):
        leave(window, unsigned(agent), time)


@inlined
def copy_path(source: Words, copy: Words) -> None:
    for time in range(len(source)):
        copy[time] = source[time]


@inlined
def oncoming(window: Window, before: int, node: int, time: int) -> int:
    """One who crosses from `node` to `before` in the step that ends at this time, or NOBODY."""
    other = window.spots[before, time].first
    while other != NOBODY and window.paths[unsigned(other), time - 1] != node:
        other = window.next_occupant[unsigned(other), time]
    return int(other)


@inlined
def in_the_way(window: Window, before: int, node: int, time: int, found: int) -> int:
    """The one agent that would have to make way for a path; or NOBODY, or SEVERAL.

    The path comes from `before` to `node` at this time, and `found` is the answer for its earlier steps.
    """
    spot = window.spots[node, time]
    if spot.room <= 0:
        if found == NOBODY:
            found = spot.first
        elif window.paths[unsigned(found), time] != node:
            return SEVERAL
    other = NOBODY if node == before else window.spots[before, time].first
    while other != NOBODY:
        if window.paths[unsigned(other), time - 1] == node:
            if found != NOBODY and found != other:
                return SEVERAL
            found = other
        other = window.next_occupant[unsigned(other), time]
    return found


@inlined
def stop_before(window: Window, agent: int, time: int) -> None:
    """From this time on it stays where it was. Its path must not be booked that far."""
    for later in range(time, window.paths.shape[1]):
        window.paths[agent, later] = window.paths[agent, time - 1]


@inner
def book_all(window: Window) -> None:
    """Whoever would enter a full node stops short of it, which may stop those behind it in turn."""
    for time in range(1, window.paths.shape[1]):
        for agent in range(len(window.paths)):
            enter(window, agent, time)
        for agent in range(len(window.paths)):
            node = window.paths[agent, time]
            while _stop_queue(window, node, time):
                pass


@inlined
def _stop_queue(window: Window, node: int, time: int) -> bool:
    """Says whether anyone stopped. Old reports can put too many on a node, with nobody left to stop."""
    has_stopped = False
    while window.spots[node, time].room < 0:
        mover = window.spots[node, time].first
        while mover != NOBODY and window.paths[mover, time - 1] == node:
            mover = window.next_occupant[mover, time]
        if mover == NOBODY:
            break
        leave(window, mover, time)
        stop_before(window, mover, time)
        enter(window, mover, time)
        node = window.paths[mover, time]
        has_stopped = True
    return has_stopped
