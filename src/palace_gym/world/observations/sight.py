"""The arrays that observations are written to, and with."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Floats, Ints, inlined
from palace_gym.palace.graph import Palace
from palace_gym.record.codes import NONE, WAIT
from palace_gym.world.observations.layout import DEEDS, Format
from palace_gym.world.observations.window import Window, new_window, no_window


class Sight(NamedTuple):
    """A row for each agent."""

    observations: Floats
    masks: Ints  # [agent, action]
    decisions: Ints  # [agent, action]: what the action would propose
    gains: Ints  # [agent, action]: how many moves closer to its target that would bring it


class SensingBuffers(NamedTuple):
    """The format as kernels need it, and scratch arrays that are clean between calls."""

    radius: int
    ports: int
    facing: int  # where that field begins, or NONE
    window: Window
    present: Ints  # [node]: the agents there, while only some are in sight
    crowd: Ints  # [node]: the agents seen there
    startable: Flags  # [node]: its device waits to be started
    seen: Flags  # [node]
    queue: Ints
    nearby: Ints  # the nodes in one agent's sight


def new_sensing_buffers(palace: Palace, format: Format) -> SensingBuffers:
    present, crowd, queue, nearby = np.zeros((4, len(palace)), np.int32)
    startable, seen = np.zeros((2, len(palace)), np.bool_)
    facing = format.layout["facing"].start if format.facing else NONE
    is_window = format.observation == "window" and palace.cells is not None
    window = new_window(palace.cells, format.radius) if is_window else no_window()  # type: ignore[arg-type]
    return SensingBuffers(
        format.radius, format.ports, facing, window, present, crowd, startable, seen, queue, nearby
    )


def new_sight(format: Format, *shape: int) -> Sight:
    """Of agents that can only wait."""
    by_action = (*shape, format.actions)
    masks = np.zeros(by_action, np.int8)
    masks[..., 0] = 1
    observations = np.zeros((*shape, len(format.lowest)), np.float32)
    decisions = np.full(by_action, WAIT, np.int32)
    decisions[..., 1 + format.ports : format.first_claim] = DEEDS
    return Sight(observations, masks, decisions, np.zeros(by_action, np.int32))


@inlined
def squashed(value: float, half: float) -> float:
    return value / (abs(value) + half)
