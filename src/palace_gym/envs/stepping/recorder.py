"""An episode as a run's record."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np

from palace_gym.compiled import Floats, Ints
from palace_gym.envs.config import Config
from palace_gym.simulation.metrics.standard import measure
from palace_gym.simulation.recording import Recording
from palace_gym.simulation.replay import LEARNERS
from palace_gym.simulation.simulation import Simulation

METHOD = "learner"
ACTIONS = "actions.npz"


class Recorder:
    """Beside a run's files it keeps the environment's options and the actions, for `palace replay`."""

    def __init__(self, simulation: Simulation, config: Config, parent: Path) -> None:
        simulation.method_id = METHOD
        self._simulation = simulation
        self._folder = _new_folder(parent)
        self._recording = Recording(simulation, self._folder)
        self._recording.writer.write(LEARNERS, _options_of(config))
        self._silence = np.full((simulation.scenario.agents, config.format.messages), np.nan, np.float32)
        self._actions: list[Ints] = []
        self._messages: list[Floats] = []

    def add_step(self, actions: Ints, messages: Floats | None) -> None:
        self._actions.append(actions.astype(np.int16))
        self._messages.append(self._silence if messages is None else messages.copy())
        self._recording.add_step()

    def close(self) -> None:
        """An episode without a step leaves nothing, as trainers often reset twice."""
        simulation, recording = self._simulation, self._recording
        if self._actions:
            recording.writer.write_arrays(
                ACTIONS, {"actions": np.stack(self._actions), "messages": np.stack(self._messages)}
            )
            recording.add_attachments()
            metrics = simulation.identity() | measure(simulation.engine) | simulation.network_metrics()
            recording.close("complete" if simulation.is_over else "interrupted", metrics)
        else:
            shutil.rmtree(self._folder)
        simulation.bus.observer = None


def _options_of(config: Config) -> bytes:
    given = {"expert": config.method if config.has_expert else None, "allocator": config.options.allocator}
    names = {key: value if isinstance(value, str) else None for key, value in given.items()}
    options = {"format": asdict(config.format), "is_local": config.options.is_local}
    return json.dumps(options | names | {"has_own_code": names != given}).encode()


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
