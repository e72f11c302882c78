"""A scenario's jobs, as the tables that the world releases them from."""

import math
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from palace_gym.compiled import Ints, frozen
from palace_gym.errors import InputError, unknown
from palace_gym.files.yaml_file import KeyPath, Source
from palace_gym.palace.nearest import nearest_sources
from palace_gym.record import codes
from palace_gym.record.codes import KINDS, LISTED, NONE, PRIORITIES, agent_name
from palace_gym.scenario import feasibility
from palace_gym.scenario.spec.jobs import ListedJob, Slack, StreamSpec
from palace_gym.scenario.team import Team
from palace_gym.world import rules
from palace_gym.world.rules import AS_BACKLOG, AS_POOL, AT_RATE, JOB, NEVER, OWN_GOALS, STREAM, Demand

_LISTED_FIELDS = ["kind", "priority", "role", "owner", "released", "deadline", "at", "to", "duration"]
_LISTED_FIELDS += ["first_via", "vias", "pickup_dwell", "dropoff_dwell"]
_WITH_PICKUP = ("deliver", "run", "fetch")
_DEALS = {
    "round_robin": rules.ROUND_ROBIN,
    "round_robin_once": rules.ROUND_ROBIN_ONCE,
    "in_turn": rules.IN_TURN,
}


class DemandBuilder:
    """Marks the roles that have lifelong goals in `team.roles`, and keeps the listed jobs' `names`."""

    def __init__(self, entries: Sequence[StreamSpec], slack: Slack, team: Team, source: Source) -> None:
        self.team = team
        self.palace = team.palace
        self.source = source
        self.places: list[Ints] = [np.zeros(0, np.int32)]
        self._stored = 0
        self.names: list[str] = []
        self.readers: set[int] = set()  # the roles that may take an inquiry
        self.fetchers: set[int] = set()  # and a fetch
        self.rows: list[tuple[int, ...]] = []
        self.goal_range = np.zeros((len(team.roles), len(self.palace), 2), np.int32)
        self.agents = {agent_name(agent): agent for agent in range(team.count)}
        streams = [(("jobs", number), entry) for number, entry in enumerate(entries) if entry.list is None]
        self.streams = np.zeros(len(streams), STREAM)
        for number in sorted(range(len(streams)), key=lambda number: not streams[number][1].is_lifelong):
            self._add_stream(number, *streams[number])
        self._add_one_shot_goals()
        for number, entry in enumerate(entries):
            for row, job in enumerate(entry.list or ()):
                self._add_listed(job, source.place("jobs", number, "list", row))
        self.demand = self._demand(slack)

    def _demand(self, slack: Slack) -> Demand:
        listed = np.zeros(len(self.rows), JOB)
        listed[_LISTED_FIELDS] = self.rows
        listed["stream"] = LISTED
        listed["number"] = np.arange(len(listed))
        listed = listed[np.argsort(listed["released"], kind="stable")]
        device_at = np.full(len(self.palace), NONE, np.int32)
        device_at[list(self.palace.devices)] = np.arange(len(self.palace.devices))
        most = np.unique(listed["released"], return_counts=True)[1].max(initial=0)
        most += sum(math.ceil(stream.rate) + stream.backlog for stream in self.streams)
        return frozen(
            Demand,
            self.streams,
            np.concatenate(self.places).astype(np.int32),
            self.goal_range,
            listed,
            np.array([slack.routine, slack.urgent, slack.stat]),
            device_at,
            np.array(list(self.palace.devices.values()), np.int32),
            int(most),
        )

    def _store(self, nodes: Ints) -> tuple[int, int]:
        self.places.append(nodes)
        self._stored += len(nodes)
        return self._stored - len(nodes), len(nodes)

    def _select(self, spec: StreamSpec, path: KeyPath, key: str) -> Ints | None:
        names = getattr(spec, key)
        return None if names is None else self.palace.select(names, self.source.place(*path, key))

    def _add_stream(self, number: int, path: KeyPath, spec: StreamSpec) -> None:
        team = self.team
        stream = self.streams[number]
        place = self.source.place(*path)
        stream.kind = KINDS.index(spec.kind)
        stream.role = team.role(spec.role, place)
        stream.count = spec.count or NEVER
        stream.start = spec.start
        stream.end = spec.end or NEVER
        stream.duration = spec.duration or NONE
        total = sum(spec.priorities.values())
        stream.stat = spec.priorities.get("STAT", 0) / total
        stream.urgent = spec.priorities.get("URGENT", 0) / total
        stream.pickup_dwell, stream.dropoff_dwell = _dwells(spec, spec.kind in _WITH_PICKUP, place)
        roles = feasibility.capable_roles(team, stream.kind, stream.role, place)
        self.readers.update(roles if stream.kind == codes.INQUIRY else ())
        self.fetchers.update(roles if stream.kind == codes.FETCH else ())
        if spec.sequence:
            self._add_sequence(number, spec, roles, path)
            return
        key = "to" if stream.kind == codes.FETCH and spec.to else "at"
        at = self._select(spec, path, key)
        if at is not None:
            feasibility.check_reached(team, roles, at, self.source.place(*path, key))
        if spec.is_lifelong:
            stream.pace = OWN_GOALS
            team.roles["stream"][roles] = number
            self._add_own_goals(roles, at, place)
            return
        if spec.rate is None:
            stream.pace = AS_BACKLOG
            stream.backlog = spec.backlog or team.count
        else:
            stream.pace = AT_RATE
            stream.rate = spec.rate
        origins = feasibility.anywhere(team, roles) if at is None else at
        if stream.kind in (codes.DELIVER, codes.RUN):
            origins, destinations = self._trips(spec, path, roles, origins)
            stream.to_first, stream.to_size = self._store(destinations)
        if not len(origins):
            raise InputError(f"{place}: the agents can reach no room for these jobs. Name some with `at`.")
        stream.at_first, stream.at_size = self._store(origins)

    def _trips(self, spec: StreamSpec, path: KeyPath, roles: list[int], at: Ints) -> tuple[Ints, Ints]:
        """Defaults shrink to what can be done; what the user named has to be possible."""
        team = self.team
        place = self.source.place(*path)
        to = self._select(spec, path, "to")
        if spec.kind == "run":
            to = feasibility.usable_devices(team, to, place)
        elif to is None:
            to = feasibility.anywhere(team, roles)
        if spec.kind == "deliver" and len(np.unique(to)) == 1:
            at = at[at != to[0]]
        if not len(at) or not len(to):
            raise InputError(f"{place}: a delivery needs two places. Name others in `at` or `to`.")
        has_destination, has_origin = feasibility.workable_trips(team, roles, KINDS.index(spec.kind), at, to)
        if not has_destination.all() and (spec.at is not None or not has_destination.any()):
            origin = int(at[~has_destination][0])
            feasibility.check_trip(team, roles, origin, int(to[to != origin][0]), place)
        if not has_origin.all() and spec.to is not None:
            feasibility.check_trip(team, roles, int(at[0]), int(to[~has_origin][0]), place)
        return at[has_destination], to[has_origin]

    def _add_own_goals(self, roles: list[int], named: Ints | None, place: str) -> None:
        """An agent draws among the goals of its own region, or of the nearest region that has two."""
        for role in roles:
            region = self.team.regions[role]
            goals = feasibility.anywhere(self.team, [role]) if named is None else np.unique(named)
            goals = goals[self.team.reach[role, goals]]
            goals = goals[np.argsort(region[goals], kind="stable")]
            sizes = np.bincount(region[goals], minlength=region.max() + 1)
            if sizes.max() < 2:
                raise InputError(
                    f"{place}: lifelong visits need two places that the role {self.team.role_names[role]} "
                    "can go back and forth between. Name more, or give the stream a `rate`."
                )
            first = self._store(goals)[0] + np.cumsum(sizes) - sizes
            if (sizes[region] < 2).any():
                seeds = goals[sizes[region[goals]] >= 2]
                nearest = nearest_sources(self.team.graphs[role].T, seeds)[0]
                region = np.where(
                    (sizes[region] < 2) & (nearest >= 0), region[np.maximum(nearest, 0)], region
                )
            self.goal_range[role] = np.stack([first[region], sizes[region]], axis=1)

    def _add_sequence(self, number: int, spec: StreamSpec, roles: list[int], path: KeyPath) -> None:
        stream = self.streams[number]
        place = self.source.place(*path, "sequence")
        tours = [(stops,) if isinstance(stops, str) else stops for stops in spec.sequence or ()]
        stops = self.palace.select(tuple(chain.from_iterable(tours)), place)
        feasibility.check_reached(self.team, roles, stops, place)
        self._check_sequence(roles, stops, place)
        stream.at_first, stream.at_size = self._store(stops)
        if spec.pool:
            stream.pace = AS_POOL
            stream.backlog = spec.pool
            stream.tours = len(tours)
            stream.first_tour = self._store(stream.at_first + np.cumsum([0, *map(len, tours)]))[0]
            return
        stream.pace = _DEALS[spec.deal or "round_robin"]
        stream.reveal = spec.reveal or 1
        self.team.roles["stream"][roles] = number
        if stream.pace != rules.ROUND_ROBIN:
            stream.count = min(stream.count, len(stops))

    def _check_sequence(self, roles: list[int], goals: Ints, place: str) -> None:
        for role in roles:
            region = self.team.regions[role]
            stops = np.concatenate([goals, self.team.start_pools[role]])
            for stop in stops[np.unique(region[stops], return_index=True)[1]]:
                feasibility.check_trip(self.team, [role], int(stop), int(goals[0]), place)
                if stop in goals:
                    feasibility.check_trip(self.team, [role], int(goals[0]), int(stop), place)

    def _add_one_shot_goals(self) -> None:
        team = self.team
        for agent, goal in enumerate(team.rests.tolist()):
            if goal != NONE:
                place = self.source.place("agents", "goals", agent)
                roles = feasibility.capable_roles(team, codes.VISIT, NONE, place, agent)
                self._check_owner(roles, agent, goal, place)
                self.names.append(f"goal-{agent}")
                self.rows.append(
                    (codes.VISIT, codes.ROUTINE, NONE, agent, 0, NONE, goal, NONE, NONE, 0, 0, 0, 0)
                )

    def _check_owner(self, roles: list[int], owner: int, at: int, place: str) -> None:
        team = self.team
        starts = (
            team.start_pools[roles[0]] if team.fixed_starts is None else team.fixed_starts[owner : owner + 1]
        )
        for start in starts[np.unique(team.regions[roles[0]][starts], return_index=True)[1]]:
            feasibility.check_trip(team, roles, int(start), at, place)

    def _add_listed(self, job: ListedJob, place: str) -> None:
        team = self.team
        kind = KINDS.index(job.kind)
        role = self.team.role(job.role, place)
        if job.owner is not None and job.owner not in self.agents:
            raise unknown("agent", job.owner, self.agents, place)
        owner = self.agents.get(job.owner or "", NONE)
        roles = feasibility.capable_roles(team, kind, role, place, owner)
        self.readers.update(roles if kind == codes.INQUIRY else ())
        self.fetchers.update(roles if kind == codes.FETCH else ())
        at, to = self.palace.node(job.at, place), NONE if job.to is None else self.palace.node(job.to, place)
        vias = [self.palace.node(name, place) for name in (job.stops or ())[1:-1]]
        is_tour = kind == codes.VISIT and job.stops
        if (to == NONE) != (kind in (codes.VISIT, codes.INQUIRY)) and not is_tour:
            raise InputError(
                f"{place}: visits and inquiries have only `at`; other jobs also need `to`. "
                f"Mend this {job.kind}."
            )
        if job.deadline is not None and job.deadline < job.released:
            raise InputError(f"{place}: the deadline is before the release. Give the step that it is due by.")
        if not team.reach[roles, at].any():
            feasibility.check_reached(team, roles, np.array([at]), place)
        if owner != NONE:
            self._check_owner(roles, owner, at, place)
        if kind == codes.RUN:
            feasibility.usable_devices(team, np.array([to]), place)
        for start, end in pairwise([at, *vias, to] if to != NONE else []):
            feasibility.check_trip(team, roles, start, end, place)
        deadline = NONE if job.deadline is None else job.deadline
        self.names.append(job.job or f"job-{len(self.names)}")
        priority = PRIORITIES.index(job.priority)
        first_via = self._store(np.array(vias))[0] if vias else 0
        row = (kind, priority, role, owner, job.released, deadline, at, to, job.duration or NONE)
        self.rows.append((*row, first_via, len(vias), *_dwells(job, to != NONE, place)))


def _dwells(job: ListedJob | StreamSpec, has_pickup: bool, place: str) -> tuple[int, int]:
    """Only a run has a device to spend its `duration` on. Any other job spends it at its end."""
    pickup = job.pickup_dwell or 0
    dropoff = (job.dropoff_dwell or 0) + (0 if job.kind == "run" else job.duration or 0)
    if job.kind == "inquiry" and pickup + dropoff:
        raise InputError(f"{place}: an inquiry has no dwell and no `duration`. Remove it.")
    if pickup and not has_pickup:
        raise InputError(f"{place}: a visit picks nothing up. Give its time as `dropoff_dwell`.")
    return pickup, dropoff
