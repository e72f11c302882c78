"""A floor plan drawn with Matplotlib."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.text import Text

from palace_gym.compiled import Floats, Ints
from palace_gym.palace.floor import NO_EDGE
from palace_gym.palace.graph import Palace
from palace_gym.report.pictures.floor_plan import CLOSET, LANE_WIDTH, ROOM, WAYPOINT, FloorPlan
from palace_gym.report.pictures.labels import place_labels
from palace_gym.report.pictures.palette import COLOURS, TAGS, WINGS

CAPTION_PIXELS = 30

_DPI = 72  # so that a point is a pixel
_FEW_PLACES = 40  # up to here, every one has its name
_MOST_NAMES = 300
_MARGIN_FOR_NAMES = 90  # pixels
_SIDES = (1200, 3600)  # of a picture to be read, in pixels
_READABLE_SEAT = 11
_MOST_PIXELS_A_SEAT = 48
_KINDS_OF_PLACE = ("parking", "pickup", "dropoff", "charger", "holding", "passthrough", "start")
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


class FloorPicture:
    """Draw more on `axes`, in the plan's units."""

    def __init__(self, plan: FloorPlan, longest_side: int = 1200, is_map: bool = False) -> None:
        """A map is for reading: it has many more names, and a key."""
        self._is_map = is_map and plan.palace.cells is None
        self.plan = plan
        left, top, right, bottom = plan.bounds
        self.scale = min(_MOST_PIXELS_A_SEAT, longest_side / max(right - left, bottom - top))
        margin = _MARGIN_FOR_NAMES * self._is_map
        width = max(480, round((right - left) * self.scale) + 24 + 2 * margin)
        height = round((bottom - top) * self.scale) + 12 + CAPTION_PIXELS + margin
        self.figure = Figure((width / _DPI, height / _DPI), _DPI, facecolor=COLOURS["night"])
        self.canvas: Any = FigureCanvasAgg(self.figure)
        self.axes: Axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        middle = (left + right) / 2
        first = top - (CAPTION_PIXELS + margin / 3) / self.scale
        half_width, half_height = width / 2 / self.scale, height / 2 / self.scale
        if plan.palace.cells is None:
            self._draw_rooms()
            self._draw_names(np.array([middle, first + half_height, half_width, half_height]))
        else:
            self._draw_grid(plan.palace.cells)
        if self._is_map:
            self._draw_key()
        self.axes.set_xlim(middle - half_width, middle + half_width)
        self.axes.set_ylim(first + 2 * half_height, first)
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
        plan = self.plan
        palace = plan.palace
        floor = palace.floor
        tints = to_rgba_array([*(WINGS[wing % len(WINGS)] for wing in range(len(plan.wings))), WINGS[0]])
        line = min(1.5, self.scale / 12)
        self._fill([wing.outline for wing in plan.wings], tints * [1, 1, 1, 0.07], tints * [1, 1, 1, 0.3])
        edges = plan.corridors
        colours = [COLOURS["tunnel" if is_tunnel else "corridor"] for is_tunnel in plan.is_tunnel(edges)]
        ends = plan.places[floor.tail[edges]], plan.places[floor.head[edges]]
        self._fill(_strips(*ends, LANE_WIDTH), colours, colours)
        for block in palace.blocks:
            inside = np.isin(floor.tail[edges], block.nodes) & np.isin(floor.head[edges], block.nodes)
            self._fill(_strips(ends[0][inside], ends[1][inside], LANE_WIDTH), f"{COLOURS['block']}70")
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
        for colour, nodes in self._marked().values():
            self._fill(self.boxes(nodes), f"{colour}60", colour, line)
        self._fill(self.bars(np.array(list(palace.doors), int)), COLOURS["door"])
        for wing, tint in zip(plan.wings, tints, strict=False):
            x, y = min(wing.outline.tolist(), key=lambda point: (round(point[1], 3), point[0]))
            size = 14 if self._is_map else self._font_size
            self._label(wing.name, x + 0.1, y - 0.15, color=tint, va="bottom", weight="bold", fontsize=size)

    def _marked(self) -> dict[str, tuple[str, Ints]]:
        """The kinds of place that the floor has, each with its colour and nodes. The last is drawn on top."""
        palace = self.plan.palace

        def tagged(*tags: str) -> list[int]:
            return [node for tag in tags for node in palace.tags.get(tag, ())]

        kinds = {
            "block": [
                node for block in palace.blocks for node in block.nodes if node not in palace.corridors
            ],
            "parking": tagged("parking"),
            "station": tagged("pickup", "dropoff"),
            "charger": tagged("charger"),
            "device": list(palace.devices),
            "lift": [palace.index[stop] for lift in palace.lifts for stop in lift.stops],
        }
        kinds["block"] = sorted(set(kinds["block"]) - set(kinds["lift"]))
        return {kind: (COLOURS[kind], np.array(nodes, int)) for kind, nodes in kinds.items() if nodes}

    @property
    def _font_size(self) -> float:
        return 11 if self._is_map else min(11, max(7, self.scale))

    def _names(self) -> dict[int, str]:
        """By node, and the most telling first."""
        plan = self.plan
        palace = self.plan.palace
        places = np.flatnonzero(plan.shapes != WAYPOINT).tolist()
        if len(places) > _FEW_PLACES and not self._is_map:
            return {}
        marked = [nodes for kind, (_, nodes) in reversed(self._marked().items()) if kind != "block"]
        nodes = [node for each in marked for node in each.tolist()]
        rooms = np.flatnonzero(plan.shapes == ROOM).tolist()
        nodes += rooms if len(rooms) <= _MOST_NAMES else []
        nodes += places if len(places) <= _FEW_PLACES else []
        names = {node: palace.ids[node] for node in nodes[: 2 * _MOST_NAMES]}
        stations = {
            int(own[0]): tag
            for tag, own in palace.tags.items()
            if len(own) == 1 and tag not in _KINDS_OF_PLACE
        }
        for node, tag in stations.items():
            if self._is_map and node in names and tag != names[node]:
                names[node] += f" ({tag})"
        for lift in palace.lifts:
            for stop in lift.stops:
                node = palace.index[stop]
                names[node] = f"{stop} ({lift.id})" if plan.shapes[node] == ROOM else lift.id
        return names

    def _draw_names(self, frame: Floats) -> None:
        plan = self.plan
        labels = {
            node: self._label(name, 0, 0, ha="center", va="center", fontsize=self._size_of_name(node))
            for node, name in self._names().items()
        }
        if not labels:
            return
        with any_letters():
            extents = [label.get_window_extent(self.canvas.get_renderer()) for label in labels.values()]
        sizes = np.array([(extent.width + 4, extent.height + 1) for extent in extents]) / 2 / self.scale
        boxes = np.hstack([plan.places, plan.halves])
        floor = plan.palace.floor
        starts = plan.places[floor.tail[plan.corridors]]
        lanes = np.linspace(starts, plan.places[floor.head[plan.corridors]], 5).reshape(-1, 2)
        centres = place_labels(boxes[list(labels)], sizes, boxes[plan.shapes != WAYPOINT], lanes, frame)
        leaders = []
        for (node, label), centre, size in zip(labels.items(), centres, sizes, strict=True):
            if np.isnan(centre).any():
                label.remove()
                continue
            label.set_position(tuple(centre))
            nearest = plan.places[node].clip(centre - size, centre + size)
            leaders.append([nearest.clip(*(plan.places[node] + _CORNERS[::2] * plan.halves[node])), nearest])
        self.axes.add_collection(LineCollection(leaders, colors=COLOURS["faint"], linewidths=0.7))

    def _size_of_name(self, node: int) -> float:
        return 9 if self.plan.shapes[node] == CLOSET else 11

    def _draw_key(self) -> None:
        plan = self.plan
        colours = {kind: colour for kind, (colour, _) in self._marked().items()}
        colours |= {"door": COLOURS["door"]} if plan.palace.doors else {}
        if colours:
            patches = [Patch(color=colour, label=kind) for kind, colour in colours.items()]
            self.axes.legend(
                handles=patches,
                loc="lower right",
                ncols=len(patches),
                frameon=False,
                labelcolor=COLOURS["text"],
            )
        if plan.metres:
            left, _, right, bottom = plan.bounds
            metres = 10 ** np.floor(np.log10((right - left) * plan.metres / 3))
            end = left + metres / plan.metres
            y = bottom + _MARGIN_FOR_NAMES / 5 / self.scale
            self.axes.plot([left, end], [y, y], color=COLOURS["text"], marker="|", linewidth=1)
            self._label(f"{metres:g} m", end + 6 / self.scale, y, va="center")

    def _label(self, text: str, x: float, y: float, **style: object) -> Text:
        halo = [withStroke(linewidth=2.5, foreground=COLOURS["night"])]
        label = self.axes.text(x, y, " ".join(text.split())[:48], parse_math=False, path_effects=halo)
        label.set(**({"color": COLOURS["text"], "fontsize": self._font_size} | style))
        return label


def draw_floor(palace: Palace, format: str = "png", caption: str = "") -> bytes:
    """A picture of a floor, in a format that Matplotlib writes."""
    plan = FloorPlan(palace)
    left, top, right, bottom = plan.bounds
    wanted = _READABLE_SEAT * max(right - left, bottom - top) if plan.metres or palace.lifts else 0
    picture = FloorPicture(plan, int(np.clip(wanted, *_SIDES)), is_map=True)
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
