"""The world as text: a grid as its map, a graph as a list of the nodes where something is."""

from collections import Counter, defaultdict

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.palace.graph import Palace
from palace_gym.record.codes import CLEAR, NONE, agent_name
from palace_gym.world.state import State

_FREE, _CARRYING, _HELD, _DOWN = range(4)
_LETTERS = np.array(list("aAhx"))
_WORDS = ("", " (carrying)", " (held)", " (down)")


def as_text(palace: Palace, state: State) -> str:
    agents = state.agents
    is_down = state.bodies["down_until"] > state.step
    looks = np.select(
        [is_down, agents["held"] != CLEAR, agents["carrying"]], [_DOWN, _HELD, _CARRYING], _FREE
    )
    if palace.cells is not None:
        marks = np.full(len(palace) + 1, ".")
        marks[-1], marks[places_of_work(state)] = "#", "*"
        marks[agents["node"]] = _LETTERS[looks]
        return "\n".join([headline(state), *("".join(row) for row in marks[palace.cells])])
    present = defaultdict(list)
    for agent, node in enumerate(agents["node"].tolist()):
        present[node].append(agent_name(agent) + _WORDS[looks[agent]])
    for node, count in Counter(state.jobs["target"][state.jobs["open"]].tolist()).items():
        present[node].append(f"{count} open job{'s' * (count > 1)}")
    lines = [f"{palace.ids[node]}: {', '.join(present[node])}" for node in sorted(present)]
    return "\n".join([headline(state), *lines])


def headline(state: State) -> str:
    clock = state.clock[0]
    return f"step {state.step:,}: {clock['completed']:,} of {clock['released']:,} jobs completed"


def places_of_work(state: State) -> Ints:
    """The nodes where a job is on offer, or that an agent is making for."""
    targets = state.agents["target"]
    return np.union1d(state.jobs["target"][state.jobs["open"]], targets[targets != NONE])
