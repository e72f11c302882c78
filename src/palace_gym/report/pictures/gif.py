"""A record as an animated GIF."""

import io
import math
from collections.abc import Callable, Iterator

import numpy as np
from matplotlib.collections import EllipseCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from PIL import Image

from palace_gym.compiled import Flags, Ints, Table
from palace_gym.palace.graph import Palace
from palace_gym.record import codes
from palace_gym.record.reader import Record
from palace_gym.report.pictures.floor_picture import FloorPicture, any_letters
from palace_gym.report.pictures.floor_plan import FloorPlan
from palace_gym.report.pictures.palette import COLOURS
from palace_gym.report.pictures.timeline import Timeline, read_timeline, span_of

MOST_FRAMES = 300

_LONGEST_SIDE = 720
_FRAMES_A_STEP = 3  # at most
_MILLISECONDS_A_STEP = 150
_LOOKS = (*codes.PRIORITIES, "fetching", "idle", "trouble")
_FETCHING, _IDLE, _TROUBLE = range(len(codes.PRIORITIES), len(_LOOKS))
_PUTS_DOWN = (codes.JOB_QUEUED, codes.JOB_DONE, codes.JOB_RETURNED)


class _World:
    """What the events so far have left: who carries what, who has crashed, what is shut."""

    def __init__(self, record: Record) -> None:
        self.events: Table = record.events[np.argsort(record.events["step"], kind="stable")]
        self.steps = np.ascontiguousarray(self.events["step"])
        self.seen = 0
        self.carried: Ints = np.full(len(record.start["nodes"]), codes.NONE)
        self.crashed: Flags = np.zeros(len(self.carried), bool)
        self.closed: set[int] = set()
        self.done = 0

    def advance(self, time: int) -> None:
        end = int(np.searchsorted(self.steps, time, "right"))
        for kind, agent, job, value in self.events[self.seen : end][
            ["kind", "agent", "job", "value"]
        ].tolist():
            self.done += kind == codes.JOB_DONE
            if kind == codes.JOB_TAKEN:
                self.carried[agent] = job
            elif kind in _PUTS_DOWN and self.carried[agent] == job:
                self.carried[agent] = codes.NONE
            elif kind == codes.AGENT_CRASHED:
                self.crashed[agent] = True
            elif kind in (codes.EDGES_CLOSED, codes.EDGES_OPENED):
                self.closed ^= {value}
        self.seen = end


def animate(record: Record, span: str | None, on_notice: Callable[[str], None]) -> bytes:
    plan = FloorPlan(Palace.from_dict(record.scenario["palace"]))
    timeline = read_timeline(record, plan.palace.floor.capacity, *span_of(record, span, on_notice))
    steps = timeline.last - timeline.first
    stride = max(1, math.ceil(steps / MOST_FRAMES))
    per_step = min(max(1, MOST_FRAMES // max(1, steps)), _FRAMES_A_STEP)
    if stride > 1:
        on_notice(f"the GIF shows one step in {stride}. For every step, choose {MOST_FRAMES} with --steps.")
    times = [*(np.arange(0, steps * per_step, stride) / per_step).tolist(), steps]
    content = io.BytesIO()
    with any_letters():
        frames = _frames(record, plan, timeline, times)
        duration = _MILLISECONDS_A_STEP // per_step
        next(frames).save(content, "GIF", save_all=True, append_images=frames, duration=duration, loop=0)
    return content.getvalue()


def _frames(record: Record, plan: FloorPlan, timeline: Timeline, times: list[float]) -> Iterator[Image.Image]:
    picture = FloorPicture(plan, _LONGEST_SIDE)
    world = _World(record)
    canvas = picture.canvas
    axes = picture.axes
    looks = to_rgba_array([COLOURS[look] for look in _LOOKS])
    canvas.draw()
    floor = canvas.copy_from_bbox(picture.figure.bbox)
    size = max(0.76, 3 / picture.scale)
    agents = EllipseCollection(size, size, 0, units="xy", offset_transform=axes.transData)
    barriers = PolyCollection([], facecolors=COLOURS["trouble"])
    for collection in (barriers, agents):
        axes.add_collection(collection, autolim=False)
    edges_of = [[plan.palace.edge(*ends) for ends in group] for group in record.manifest["edge_groups"]]
    palette = _palette(np.asarray(canvas.buffer_rgba())[..., :3], looks[:, :3] * 255)
    priorities = np.append(record.jobs["priority"], 0)
    for time in times:
        now = int(time)
        world.advance(timeline.first + now)
        start, end, share = timeline.way(time)
        here, there = plan.seated(*start), plan.seated(*end)
        look = np.where(timeline.claims[now] == codes.NONE, _IDLE, _FETCHING)
        look = np.where(world.carried == codes.NONE, look, priorities[world.carried])
        is_held = codes.IS_HOLD[timeline.reasons[now]]
        agents.set(offsets=here + share[:, None] * (there - here), linewidth=min(2.0, picture.scale / 8))
        agents.set(facecolor=looks[np.where(world.crashed, _TROUBLE, look)])
        agents.set(edgecolor=np.where(is_held[:, None], looks[_TROUBLE], 0))
        closed = [edge for group in sorted(world.closed) for edge in edges_of[group]]
        barriers.set_verts(list(picture.bars(np.array(closed, int))))
        method = " ".join(record.manifest["method"].split())
        picture.caption.set_text(f"{method}   step {timeline.first + now:,}   {world.done:,} jobs done")
        canvas.restore_region(floor)
        for artist in (barriers, agents, picture.caption):
            axes.draw_artist(artist)
        frame = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        yield frame.quantize(palette=palette, dither=Image.Dither.NONE)


def _palette(floor: Ints, looks: Ints) -> Image.Image:
    """One for all frames, so that nothing flickers: the floor's colours, and the agents' fading into it."""
    ground = floor[0, 0]
    shades = [ground + share * (looks - ground) for share in np.linspace(0.15, 1, 12)]
    own = Image.fromarray(np.ascontiguousarray(floor)).quantize(128).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette([*own[: 3 * 128], *np.concatenate(shades).round().astype(int).ravel().tolist()])
    return palette
