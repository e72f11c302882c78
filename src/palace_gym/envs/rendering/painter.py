"""The world as a picture, in the manner of the replays."""

from typing import Any

import numpy as np
from matplotlib.collections import EllipseCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from numpy.typing import NDArray

from palace_gym.compiled import Ints
from palace_gym.envs.rendering.text import headline, places_of_work
from palace_gym.palace.floor import Floor
from palace_gym.palace.graph import Palace
from palace_gym.record import codes
from palace_gym.report.pictures.floor_picture import FloorPicture, any_letters
from palace_gym.report.pictures.floor_plan import MOST_SEATS, FloorPlan
from palace_gym.report.pictures.palette import COLOURS
from palace_gym.world.state import State

_LONGEST_SIDE = 720
_LOOKS = to_rgba_array([COLOURS[look] for look in (*codes.PRIORITIES, "fetching", "idle", "trouble")])
_FETCHING, _IDLE, _TROUBLE = range(len(codes.PRIORITIES), len(_LOOKS))


class Painter:
    """It draws the floor once, and for each frame only what changes."""

    def __init__(self, palace: Palace) -> None:
        self.picture = picture = FloorPicture(FloorPlan(palace), _LONGEST_SIDE)
        with any_letters():
            picture.canvas.draw()
        self.background = picture.canvas.copy_from_bbox(picture.figure.bbox)
        size = max(0.76, 3 / picture.scale)
        self.work = PolyCollection([], facecolors=COLOURS["lane"], alpha=0.25)
        self.closures = PolyCollection([], facecolors=COLOURS["trouble"])
        self.agents = EllipseCollection(size, size, 0, units="xy", offset_transform=picture.axes.transData)
        for collection in (self.work, self.closures, self.agents):
            picture.axes.add_collection(collection, autolim=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Painter, (self.picture.plan.palace,)

    def paint(self, floor: Floor, state: State) -> NDArray[np.uint8]:
        """[y, x, (red, green, blue)]"""
        picture, agents = self.picture, state.agents
        looks = np.select(
            [state.bodies["down_until"] > state.step, agents["carrying"], agents["job"] != codes.NONE],
            [_TROUBLE, agents["priority"], _FETCHING],
            _IDLE,
        )
        self.work.set_verts(list(picture.boxes(places_of_work(state))))
        self.closures.set_verts(list(picture.bars(np.flatnonzero(state.obstructed["is_closed"]))))
        self.agents.set(
            offsets=picture.plan.seated(agents["node"], _seats(agents["node"], floor)),
            facecolor=_LOOKS[looks],
            edgecolor=np.where((agents["held"] != codes.CLEAR)[:, None], _LOOKS[_TROUBLE], 0),
            linewidth=min(2.0, picture.scale / 8),
        )
        picture.caption.set_text(headline(state))
        picture.canvas.restore_region(self.background)
        for artist in (self.work, self.closures, self.agents, picture.caption):
            picture.axes.draw_artist(artist)
        return np.asarray(picture.canvas.buffer_rgba())[..., :3].copy()


def _seats(nodes: Ints, floor: Floor) -> Ints:
    """Those who share a node take its seats in turn."""
    order = np.argsort(nodes, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(nodes)) - np.searchsorted(nodes[order], nodes[order])
    return np.asarray(turns % np.minimum(floor.capacity[nodes], MOST_SEATS))
