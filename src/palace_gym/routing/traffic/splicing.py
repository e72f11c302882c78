"""Dividing a step between a router and traffic control, and putting their routes together again."""

from palace_gym.compiled import Flags, Ints, tight_kernel
from palace_gym.record import codes
from palace_gym.record.codes import NONE, WAIT


@tight_kernel
def set_aside(
    is_escorted: Flags, is_led: Flags, waits: Flags, targets: Ints, pinned: Flags, causes: Ints
) -> int:
    """Make those who wait look idle to the router, and pin the led. Returns how many are left to it."""
    left = 0
    for agent in range(len(is_led)):
        causes[agent] = codes.ESCORTED if is_escorted[agent] else codes.ADMISSION * waits[agent]
        if waits[agent]:
            targets[agent] = NONE
        pinned[agent] |= is_led[agent]
        left += not is_led[agent]
    return left


@tight_kernel
def splice(places: Ints, led_routes: Ints, is_led: Flags, routes: Ints, wishes: Ints) -> None:
    """Write the routes of the led over the router's. `wishes` gets everyone's first move."""
    last = led_routes.shape[1] - 1
    for agent in range(len(places)):
        for step in range(routes.shape[1] if is_led[agent] else 0):
            routes[agent, step] = led_routes[agent, min(step, last)]
        wishes[agent] = places[agent] if routes[agent, 0] == WAIT else routes[agent, 0]


@tight_kernel
def put_in_moves(
    places: Ints, wishes: Ints, moves: Ints, is_led: Flags, is_helped: Flags, routes: Ints
) -> tuple[int, int]:
    """A route whose first move has to change ends with that move.

    Returns the moves of those who are helped by an escort or as overdue, and of the others who are led.
    """
    helped = admitted = 0
    for agent in range(len(places)):
        for step in range(routes.shape[1] if moves[agent] != wishes[agent] else 0):
            routes[agent, step] = moves[agent]
        if moves[agent] >= 0 and moves[agent] != places[agent]:
            helped += is_helped[agent]
            admitted += is_led[agent] and not is_helped[agent]
    return helped, admitted
