"""The agents of a scenario: their roles, what those bar them from, and where they may start."""

from collections import Counter
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from palace_gym.compiled import Flags, Ints, Table, frozen
from palace_gym.errors import InputError, unknown
from palace_gym.files.limits import MAX_AGENTS, MAX_AGENTS_TIMES_NODES, MAX_ROUTE_MOVES, refuse_over
from palace_gym.files.yaml_file import Source
from palace_gym.palace.floor import reachable
from palace_gym.palace.graph import BlockNodes, Palace
from palace_gym.record.codes import NONE, agent_name
from palace_gym.scenario.route_lengths import check_routes
from palace_gym.scenario.spec.scenario import AgentsSpec
from palace_gym.world.policy import Policy
from palace_gym.world.rules import NEVER, PERMISSIONS, ROLE, ROLE_SHIFT, TOKEN, Access

_DEFAULT_COUNT = 32


class Team:
    """Roles are numbered as the policy lists them. The dicts hold only roles that some agent has."""

    def __init__(self, spec: AgentsSpec, policy: Policy, palace: Palace, shares_jobs: bool, source: Source):
        self.palace = palace
        self.source = source
        self.role_names = list(policy.roles)
        self.count = self._count(spec)
        self.role_of = self._deal_roles(spec.roles or {self.role_names[0]: 1})
        self.present: list[int] = np.unique(self.role_of).tolist()
        self.roles, self.grants = _role_tables(policy)
        self.permitted = {role: self._permitted_nodes(policy, role) for role in self.present}
        self.floor = palace.floor.barred(self._bars(policy))
        # Then nothing needs searching, which is much of the time that a new floor for each episode takes.
        self._is_all_connected = not (self.floor.all_bars or self.floor.region.any())
        if len(self.palace) > MAX_ROUTE_MOVES:
            for graph in self.graphs.values():
                check_routes(graph, source)
        self.regions = {role: self._components(role, "strong") for role in self.present}
        self.fixed_starts = self._one_each(spec.start, "start") if self._is_one_each(spec) else None
        self.start_pools = {role: self._start_pool(spec, role, shares_jobs) for role in self.present}
        self.reach = np.zeros((len(self.roles), len(palace)), np.bool_)
        for role in self.present:
            self.reach[role] = self._is_all_connected or reachable(self.graphs[role], self.start_pools[role])
        self.rests = (
            self._one_each(spec.goals, "goals") if spec.goals else np.full(self.count, NONE, np.int32)
        )
        self.draw_starts(0)  # refuses a team that does not fit

    @cached_property
    def graphs(self) -> dict[int, csr_array]:
        return {role: self.floor.graph(int(self.roles[role].lacks)) for role in self.present}

    def access(self) -> Access:
        return frozen(Access, self.roles, self.grants, self.role_of, self.reach)

    def role(self, name: str | None, place: str) -> int:
        if name is not None and name not in self.role_names:
            raise unknown("role", name, self.role_names, place)
        return NONE if name is None else self.role_names.index(name)

    def home(self, role: int) -> Flags:
        """Where a role can come and go: the regions that it starts in, and the largest in its reach."""
        region = self.regions[role]
        sizes = np.bincount(region, weights=self.reach[role])
        started = np.unique(region[self.start_pools[role]])
        return np.isin(region, [*started[sizes[started] > 1], sizes.argmax()])

    def draw_starts(self, key: int) -> Ints:
        if self.fixed_starts is not None:
            return self.fixed_starts
        rng = np.random.default_rng(key)
        room = self.floor.capacity.copy()
        starts = np.empty(self.count, np.int32)
        for role in sorted(self.present, key=lambda role: len(self.start_pools[role])):
            members = np.flatnonzero(self.role_of == role)
            pool = self.start_pools[role]
            seats = np.cumsum(room[pool], dtype=np.int64)
            if not len(seats) or seats[-1] < len(members):
                raise InputError(
                    f"{self.source.place('agents', 'count')}: {self.count:,} agents do not fit; where "
                    f"the role {self.role_names[role]} may start there is room for "
                    f"{self.floor.capacity[pool].sum():,}. "
                    "Use fewer agents, more start nodes or greater capacities."
                )
            if self.palace.blocks:
                starts[members] = self._starts_around_blocks(rng, pool, room, len(members))
                continue
            starts[members] = pool[
                np.searchsorted(seats, rng.choice(seats[-1], len(members), replace=False), "right")
            ]
            np.subtract.at(room, starts[members], 1)
        return starts

    def _components(self, role: int, connection: str) -> Ints:
        if self._is_all_connected:
            return self.floor.region
        return np.asarray(connected_components(self.graphs[role], connection=connection)[1])

    def _starts_around_blocks(self, rng: np.random.Generator, pool: Ints, room: Ints, count: int) -> Ints:
        """Places outside every block come first. Takes what it uses from `room`."""
        seats = rng.permutation(np.repeat(pool, room[pool].clip(max=count)))
        in_blocks = np.isin(seats, np.concatenate([block.nodes for block in self.palace.blocks]))
        chosen = seats[~in_blocks][:count].tolist()
        np.subtract.at(room, chosen, 1)
        for node in seats[in_blocks].tolist():
            if len(chosen) < count:
                room[node] -= 1
                if self._overfull_block(self.floor.capacity - room):
                    room[node] += 1
                else:
                    chosen.append(node)
        if len(chosen) < count:
            raise InputError(
                f"{self.source.place('agents', 'count')}: {self.count:,} agents do not fit, as the blocks "
                "admit too few. Use fewer agents or more start nodes."
            )
        return np.array(chosen)

    def _overfull_block(self, occupants: Ints) -> BlockNodes | None:
        """Agents that start in a block came in no way, so they cannot be going the same one."""
        for block in self.palace.blocks:
            if occupants[block.nodes].sum() > (1 if block.same_direction else block.capacity):
                return block
        return None

    def _count(self, spec: AgentsSpec) -> int:
        listed = spec.goals or (spec.start if isinstance(spec.start, tuple) else ())
        count = spec.count or len(listed) or max(1, min(_DEFAULT_COUNT, len(self.palace) // 10))
        place = self.source.place("agents", "count")
        refuse_over(
            count, min(MAX_AGENTS, MAX_AGENTS_TIMES_NODES // len(self.palace)), "agents on this floor", place
        )
        if spec.goals is not None and count > len(spec.goals):
            raise InputError(
                f"{place}: there are goals for {len(spec.goals):,} agents, not {count:,}. Use fewer."
            )
        return count

    def _deal_roles(self, shares: dict[str, float]) -> Ints:
        """By largest remainder; while there are agents enough, every role with a share gets one."""
        place = self.source.place("agents", "roles")
        roles = [self.role(name, place) for name in shares]
        weights = np.array(list(shares.values()), float)
        if not weights.sum():
            raise InputError(f"{place}: the shares are all 0. Give one role a share.")
        exact = weights / weights.sum() * self.count
        counts = exact.astype(int)
        counts[np.argsort(counts - exact, kind="stable")[: self.count - counts.sum()]] += 1
        for missing in np.flatnonzero((counts == 0) & (weights > 0)):
            if counts.max() > 1:
                counts[counts.argmax()] -= 1
                counts[missing] = 1
        return np.repeat(np.array(roles, np.int32), counts)

    def _permitted_nodes(self, policy: Policy, role: int) -> Flags:
        name = self.role_names[role]
        zones = self.palace.zones
        listed = policy.roles[name].zones
        for zone in listed or ():
            if zone not in zones:
                raise unknown("zone", zone, zones, f"{self.source.place('policy')}, role {name}")
        return np.array([listed is None or zone in listed for zone in zones])[self.palace.floor.zone]

    def _bars(self, policy: Policy) -> Ints:
        floor = self.palace.floor
        types = policy.token_types
        bars = np.zeros(len(floor.head), np.int64)
        for edge, tokens in self.palace.doors.items():
            for token in tokens:
                if token not in types:
                    door = f"the door into '{self.palace.describe(floor.head[edge])}'"
                    error = unknown("token", token, types, f"{self.source.place('palace')}, {door}")
                    raise InputError(f"{error} A new token goes into the policy.")
                bars[edge] |= 1 << types.index(token)
        for role, permitted in self.permitted.items():
            may_move = "move" in policy.roles[self.role_names[role]].actions
            bars[~(permitted[floor.head] & may_move)] |= 1 << (ROLE_SHIFT + role)
        return bars

    def _is_one_each(self, spec: AgentsSpec) -> bool:
        """A list with an entry for every agent is taken in order; a shorter one is drawn from."""
        return isinstance(spec.start, tuple) and len(spec.start) >= self.count

    def _one_each(self, names: str | tuple[str, ...] | None, key: str) -> Ints:
        nodes = []
        taken = Counter[int]()
        for agent, name in enumerate((names or ())[: self.count]):
            node = self.palace.index.get(name)
            if node is None:
                node = self.palace.node(name, self.source.place("agents", key, agent))
            taken[node] += 1
            problem = None
            if taken[node] > self.floor.capacity[node]:
                problem = f"'{name}' holds {self.floor.capacity[node]} and is taken. "
                problem += f"Use another, or at most {agent} agents."
            elif not self.permitted[int(self.role_of[agent])][node]:
                problem = (
                    f"the role of {agent_name(agent)} may not be in the zone of '{name}'. Use another node."
                )
            if problem:
                raise InputError(f"{self.source.place('agents', key, agent)}: {problem}")
            nodes.append(node)
        if block := self._overfull_block(np.bincount(nodes, minlength=len(self.palace))):
            raise InputError(
                f"{self.source.place('agents', key)}: more agents stand in the block '{block.id}' than it "
                "admits. Use other nodes."
            )
        return np.array(nodes, np.int32)

    def _start_pool(self, spec: AgentsSpec, role: int, shares_jobs: bool) -> Ints:
        if self.fixed_starts is not None:
            return np.unique(self.fixed_starts[self.role_of == role])
        permitted = self.permitted[role]
        if spec.start is not None:
            pool = np.unique(self.palace.select(spec.start, self.source.place("agents", "start")))
            return np.asarray(pool[permitted[pool]])
        # Anywhere in the largest region of an island, and so not behind a door that the role cannot pass.
        # Shared jobs need everyone on one island.
        region = self.regions[role]
        island = self._components(role, "weak")
        size = np.bincount(region, weights=self.floor.capacity * permitted)[region]
        largest = np.zeros(island.max() + 1)
        np.maximum.at(largest, island, size)
        fits = permitted & (size == largest[island]) & (np.bincount(island)[island] > 1)
        if not fits.any():
            fits = permitted
        elif shares_jobs:
            fits &= island == island[np.where(fits, size, 0).argmax()]
        rooms = fits.copy()
        rooms[list(self.palace.corridors)] = False
        return np.flatnonzero(rooms if self.floor.capacity[rooms].sum() >= self.count else fits)


def _role_tables(policy: Policy) -> tuple[Table, Table]:
    types = policy.token_types
    roles = np.zeros(len(policy.roles), ROLE)
    grants = np.zeros((len(policy.roles), len(types)), TOKEN)
    for number, role in enumerate(policy.roles.values()):
        lacks = (1 << len(types)) - 1 | 1 << (ROLE_SHIFT + number)
        for grant in role.tokens:
            grants[number, types.index(grant.type)] = (grant.start, grant.end or NEVER, grant.uses or NEVER)
            lacks &= ~(1 << types.index(grant.type))
        roles[number] = (sum(1 << PERMISSIONS.index(action) for action in set(role.actions)), lacks, NONE)
    return roles, grants
