"""A progress bar that appears once a run has taken a while."""

import time

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from palace_gym.cli.output.console import notice, stderr
from palace_gym.simulation.runs import Observer
from palace_gym.simulation.simulation import Simulation

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 15.0  # where there is no terminal to redraw


class RunProgress(Observer):
    def __init__(self) -> None:
        columns = (BarColumn(), MofNCompleteColumn(), "steps, {task.description}", TimeRemainingColumn())
        self._bar = Progress(
            *columns, console=stderr(), transient=True, auto_refresh=False, redirect_stdout=False
        )
        self._due: float | None = None

    def on_step(self, simulation: Simulation) -> None:
        now, is_terminal = time.monotonic(), self._bar.console.is_terminal
        if self._due is None:
            self._due = now + (_QUIET_SECONDS if is_terminal else _SECONDS_BETWEEN_LINES)
        if now < self._due:
            return
        state, steps = simulation.engine.state, simulation.scenario.steps
        done = f"{state.clock['completed'][0]:,} jobs done"
        if is_terminal:
            if not self._bar.tasks:
                self._bar.add_task(done, total=steps)
                self._bar.start()
            self._bar.update(self._bar.task_ids[0], completed=state.step, description=done, refresh=True)
        else:
            notice(f"{state.step:,} of {steps:,} steps, {done}", "progress")
        self._due = now + (0.1 if is_terminal else _SECONDS_BETWEEN_LINES)

    def close(self) -> None:
        if self._bar.tasks:
            self._bar.stop()
