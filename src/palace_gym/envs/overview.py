"""The whole world as one row of numbers, for a central critic."""

import numpy as np
from gymnasium import spaces

from palace_gym.compiled import Floats, Ints
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE, STAT
from palace_gym.world.observations.layout import slices
from palace_gym.world.state import State

_BY_NODE = ("occupancy", "targets", "open_jobs")
_BY_AGENT = ("node", "target", "carrying", "priority", "down")


def overview_layout(nodes: int, agents: int) -> dict[str, slice]:
    return slices({"time": 1} | dict.fromkeys(_BY_NODE, nodes) | dict.fromkeys(_BY_AGENT, agents))


def overview_space(layout: dict[str, slice]) -> spaces.Box:
    return spaces.Box(0, 1, (max(part.stop for part in layout.values()),))


def overview(floor: Floor, state: State, claims: Ints, layout: dict[str, slice]) -> Floats:
    """Every value is from 0 to 1. A smaller floor or team than the layout's leaves zeros."""
    agents = state.agents
    jobs = state.jobs
    nodes = len(floor.capacity)
    slots = np.where(agents["carrying"], agents["job"], claims)
    targets = np.where(slots == NONE, agents["rest"], jobs["target"][slots])

    def tally(places: Ints) -> Floats:
        counts = np.bincount(places, minlength=nodes)
        return counts / (counts + 1)

    parts = [
        np.array([state.step / state.clock["horizon"][0]]),
        np.bincount(agents["node"], minlength=nodes) / floor.capacity,
        tally(targets[targets != NONE]),
        tally(jobs["target"][jobs["open"]]),
        (agents["node"] + 1) / nodes,
        (targets + 1) / nodes,
        agents["carrying"],
        np.where(slots == NONE, 0, (jobs["priority"][slots] + 1) / (STAT + 1)),
        state.bodies["down_until"] > state.step,
    ]
    row = np.zeros(layout[_BY_AGENT[-1]].stop, np.float32)
    for field, values in zip(layout.values(), parts, strict=True):
        row[field][: len(values)] = values
    return row.clip(0, 1)
