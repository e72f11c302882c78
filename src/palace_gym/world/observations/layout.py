"""Where each thing stands in an observation, and what each action means."""

from dataclasses import dataclass
from functools import cached_property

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

OFFERS = 8  # the jobs that an agent can choose among
OFFER_FIELDS = ("offer", "offer_distance", "offer_priority", "offer_slack", "offer_claimed")  # [offer]
BELIEF_SIZE = 6  # the values of `fleet_memory.beliefs.OBSERVED`
SENDERS = 4  # the others that an agent listens to

DEFAULT_RADII = {"ports": 2, "window": 5, "text": 2}
_SIGNED = ("slack", "closer", "facing", "offer_slack", "sender_offset", "messages")


@dataclass(frozen=True)
class Format:
    """A policy's inputs and outputs. It fits every floor that has no more ports."""

    observation: str
    radius: int
    ports: int
    facing: bool = False
    beliefs: bool = False
    chooses_jobs: bool = False
    messages: int = 0  # the numbers in one

    @cached_property
    def layout(self) -> dict[str, slice]:
        """Words are made from the fields of `ports`."""
        ports, radius = self.ports, self.radius
        if self.observation == "window":
            widths = OWN_FIELDS | dict.fromkeys(PORT_FIELDS[:WINDOW_PORT_FIELDS], ports)
            widths |= dict.fromkeys(PLANES, (2 * radius + 1) ** 2)
        else:
            widths = OWN_FIELDS | dict.fromkeys(PORT_FIELDS, ports)
            widths |= dict.fromkeys(RING_FIELDS, radius * ports)
        if self.facing:
            widths["facing"] = ports
        if self.beliefs:
            widths["belief"] = BELIEF_SIZE
        if self.chooses_jobs:
            widths |= dict.fromkeys(OFFER_FIELDS, OFFERS)
        if self.messages:
            widths |= {"heard": SENDERS, "sender_offset": 2 * SENDERS, "messages": self.messages * SENDERS}
        return slices(widths)

    @cached_property
    def lowest(self) -> Floats:
        """Each value's. The highest are all 1."""
        parts = [np.full(part.stop - part.start, -(name in _SIGNED)) for name, part in self.layout.items()]
        return np.concatenate(parts).astype(np.float32)

    @cached_property
    def first_claim(self) -> int:
        """The action that claims the first offer."""
        return 1 + self.ports + len(DEEDS)

    @cached_property
    def actions(self) -> int:
        return self.first_claim + OFFERS * self.chooses_jobs


def slices(widths: dict[str, int]) -> dict[str, slice]:
    ends = np.cumsum(list(widths.values())).tolist()
    return {name: slice(end - width, end) for (name, width), end in zip(widths.items(), ends, strict=True)}
