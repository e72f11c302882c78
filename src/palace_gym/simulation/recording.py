"""What of a simulation goes into its record."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from palace_gym.compiled import Table
from palace_gym.palace.pheromones import CHANNELS
from palace_gym.record.codes import JOB_RELEASED, NONE
from palace_gym.record.rows import RELEASE
from palace_gym.record.writer import PHEROMONES, RecordWriter
from palace_gym.simulation.simulation import Simulation
from palace_gym.world.view import pheromones_of


class Recording:
    def __init__(self, simulation: Simulation, folder: Path) -> None:
        self.simulation = simulation
        scenario, engine = simulation.scenario, simulation.engine
        floor = scenario.rules.floor
        header = {
            "scenario": scenario.name,
            "method": simulation.method_id,
            "seed": int(engine.seed),
            "versions": {"python": platform.python_version()}
            | {name: version(name) for name in ("palace-gym", "numpy", "numba", "scipy")},
            "roles": scenario.team.role_names,
            "listed_jobs": scenario.listed_names,
            "shutters": [
                np.stack([floor.tail[edges], floor.head[edges]], axis=1).tolist()
                for edges in scenario.shutters
            ],
        }
        start = {
            "nodes": engine.starts,
            "roles": scenario.team.role_of,
            "zones": floor.zone,
            **self._happenings(),
        }
        self.writer = RecordWriter(folder, header, scenario.to_dict(), **start)

    def add_step(self) -> None:
        state, desk = self.simulation.engine.state, self.simulation.engine.desk
        self.writer.add_step(
            proposed=self.simulation.plans[:, 0].copy(),
            executed=desk.verdict.decisions.copy(),
            reasons=desk.verdict.reasons.copy(),
            claims=np.where(desk.verdict.claims == NONE, NONE, state.jobs["id"][desk.verdict.claims]),
            **self._happenings(),
        )

    def close(self, status: str, metrics: dict[str, Any], error: str | None = None) -> None:
        state = self.simulation.engine.state
        field = pheromones_of(self.simulation.scenario.rules, state)
        self.writer.write_arrays(
            PHEROMONES, {channel: field.levels(channel, state.step) for channel in CHANNELS}
        )
        self.writer.close(status, error=error, metrics=metrics)

    def _happenings(self) -> dict[str, Table]:
        """The last step's events with jobs' ids in place of their slots, and the jobs that it released."""
        engine = self.simulation.engine
        events, jobs = engine.events.copy(), engine.state.jobs
        slots = events["job"]
        released = jobs[slots[events["kind"] == JOB_RELEASED]][list(RELEASE.names or ())].astype(RELEASE)
        events["job"] = np.where(slots == NONE, NONE, jobs["id"][slots])
        return {"events": events, "jobs": released}
