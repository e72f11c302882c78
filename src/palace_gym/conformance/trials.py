"""A run that a contract asks for, which can always be repeated from the command line."""

import tempfile
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from palace_gym.errors import MethodError
from palace_gym.files.commands import command_line
from palace_gym.methods.registry import plugin_of
from palace_gym.referee import verify
from palace_gym.scenario.loading import load_scenario
from palace_gym.scenario.scenario import Scenario
from palace_gym.simulation.runs import Observer, Result, run


class BreachError(Exception):
    """A contract does not hold; `trial` is the run that shows it."""

    def __init__(self, problem: str, trial: "Trial | None" = None) -> None:
        super().__init__(problem)
        self.trial = trial


class NotApplicableError(Exception):
    """A contract has nothing to check for this method."""


@dataclass(frozen=True)
class Trial:
    floor: str  # as `palace run` takes it
    method: str
    seed: int
    settings: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def scenario(self) -> Scenario:
        return load_scenario(self.floor, overrides=self.settings)

    @property
    def command(self) -> str:
        flags = {"method": self.method, "plugin": plugin_of(self.method), "seed": self.seed}
        return command_line(["run", self.floor], flags | {"set": self.settings})

    def changed(self, settings: dict[str, Any]) -> "Trial":
        return replace(self, settings=self.settings | settings)

    def run(self, observer: Observer | None = None, out: str | None = None) -> Result:
        """A method that raises is in breach of whichever contract was being checked."""
        try:
            return run(self.scenario, self.method, self.seed, observer=observer, out=out)
        except MethodError as error:
            raise BreachError(str(error), self) from error

    def run_refereed(self, observer: Observer | None = None) -> Result:
        with tempfile.TemporaryDirectory(prefix="palace-") as folder:
            result = self.run(observer, folder)
            findings = verify(folder).findings
        if findings:
            raise BreachError(f"the referee finds {findings[0]}", self)
        return replace(result, folder=None)
