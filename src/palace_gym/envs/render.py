"""The world at a glance, as text or as a picture."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from palace_gym.compiled import Floats, Ints
from palace_gym.palace.graph import Palace
from palace_gym.record import codes
from palace_gym.record.codes import NONE, agent_name
from palace_gym.world.state import State

FREE, CARRYING, HELD, DOWN = range(4)
_LETTERS = "aAhx"
_WORDS = ("", " (carrying)", " (held)", " (down)")
_COLOURS = np.array([(86, 180, 233), (0, 114, 178), (213, 94, 0), (0, 0, 0)], np.uint8)
_WALL, _FLOOR, _WORK = (90, 90, 90), (255, 255, 255), (240, 228, 66)
_PIXELS = 512  # a picture's longer side, about
_MOST_LAID_OUT = 400  # nodes; more go on a circle, since a layout takes their square in time


def as_text(palace: Palace, state: State) -> str:
    clock, looks = state.clock[0], _looks(state)
    lines = [f"step {state.step}: {clock['completed']} of {clock['released']} jobs completed"]
    if palace.cells is not None:
        marks = np.full(len(palace) + 1, ".")
        marks[-1], marks[_work(state)] = "#", "*"
        marks[state.agents["node"]] = np.array(list(_LETTERS))[looks]
        return "\n".join(lines + ["".join(row) for row in marks[palace.cells]])
    present = defaultdict(list)
    for agent, node in enumerate(state.agents["node"].tolist()):
        present[node].append(agent_name(agent) + _WORDS[looks[agent]])
    for node, count in zip(
        *np.unique(state.jobs["target"][state.jobs["open"]], return_counts=True), strict=True
    ):
        present[int(node)].append(f"{count} open job{'s' * int(count > 1)}")
    return "\n".join(lines + [f"{palace.ids[node]}: {', '.join(present[node])}" for node in sorted(present)])


class Painter:
    def __init__(self, palace: Palace) -> None:
        self.palace, self.positions = palace, _positions(palace)

    def paint(self, state: State) -> NDArray[np.uint8]:
        """[y, x, (red, green, blue)]"""
        cells = self.palace.cells
        if cells is None:
            return self._paint_graph(state)
        colours = np.full((len(self.palace) + 1, 3), _FLOOR, np.uint8)
        colours[-1], colours[_work(state)] = _WALL, _WORK
        colours[state.agents["node"]] = _COLOURS[_looks(state)]
        zoom = max(1, _PIXELS // max(cells.shape))
        return np.asarray(colours[cells].repeat(zoom, axis=0).repeat(zoom, axis=1))

    def _paint_graph(self, state: State) -> NDArray[np.uint8]:
        from matplotlib.backends.backend_agg import FigureCanvasAgg  # slow to import
        from matplotlib.collections import LineCollection
        from matplotlib.figure import Figure

        floor, positions, places = self.palace.floor, self.positions, state.agents["node"]
        canvas = FigureCanvasAgg(Figure(figsize=(8, 8), dpi=_PIXELS / 8))
        axes = canvas.figure.add_axes((0, 0, 1, 1), aspect="equal", adjustable="datalim")
        axes.set_axis_off()
        axes.invert_yaxis()
        ends = np.stack([positions[floor.tail], positions[floor.head]], axis=1)
        axes.add_collection(LineCollection(list(ends), colors="0.75", zorder=0))
        area = min(700, 40_000 / len(positions))
        colours = np.full((len(positions), 3), 225)
        colours[_work(state)] = _WORK
        axes.scatter(positions[:, 0], positions[:, 1], s=area, c=colours / 255, linewidths=0)
        # Agents that share a node stand in a ring on it.
        sharing = np.bincount(places)[places]
        turn = 2 * np.pi * np.argsort(np.argsort(places, kind="stable")) / sharing
        ring = (sharing > 1) * np.ptp(positions, axis=0).max() * area**0.5 / 1_500
        x, y = positions[places].T + ring * np.array([np.cos(turn), np.sin(turn)])
        axes.scatter(x, y, s=area / 6, c=_COLOURS[_looks(state)] / 255, linewidths=0)
        canvas.draw()  # type: ignore[no-untyped-call]
        return np.array(canvas.buffer_rgba())[..., :3].copy()  # type: ignore[no-untyped-call]


def _looks(state: State) -> Ints:
    agents, is_down = state.agents, state.bodies["down_until"] > state.step
    return np.select(
        [is_down, agents["held"] != codes.CLEAR, agents["carrying"]], [DOWN, HELD, CARRYING], FREE
    )


def _work(state: State) -> Ints:
    """The nodes where a job is on offer, or that an agent is making for."""
    targets = state.agents["target"]
    return np.concatenate([state.jobs["target"][state.jobs["open"]], targets[targets != NONE]])


def _positions(palace: Palace) -> Floats:
    if np.isfinite(palace.positions).all():
        return palace.positions
    import networkx as nx

    graph = nx.from_scipy_sparse_array(palace.floor.graph())
    placed = nx.kamada_kawai_layout(graph) if len(palace) <= _MOST_LAID_OUT else nx.circular_layout(graph)
    return np.array([placed[node] for node in range(len(palace))])
