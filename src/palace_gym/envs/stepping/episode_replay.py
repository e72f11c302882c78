"""A recorded episode, played again from its learners' actions."""

import json

from palace_gym.envs.agents.jobs import BoardReader, Dispatcher
from palace_gym.envs.stepping.learner_simulation import LearnerSimulation
from palace_gym.envs.stepping.recorder import ACTIONS
from palace_gym.errors import InputError
from palace_gym.methods.contract import Method
from palace_gym.record.reader import Record
from palace_gym.simulation.replay import LEARNERS, recorded_scenario
from palace_gym.world.observations.layout import Format


class EpisodeReplay(LearnerSimulation):
    def __init__(self, record: Record) -> None:
        options = json.loads(record.read(LEARNERS))
        format = Format(**options["format"])
        method: str | Method
        if options["has_own_code"]:
            raise InputError(
                f"{record.folder}: its expert or allocator was an object, which the record does not hold. "
                "Record with a name, or check this one with `palace verify`."
            )
        if options["expert"]:
            method = options["expert"]
        elif options["is_local"]:
            method = BoardReader(format.chooses_jobs)
        else:
            method = Dispatcher(options["allocator"] or "greedy")
        scenario = recorded_scenario(record)
        super().__init__(scenario, method, record.manifest["seed"], format, options["is_local"], record)
        self._chosen = record.read_arrays(ACTIONS)

    def step(self) -> None:
        step = self.engine.state.step
        self.open_step()
        self.act(self._chosen["actions"][step], self._chosen["messages"][step])
