"""Progress: a bar on a terminal, and elsewhere a line now and then."""

import time

from numba.core import event
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from palace_gym.cli.output.console import notice, stderr
from palace_gym.compiled import LOG, OnCompile
from palace_gym.simulation.runs import Observer
from palace_gym.simulation.simulation import Simulation

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_UPDATES = 0.1
_SECONDS_BETWEEN_LINES = 15.0
_SECONDS_BETWEEN_COMPILING_LINES = 5.0


class ProgressBar:
    def __init__(self, unit: str) -> None:
        columns = (BarColumn(), MofNCompleteColumn(), unit + "{task.description}", TimeRemainingColumn())
        self._bar = Progress(*columns, console=stderr(), transient=True, redirect_stdout=False)
        self._task = self._bar.add_task("")
        self._unit = unit
        self._line_due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def show(self, done: int, total: int, remark: str) -> None:
        if self._bar.console.is_terminal:
            self._bar.update(self._task, completed=done, total=total, description=remark)
            self._bar.start()
        elif time.monotonic() >= self._line_due:
            notice(f"{done:,} of {total:,} {self._unit}{remark}", "progress")
            self._line_due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


class RunProgress(ProgressBar, Observer):
    """It appears once a run has taken a while, and also tells how compiling is going."""

    def __init__(self) -> None:
        super().__init__("steps")
        self._due: float | None = None
        self._compiled = 0
        self._compiling_line_due = time.monotonic() + _SECONDS_BETWEEN_COMPILING_LINES
        self._listener = OnCompile(self._on_compile)
        event.register(OnCompile.EVENT, self._listener)

    def close(self) -> None:
        event.unregister(OnCompile.EVENT, self._listener)
        super().close()

    def _on_compile(self) -> None:
        if self._compiled and time.monotonic() >= self._compiling_line_due:
            LOG.warning("progress: %d functions compiled", self._compiled)
            self._compiling_line_due = time.monotonic() + _SECONDS_BETWEEN_COMPILING_LINES
        self._compiled += 1

    def on_step(self, simulation: Simulation) -> None:
        now = time.monotonic()
        if self._due is None:
            self._due = now + _QUIET_SECONDS
        elif now >= self._due:
            state = simulation.engine.state
            self.show(state.step, simulation.scenario.steps, f", {state.clock['completed'][0]:,} jobs done")
            self._due = now + _SECONDS_BETWEEN_UPDATES
