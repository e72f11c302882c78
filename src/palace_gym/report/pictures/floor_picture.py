"""A floor plan drawn with Matplotlib."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from palace_gym.compiled import Floats, Ints
from palace_gym.palace.floor import NO_EDGE
from palace_gym.palace.graph import Palace
from palace_gym.report.pictures.floor_plan import CLOSET, LANE_WIDTH, WAYPOINT, FloorPlan
from palace_gym.report.pictures.palette import COLOURS, TAGS, WINGS

CAPTION_PIXELS = 30

_DPI = 72  # so that a point is a pixel
_MOST_LABELS = 40
_MOST_PIXELS_A_SEAT = 48
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class FloorPicture:
    """Draw more on `axes`, in the plan's units."""

    def __init__(self, plan: FloorPlan, longest_side: int = 1200) -> None:
        self.plan = plan
        left, top, right, bottom = plan.bounds
        self.scale = min(_MOST_PIXELS_A_SEAT, longest_side / max(right - left, bottom - top))
        width = max(480, round((right - left) * self.scale) + 24)
        height = round((bottom - top) * self.scale) + 12 + CAPTION_PIXELS
        self.figure = Figure((width / _DPI, height / _DPI), _DPI, facecolor=COLOURS["night"])
        self.canvas: Any = FigureCanvasAgg(self.figure)
        self.axes: Axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        if plan.palace.cells is None:
            self._draw_rooms()
        else:
            self._draw_grid(plan.palace.cells)
        middle, first = (left + right) / 2, top - CAPTION_PIXELS / self.scale
        self.axes.set_xlim(middle - width / 2 / self.scale, middle + width / 2 / self.scale)
        self.axes.set_ylim(first + height / self.scale, first)
        self.caption = self.figure.text(
            12 / width, 1 - 20 / height, "", color=COLOURS["text"], fontsize=13, parse_math=False
        )

    def bars(self, edges: Ints) -> Floats:
        """Shapes that lie across these floor edges, as doors do."""
        middle, direction = self.plan.along(edges)
        return _strips(middle - 0.1 * direction, middle + 0.1 * direction, LANE_WIDTH + 0.2)

    def boxes(self, nodes: Ints) -> Floats:
        return np.asarray(self.plan.places[nodes, None] + _CORNERS * self.plan.halves[nodes, None])

    def save(self, format: str) -> bytes:
        content = io.BytesIO()
        with any_letters():
            self.figure.savefig(content, format=format, dpi=_DPI)
        return content.getvalue()

    def _fill(
        self, shapes: Floats | list[Floats], faces: object, edges: object = "none", width: float = 1
    ) -> None:
        collection = PolyCollection(list(shapes), linewidths=width, joinstyle="round")
        collection.set(facecolor=faces, edgecolor=edges)
        self.axes.add_collection(collection)

    def _draw_grid(self, cells: Ints) -> None:
        colours = np.tile(to_rgb(COLOURS["ground"]), (len(self.plan.palace) + 1, 1))
        for tag, nodes in self.plan.palace.tags.items():
            colours[nodes] = to_rgb(TAGS[tag])
        colours[-1] = to_rgb(COLOURS["wall"])
        self.axes.imshow(colours[cells].astype(np.float32), aspect="auto", interpolation="antialiased")

    def _draw_rooms(self) -> None:
        plan, palace, floor = self.plan, self.plan.palace, self.plan.palace.floor
        tints = to_rgba_array([*(WINGS[wing % len(WINGS)] for wing in range(len(plan.wings))), WINGS[0]])
        line = min(1.5, self.scale / 12)
        self._fill([wing.outline for wing in plan.wings], tints * [1, 1, 1, 0.07], tints * [1, 1, 1, 0.3])
        edges = plan.corridors
        colours = [COLOURS["tunnel" if is_tunnel else "corridor"] for is_tunnel in plan.is_tunnel(edges)]
        ends = plan.places[floor.tail[edges]], plan.places[floor.head[edges]]
        self._fill(_strips(*ends, LANE_WIDTH), colours, colours)
        middle, direction = plan.along(edges[floor.reverse[edges] == NO_EDGE])
        arrows = np.concatenate(
            [
                _strips(middle - 0.15 * direction, middle, 0.4)[:, [0, 3]],
                (middle + 0.15 * direction)[:, None],
            ],
            axis=1,
        )
        self._fill(arrows, COLOURS["faint"])
        rooms = np.flatnonzero(plan.shapes != WAYPOINT)
        walls = tints[plan.wing_of[rooms]] * [1, 1, 1, 0.7]
        self._fill(self.boxes(rooms), COLOURS["room"], walls, line)
        self._fill(
            self.boxes(np.array(list(palace.devices), int)), f"{COLOURS['device']}40", COLOURS["device"], line
        )
        self._fill(self.bars(np.array(list(palace.doors), int)), COLOURS["door"])
        for wing, tint in zip(plan.wings, tints, strict=False):
            x, y = min(wing.outline.tolist(), key=lambda point: (round(point[1], 3), point[0]))
            self._label(wing.name, x + 0.1, y - 0.15, color=tint, va="bottom", weight="bold")
        if len(rooms) <= _MOST_LABELS:
            for node in rooms.tolist():
                (x, y), size = plan.places[node], 9 if plan.shapes[node] == CLOSET else 11
                self._label(
                    palace.ids[node], x, y + plan.halves[node, 1] + 0.1, ha="center", va="top", fontsize=size
                )

    def _label(self, text: str, x: float, y: float, **style: object) -> None:
        halo = [withStroke(linewidth=2.5, foreground=COLOURS["night"])]
        label = self.axes.text(x, y, " ".join(text.split())[:40], parse_math=False, path_effects=halo)
        label.set(**({"color": COLOURS["text"], "fontsize": min(11, max(7, self.scale))} | style))


def draw_floor(palace: Palace, format: str = "png", caption: str = "") -> bytes:
    """A picture of a floor, in a format that Matplotlib writes."""
    picture = FloorPicture(FloorPlan(palace))
    picture.caption.set_text(caption)
    return picture.save(format)


@contextmanager
def any_letters() -> Iterator[None]:
    """A name may hold letters that the font lacks; a box in their place is warning enough."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _strips(start: Floats, end: Floats, width: float) -> Floats:
    along = end - start
    across = along[:, ::-1] * [-1, 1] * (width / 2) / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-12)
    return np.stack([start + across, end + across, end - across, start - across], axis=1)
