"""An episode as a run's record."""

import shutil
from pathlib import Path

from palace_gym.compiled import Ints
from palace_gym.simulation.metrics import measure
from palace_gym.simulation.recording import Recording
from palace_gym.simulation.simulation import Simulation

LEARNER = "learner"


class Recorder:
    def __init__(self, simulation: Simulation, parent: Path) -> None:
        simulation.method_id = LEARNER
        self._simulation = simulation
        self._folder = _new_folder(parent)
        self._recording = Recording(simulation, self._folder)

    def add_step(self, decisions: Ints) -> None:
        self._simulation.plans = decisions[:, None]  # what was proposed is what the learners chose
        self._recording.add_step()

    def close(self) -> None:
        """An episode without a step leaves nothing, as trainers often reset twice."""
        simulation = self._simulation
        engine = simulation.engine
        if engine.state.step:
            metrics = {"scenario": engine.scenario.name, "method": LEARNER, "seed": int(engine.seed)}
            metrics |= measure(engine) | simulation.network_metrics()
            self._recording.close("complete" if simulation.is_over else "interrupted", metrics)
        else:
            shutil.rmtree(self._folder)
        simulation.bus.observer = None


def _new_folder(parent: Path) -> Path:
    """The next after those that are there. Several processes may share the parent."""
    parent.mkdir(parents=True, exist_ok=True)
    taken = [path.name.removeprefix("episode-") for path in parent.glob("episode-*")]
    number = max((int(name) + 1 for name in taken if name.isdecimal()), default=0)
    while True:
        folder = parent / f"episode-{number:06d}"
        try:
            folder.mkdir()
        except FileExistsError:
            number += 1
        else:
            return folder
