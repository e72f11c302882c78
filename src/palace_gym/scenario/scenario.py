"""A scenario, checked and ready to run under any seed and any method."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.compiled import frozen
from palace_gym.errors import InputError
from palace_gym.faults.injection import Injector
from palace_gym.faults.physical import draw_physical_faults
from palace_gym.files.limits import MAX_STEPS
from palace_gym.files.schema import check_format, validate
from palace_gym.files.yaml_file import Source
from palace_gym.palace.floor import OVERLAY_BITS
from palace_gym.palace.graph import Palace
from palace_gym.palace.pheromones import CHANNELS, fading
from palace_gym.record import codes
from palace_gym.scenario.demand import DemandBuilder
from palace_gym.scenario.faults import edge_group_table, resolve_faults
from palace_gym.scenario.generators.layout import Layout
from palace_gym.scenario.overrides import overridden
from palace_gym.scenario.references import (
    resolve_jobs,
    resolve_method,
    resolve_palace,
    resolve_policy,
    with_stations_resolved,
)
from palace_gym.scenario.resampling import redrawn
from palace_gym.scenario.site.building import build_site
from palace_gym.scenario.site.lanes import pace_of
from palace_gym.scenario.spec.scenario import SCENARIO_FORMAT, Clock, ScenarioSpec
from palace_gym.scenario.spec.site import MotionSpec
from palace_gym.scenario.team import Team
from palace_gym.scenario.workload import Workload
from palace_gym.world.rules import MODES, NEVER, Rules
from palace_gym.world.state import State, new_state
from palace_gym.world.texts import Texts

if TYPE_CHECKING:
    from palace_gym.scenario.inquiries.library import Library
    from palace_gym.scenario.items.inventory import Inventory

ENDLESS_STEPS = 1_000  # the default length where work never runs out
FINISHING_STEPS = 2_000  # and where it does, the time allowed after the last release
_STEPS_PER_COUNTED_JOB = 100


class Scenario:
    """Built in code, it takes the keys of a scenario file; `palace` may also be a `Palace`.

    It does not change once built, and runs share it.
    """

    def __init__(self, name: str = "scenario", **keys: Any) -> None:
        if isinstance(keys.get("palace"), Palace):
            keys["palace"] = keys["palace"].to_dict()
        self._build(name, keys, Source(""), Path.cwd())

    @classmethod
    def from_data(cls, name: str, data: dict[str, Any], source: Source, folder: Path) -> "Scenario":
        """Paths in `data` are relative to `folder`."""
        scenario = cls.__new__(cls)
        scenario._build(name, data, source, folder)
        return scenario

    def _build(
        self, name: str, data: dict[str, Any], source: Source, folder: Path, spec: ScenarioSpec | None = None
    ) -> None:
        """`spec` is the data, where that is checked already."""
        self.name = name
        self.origin = (data, source, folder.absolute())  # as written, so that keys can be overridden later
        self.notices: list[str] = []
        check_format(data, SCENARIO_FORMAT, source)
        if spec is None:
            spec = validate(
                ScenarioSpec, data, source, step_seconds=validate(Clock, data, source).step_seconds
            )
        self.spec = spec = spec.model_copy(update={"method": resolve_method(spec.method, source, folder)})
        self.jobs = redrawn(resolve_jobs(spec, source, folder), spec.demand, spec.step_seconds, source)
        has_inquiries = any(entry.has_inquiries for entry in self.jobs)
        library = _library(spec, source, folder) if has_inquiries or spec.palace.memory else None
        self.library = library if has_inquiries else None
        self.policy = resolve_policy(spec.policy, source, folder)
        motion = spec.motion or MotionSpec()
        pace = pace_of(motion, self.policy, spec.step_seconds)
        of_store = library.drawing() if library and spec.palace.memory else None
        self.palace = resolve_palace(spec.palace, of_store, pace, source, folder)
        self.jobs = with_stations_resolved(self.jobs, self.palace)
        self.access_points = None  # their nodes
        if (named := spec.network.access_points) is not None:
            self.access_points = self.palace.select(named, source.place("network", "access_points"))
        shares_jobs = not all(entry.is_lifelong for entry in self.jobs) or bool(spec.agents.goals)
        self.team = Team(spec.agents, self.policy, self.palace, shares_jobs, source)
        builder = DemandBuilder(self.jobs, spec.slack, self.team, source)
        self.listed_names = builder.names
        first_listed = len(builder.names) - sum(len(entry.list or ()) for entry in self.jobs)
        if self.library:
            self.library.shelve(self.team, sorted(builder.readers))
            self.library.ask(self.jobs, first_listed)
        self.steps = spec.steps or self._default_steps(builder)
        if late := int((builder.demand.listed["released"] >= self.steps).sum()):
            self.notices.append(
                f"{late:,} listed jobs come after the last step, and are left out. Raise `steps`."
            )
        site, floor = build_site(self.team, builder.demand, motion, pace, spec.battery, source)
        workload = Workload(builder.demand, self.team, self.steps)
        workload.check_pile_up(source.place("jobs"))
        self.faults, self.edge_groups = resolve_faults(
            spec.faults, self.palace, self.agents, workload, source
        )
        self._check_poison(source)
        self.inventory = self._inventory(sorted(builder.fetchers), first_listed, library, source, folder)
        if self.edge_groups or any(fault.name == "AGENT-CRASH" and fault.intensity for fault in self.faults):
            floor = floor._replace(all_bars=floor.all_bars | OVERLAY_BITS)
        groups = (edge_group_table(self.edge_groups), len(self.edge_groups))
        kept = fading([getattr(spec.pheromones, channel) for channel in CHANNELS])
        mode = MODES.index(spec.shield.mode)
        self.rules = frozen(
            Rules, floor, self.team.access(), builder.demand, site, *groups, kept, mode, spec.shield.patience
        )
        self.notices += dict.fromkeys(source.notices)

    @property
    def agents(self) -> int:
        return self.team.count

    @property
    def is_one_shot(self) -> bool:
        return bool(self.spec.agents.goals)

    @property
    def has_lengths(self) -> bool:
        """Whether its distances can be told in metres."""
        if self.palace.cells is not None:
            return bool(self.spec.motion and self.spec.motion.spacing)
        return any(way.edge.length for way in self.palace.measured.values())

    @property
    def episode_layout(self) -> Layout | None:
        """How floors are generated, if each seed has its own. `palace` is then that of seed 0."""
        layout = self.spec.palace.generate
        return layout if layout and layout.is_per_episode else None

    def for_seed(self, seed: int) -> "Scenario":
        """Itself, or under `seed: episode` the same team and work on this seed's floor."""
        layout = self.episode_layout
        if layout is None:
            return self
        keys_of(seed)  # refuses what is no seed
        data, source, folder = self.origin
        source = Source(source.name, source.lines, set(source.overridden))
        changes = {"palace.generate.seed": int(seed), "agents.count": self.agents}
        palace = self.spec.palace.model_copy(
            update={"generate": layout.model_copy(update={"seed": int(seed)})}
        )
        agents = self.spec.agents.model_copy(update={"count": self.agents})
        spec = self.spec.model_copy(update={"palace": palace, "agents": agents})
        drawn = Scenario.__new__(Scenario)
        try:
            drawn._build(self.name, overridden(data, changes, source), source, folder, spec)
        except InputError as error:
            raise InputError(f"on the floor of seed {seed}, {error}") from None
        # So that one policy fits every floor.
        drawn.rules = drawn.rules._replace(floor=drawn.rules.floor._replace(ports=layout.most_ports))
        return drawn

    def __repr__(self) -> str:
        return f"<Scenario {self.name}: {self.agents:,} agents on {len(self.palace):,} nodes>"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Scenario":
        return self

    def to_dict(self) -> dict[str, Any]:
        """The resolved scenario: plain data that builds the same one and refers to no file."""
        resolved = self.spec.model_copy(update={"jobs": self.jobs, "steps": self.steps})
        # Whoever runs the copy has no store to write back to.
        named: Any = {"palace": True, "policy": True, "memory": {"store", "generate", "write_back"}}
        named["demand"] = True  # the jobs are drawn already
        data = resolved.model_dump(mode="json", by_alias=True, exclude_none=True, exclude=named)
        if self.library:
            self.library.write_into(data)
        elif not self.inventory:
            del data["memory"]
        if self.inventory:
            self.inventory.write_into(data)
        data["agents"]["count"] = self.agents
        palace = self.spec.palace if self.episode_layout else self.palace
        return data | {"palace": palace.to_dict(), "policy": self.policy.to_dict()}

    def new_state(self, seed: int) -> State:
        keys = keys_of(seed)
        starts = self.team.draw_starts(keys.starts)
        physical_faults = draw_physical_faults(self.faults, keys.faults)
        return new_state(self.rules, keys, starts, self.team.rests, physical_faults, self.steps)

    def new_texts(self, seed: int) -> Texts:
        keys = keys_of(seed)
        places = self.palace.ids
        askers = {codes.INQUIRY: self.library, codes.FETCH: self.inventory}
        agendas = {kind: asker.agenda for kind, asker in askers.items() if asker}
        return Texts(places, agendas, keys.jobs, Injector(self.faults, keys.faults, places))

    def _inventory(
        self, roles: list[int], first_listed: int, library: "Library | None", source: Source, folder: Path
    ) -> "Inventory | None":
        """None where the fleet has no memory of its own."""
        spec = self.spec
        if roles and not spec.items:
            raise InputError(f"{source.place('jobs')}: a fetch needs items. Add `items: [a name, ...]`.")
        if not (spec.items or spec.memory.belief):
            idle = [f"memory.{key}" for key in ("search", "trust") if getattr(spec.memory, key)]
            idle += ["memory.embedder"] if spec.memory.embedder and not library else []
            self.notices += [f"{name} has no effect, since there are no items." for name in idle]
            return None
        from palace_gym.scenario.items.inventory import Inventory  # other runs do not pay for importing it

        inventory = Inventory(spec, self.team, roles, self.jobs, first_listed, library, source, folder)
        inventory.check_write_back(self.faults, source)
        return inventory

    def _check_poison(self, source: Source) -> None:
        if not any(fault.name == "MEMORY-POISON" and fault.intensity for fault in self.faults):
            return
        if not self.library:
            self.notices.append("INJ-MEMORY-POISON-001 has no effect, since there are no inquiries.")
        elif self.spec.memory.write_back:
            raise InputError(
                f"{source.place('memory', 'write_back')}: INJ-MEMORY-POISON-001 would leave false drawers "
                "in your store. Leave out one of the two."
            )

    def _default_steps(self, builder: DemandBuilder) -> int:
        last = float(np.max(builder.demand.listed["released"], initial=0))
        for stream in builder.streams:
            if stream.count == NEVER and stream.end == NEVER:
                return ENDLESS_STEPS if not last else min(MAX_STEPS, int(last) + ENDLESS_STEPS)
            pace = max(1.25 / stream.rate if stream.rate else 0, _STEPS_PER_COUNTED_JOB / self.agents)
            last = max(last, min(int(stream.end), int(stream.start) + int(stream.count) * pace))
        return min(MAX_STEPS, math.ceil(last) + FINISHING_STEPS)


def _library(spec: ScenarioSpec, source: Source, folder: Path) -> "Library":
    from palace_gym.scenario.inquiries.library import Library  # other runs do not pay for importing memory

    return Library(spec, source, folder)
