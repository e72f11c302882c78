"""A site as a scenario for a person to edit: the settings first, then a line for each place and lane."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from palace_gym.scenario.importers.sites.site import DROPOFF, PASSTHROUGH, PICKUP, Lane, Place, Site, lowest
from palace_gym.scenario.importers.sites.writing.robots import Robots, choose_robots, seconds
from palace_gym.scenario.importers.sites.writing.work import Work, choose_work
from palace_gym.scenario.importers.sites.writing.yaml_text import comment, flow, wrapped
from palace_gym.scenario.spec.scenario import SCENARIO_FORMAT
from palace_gym.world.rules import MAX_TOKENS, PERMISSIONS

_FEW_AGENTS = 3
_ROUND = 1_000  # steps; one round is what a scenario runs by default
_DWELL = 15.0
_SLACK = {"STAT": 600, "URGENT": 1800, "ROUTINE": 3600}
_ANY_DOOR = "door"
_START = "start"
_NOTES = {
    "motion": "in m/s and metres",
    "battery": "`range` is in moves",
    "slack": "beyond its trip, for a job with no deadline",
}


class ScenarioText:
    """Adds to the site's lists what it has to assume or leave out."""

    def __init__(
        self, site: Site, origin: str, speed: float | None, step_seconds: float | None, log: str | None
    ) -> None:
        """`origin` names the floor's file, and `log` is the path of a job log from the scenario's folder."""
        self.site = site
        self.origin = origin
        self.log = log
        self.work: Work = choose_work(site)
        self.robots: Robots = choose_robots(site, speed, step_seconds, self.work.region)
        self.agents = site.fleet.size or max(1, min(_FEW_AGENTS, site.counts()["places"] // 8))
        self.doors = self._doors()
        site.leave_out("That robots may not wait at", site.tagged(PASSTHROUGH))
        if self.robots.speed:
            site.assumed.append(f"Loading and unloading take {_DWELL:g} s each. Set the jobs' dwells.")

    def text(self) -> str:
        return "\n".join([*self._header(), *self._settings(), *self._floor()]) + "\n"

    def _doors(self) -> dict[str, str]:
        """The token that each door asks for."""
        names = [lane.door for lane in self.site.lanes if lane.door]
        names += [place.keys["requires"] for place in self.site.places.values() if "requires" in place.keys]
        self.site.assume("These doors open for every robot, and take no time", names)
        has_many = len(set(names)) > MAX_TOKENS
        return {name: _ANY_DOOR if has_many else name for name in names}

    def _header(self) -> Iterator[str]:
        site = self.site
        yield comment(f"Imported from {self.origin}. Edit it freely.")
        for title, texts in (
            ("Note", self.work.remarks),
            ("Assumed", site.assumed),
            ("Left out", site.left_out),
        ):
            if texts:
                yield f"#\n# {title}:"
                yield from (comment(text, "- ") for text in texts)

    def _settings(self) -> Iterator[str]:
        robots = self.robots
        yield f"\nformat: {SCENARIO_FORMAT}"
        yield f"description: {flow(f'The {self.site.format} {self.origin}')}"
        if robots.step_seconds:
            yield f"step_seconds: {flow(robots.step_seconds)}"
        if not self.log and (steps := self._steps_for_trips()) > _ROUND:
            yield f"steps: {steps}    # remove this to run a job log to its end"
        keys = robots.keys
        if robots.speed and robots.step_seconds:
            keys = keys | {"slack": {priority: seconds(time) for priority, time in _SLACK.items()}}
        for key, value in keys.items():
            yield f"{key}: {flow(value)}    # {_NOTES[key]}"
        yield f"agents: {flow(self._agents())}"
        yield from self._jobs()
        if self.doors:
            yield "policy:\n  roles:\n    robot:"
            yield wrapped("      actions: ", list(PERMISSIONS))
            yield wrapped("      tokens: ", list(dict.fromkeys(self.doors.values())))

    def _steps_for_trips(self) -> int:
        """Enough for a few of the longest, in round thousands."""
        speed = self.robots.speed
        step_seconds = self.robots.step_seconds
        grid = self.site.grid
        if not speed or not step_seconds:
            return 0
        if grid:
            metres = 6 * (len(grid.rows) + len(grid.rows[0])) * grid.cell
        else:
            lengths = [lane.length or 0 for lane in self.site.lanes]
            # A tenth of a run without a delivery counts as a stall, so it must outlast a lane's round trip.
            metres = max(2 * sum(lengths), 25 * max(lengths))
        return _ROUND * min(100, math.ceil(metres / speed / step_seconds / _ROUND))

    def _agents(self) -> dict[str, Any]:
        if not self.work.pickups and not self.site.grid:
            return {"count": 1, "start": [self.site.lanes[0].source]}
        return {"count": self.agents} | ({"start": _START} if self.work.has_rival else {})

    def _jobs(self) -> Iterator[str]:
        work = self.work
        yield "jobs:"
        if self.log:
            yield f"  file: {flow(self.log)}"
            yield "  # columns: {released: Created, at: From, to: To, deadline: Due}    # ours: the log's"
        elif work.pickups or self.site.grid:
            yield "  kind: deliver    # endless; for a log, put `file: week.csv` for `kind`, `at` and `to`"
            yield from self._ends()
        else:
            lane = self.site.lanes[0]
            yield f"  list: [{flow({'at': lane.source, 'to': lane.target})}]"
            return
        if self.robots.speed:
            yield f"  pickup_dwell: {seconds(_DWELL)}\n  dropoff_dwell: {seconds(_DWELL)}"

    def _ends(self) -> Iterator[str]:
        """Where endless deliveries go: by tag if that says it, and on a grid anywhere."""
        work = self.work
        if work.pickups and work.pickups == work.dropoffs != self.site.tagged(PICKUP):
            yield wrapped("  at: &stops ", work.pickups)
            yield "  to: *stops"
        elif work.pickups:
            for key, tag, places in (("at", PICKUP, work.pickups), ("to", DROPOFF, work.dropoffs)):
                yield f"  {key}: {tag}" if places == self.site.tagged(tag) else wrapped(f"  {key}: ", places)

    def _floor(self) -> Iterator[str]:
        site = self.site
        yield "palace:"
        if site.grid:
            yield "  grid:"
            yield from (f'    - "{row}"' for row in site.grid.rows)
            return
        if site.lifts:
            yield "  lifts:    # `ride` is the time between adjacent stops"
            for lift in site.lifts:
                keys = {"id": lift.id, "stops": lift.stops, "ride": seconds(lift.ride), "capacity": 1}
                yield f"    - {flow(keys)}"
        if site.blocks or site.lifts:
            yield "  blocks:"
            for block in site.blocks:
                limit = {"same_direction": True} if block.same_direction else {"capacity": 1}
                yield f"    - {flow({'id': block.id, 'places': block.places} | limit)}"
            for lift in site.lifts:
                yield f"    - {flow({'id': f'{lift.id} cabin', 'places': lift.stops, 'capacity': 1})}"
        starts = set(self.work.region if self.work.has_rival else ())
        yield "  nodes:"
        yield from (f"    - {flow(self._node(place, place.id in starts))}" for place in site.places.values())
        yield "  edges:"
        yield from map(self._edge_line, site.lanes)

    def _node(self, place: Place, is_start: bool) -> dict[str, Any]:
        node = replace(place, tags=place.tags + [_START] * is_start).as_node()
        node |= {axis: round(node[axis], 3) for axis in "xy" if axis in node}
        if "requires" in node:
            node["requires"] = self.doors[node["requires"]]
        return node if place.is_named else node | {"kind": "junction"}

    def _edge_line(self, lane: Lane) -> str:
        speed = self.robots.speed or 0
        limit = lowest([lane.speed, speed * (lane.speed_share or 0)])
        door = self.doors.get(lane.door or "")
        edge = replace(
            lane,
            length=lane.length and round(lane.length, 3),
            speed=limit and float(f"{limit:.3g}"),
            door=door,
        )
        return f"    - {flow(edge.as_edge())}" + (
            f"    {comment(lane.door)}" if lane.door and lane.door != door else ""
        )
