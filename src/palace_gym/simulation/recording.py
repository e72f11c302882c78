"""What of a simulation goes into its record."""

import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym.errors import MethodError
from palace_gym.methods.outside.method import OutsidePlan
from palace_gym.methods.registry import plugin_of
from palace_gym.network import archive
from palace_gym.palace.pheromones import CHANNELS
from palace_gym.record.codes import JOB_RELEASED, JOB_TAKEN, NONE
from palace_gym.record.contents import OF_ALL_JOBS, OF_ALL_STEPS, Arrays
from palace_gym.record.floor import RecordedSite, floor_entries
from palace_gym.record.journal import FOLDER, JournalWriter
from palace_gym.record.rows import RELEASE, STOP
from palace_gym.record.writer import (
    FLOOR_ARRAYS,
    FLOOR_DATA,
    MANIFEST,
    PHEROMONES,
    SCENARIO,
    START,
    RecordWriter,
)
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.runtimes.central import DirectRuntime
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.view import pheromones_of

PLAN = "plan.npz"
LIBRARIES = ("palace-gym", "numpy", "numba", "scipy")  # whose versions may change a result

_OWN_FILES = (MANIFEST, SCENARIO, FLOOR_ARRAYS, FLOOR_DATA, START, PHEROMONES, PLAN)
_OWN_NAMES = (*_OWN_FILES, "steps", FOLDER, archive.FOLDER)
_PLAIN_NAME = re.compile(r"\w[\w.-]*")


class Recording:
    def __init__(self, simulation: Simulation, folder: Path) -> None:
        self.simulation = simulation
        scenario = simulation.scenario
        floor = scenario.rules.floor
        header = simulation.identity() | {
            "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
            "service_times": OF_ALL_JOBS,
            "causes": OF_ALL_STEPS,
            "roles": scenario.team.role_names,
            "listed_jobs": scenario.listed_names,
            "edge_groups": [
                np.stack([floor.tail[edges], floor.head[edges]], axis=1).tolist()
                for edges in scenario.edge_groups
            ],
        }
        if scenario.inventory:
            header["fleet_memory"] = scenario.inventory.to_record()
        if plugin := plugin_of(simulation.method_id):
            header["plugin"] = plugin.name  # a hint for `replay`, which never loads it unasked
        expanded = floor_entries(scenario.palace, _site(scenario))
        holder = scenario.library or scenario.inventory
        access = holder.access if holder else None
        self.writer = RecordWriter(folder, header, scenario.to_dict(), expanded, opening(simulation), access)
        if isinstance(simulation.method, OutsidePlan):
            self.writer.write_arrays(PLAN, simulation.method.arrays())
        self._journal = JournalWriter(self.writer)
        is_direct = type(simulation.runtime) is DirectRuntime
        self._messages = archive.MessageWriter(self.writer, simulation.bus, is_direct)
        self._add_to_journal()

    def add_step(self) -> None:
        self._add_to_journal()
        self._messages.add_step(self.simulation.why)
        self.writer.add_step(**last_step(self.simulation))

    def add_attachments(self) -> None:
        """The method's own files."""
        try:
            files = self.simulation.method.all_attachments()
        except Exception as error:
            raise self._failure(f"{type(error).__name__}: {error}") from error
        for name, content in files.items():
            if name in _OWN_NAMES or not (_PLAIN_NAME.fullmatch(str(name)) and isinstance(content, bytes)):
                raise self._failure(f"{name!r} must be bytes, under a plain file name of its own")
            self.writer.write(name, content)

    def close(self, status: str, metrics: dict[str, Any], error: str | None = None) -> None:
        state = self.simulation.engine.state
        field = pheromones_of(self.simulation.scenario.rules, state)
        self.writer.write_arrays(
            PHEROMONES, {channel: field.levels(channel, state.step) for channel in CHANNELS}
        )
        self._journal.flush()
        self._messages.close()
        self.writer.close(status, error=error, metrics=metrics)

    def _add_to_journal(self) -> None:
        if inquiries := self.simulation.engine.inquiries:
            self._journal.add(inquiries.journal)

    def _failure(self, cause: str) -> MethodError:
        return MethodError(f"method '{self.simulation.method_id}' failed in `attachments`: {cause}")


def opening(simulation: Simulation) -> Arrays:
    """What is recorded before the first step."""
    scenario = simulation.scenario
    return {
        "nodes": simulation.engine.starts,
        "roles": scenario.team.role_of,
        "zones": scenario.rules.floor.zone,
        **_bodies(simulation),
        **_happenings(simulation),
    }


def last_step(simulation: Simulation) -> Arrays:
    """What is recorded of the step just taken."""
    state, verdict = simulation.engine.state, simulation.engine.buffers.verdict
    happenings = _happenings(simulation)
    claims = np.where(verdict.claims == NONE, NONE, state.jobs["id"][verdict.claims])
    if simulation.scenario.rules.site:  # one who begins to load has the job before the shield sees its claim
        events = happenings["events"]
        taken = events[(events["kind"] == JOB_TAKEN) & (events["step"] < state.step)]
        claims[taken["agent"]] = taken["job"]
    return {
        "proposed": simulation.plans[:, 0].copy(),
        "executed": verdict.decisions.copy(),
        "reasons": verdict.reasons.copy(),
        "claims": claims,
        "causes": verdict.causes.copy(),
        "blockers": verdict.blockers.copy(),
        **_bodies(simulation),
        **happenings,
    }


def _site(scenario: Scenario) -> RecordedSite | None:
    site, palace = scenario.rules.site, scenario.palace
    if site is None:
        return None
    return RecordedSite(
        site.edges,
        site.speeds,
        site.dwell,
        site.chargers,
        [block._asdict() | {"nodes": block.nodes.tolist()} for block in palace.blocks],
        [{"id": lift.id, "ride": lift.ride, "capacity": lift.capacity} for lift in palace.lifts],
        site.turn_steps,
        site.range,
        site.charge_steps,
        scenario.has_lengths,
    )


def _bodies(simulation: Simulation) -> Arrays:
    if simulation.scenario.rules.site is None:
        return {}
    state = simulation.engine.state
    return {
        "places": state.bodies["place"].copy(),
        "headings": state.agents["heading"].copy(),
        "charges": state.agents["charge"].copy(),
    }


def _happenings(simulation: Simulation) -> Arrays:
    """The last step's events with jobs' ids in place of their slots, and the jobs that it released."""
    events = simulation.engine.events.copy()
    jobs = simulation.engine.state.jobs
    slots = events["job"]
    released = jobs[slots[events["kind"] == JOB_RELEASED]]
    events["job"] = np.where(slots == NONE, NONE, jobs["id"][slots])
    tables = {"events": events, "jobs": released[list(RELEASE.names or ())].astype(RELEASE)}
    if len(released) and released["vias"].any():
        places = simulation.scenario.rules.demand.places
        routes = released[["id", "first_via", "vias"]].tolist()
        stops = [(job, node) for job, first, count in routes for node in places[first : first + count]]
        tables["stops"] = np.array(stops, STOP)
    if simulation.engine.fleet_memory:
        tables |= simulation.engine.fleet_memory.tables()
    return tables
