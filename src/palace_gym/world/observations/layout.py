"""Where each thing stands in an observation, and what each action means."""

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.record import codes

# After WAIT (0) and a move through each port come these.
DEEDS = (codes.QUEUE_RUN, codes.START_RUN, codes.READ)

KINDS_SHOWN = 4  # saved policies rest on this width, so a later kind of job shows as a delivery

# An agent's own fields and their widths. They open every observation.
OWN_FIELDS = {
    "has_target": 1,
    "distance": 1,
    "carrying": 1,
    "kind": KINDS_SHOWN,
    "priority": 1,
    "slack": 1,
    "on_arrival": len(DEEDS),
    "held": 1,
    "held_for": 1,
    "stalled": 1,
    "here": 1,
}
*_STARTS, OWN_SIZE = np.cumsum([0, *OWN_FIELDS.values()]).tolist()
HAS_TARGET, DISTANCE, CARRYING, KIND, PRIORITY, SLACK, ON_ARRIVAL, HELD, HELD_FOR, STALLED, HERE = _STARTS

# A value for each port. The window has the first two only.
PORT_FIELDS = ("open", "closer", "door", "success", "traversal", "counterflow", "recency", "work")
OPEN, CLOSER, DOOR, SUCCESS, TRAVERSAL, COUNTERFLOW, RECENCY, WORK = range(len(PORT_FIELDS))
WINDOW_PORT_FIELDS = 2

RING_FIELDS = ("occupancy", "waiting")  # [ring, port]
PLANES = ("walls", "agents", "target")  # [y, x]
_SIGNED = ("slack", "closer")


def ports_layout(ports: int, radius: int) -> dict[str, slice]:
    return slices(OWN_FIELDS | dict.fromkeys(PORT_FIELDS, ports) | dict.fromkeys(RING_FIELDS, radius * ports))


def window_layout(ports: int, radius: int) -> dict[str, slice]:
    by_port = dict.fromkeys(PORT_FIELDS[:WINDOW_PORT_FIELDS], ports)
    return slices(OWN_FIELDS | by_port | dict.fromkeys(PLANES, (2 * radius + 1) ** 2))


def slices(widths: dict[str, int]) -> dict[str, slice]:
    ends = np.cumsum(list(widths.values())).tolist()
    return {name: slice(end - width, end) for (name, width), end in zip(widths.items(), ends, strict=True)}


def lowest_values(layout: dict[str, slice]) -> Floats:
    """The highest are all 1."""
    lowest = [np.full(part.stop - part.start, -(name in _SIGNED)) for name, part in layout.items()]
    return np.concatenate(lowest).astype(np.float32)
