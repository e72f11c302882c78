"""Loading and unloading take their time, at the place."""

import numpy as np

from palace_gym.record import codes
from palace_gym.record.codes import WAIT
from palace_gym.referee.decisions import report
from palace_gym.referee.ruling import TIMING, Ruling
from palace_gym.referee.stretches import RunningSum, Stretch
from palace_gym.referee.world import RecordedWorld


class DwellCheck:
    """A pick-up's dwell follows its event, and any other stop's comes before it."""

    def __init__(self, world: RecordedWorld, ruling: Ruling) -> None:
        self.world, self.ruling = world, ruling
        self._steps_dwelt = RunningSum(len(world.role_of))
        self._loading: list[tuple[int, int, int]] = []  # the agent, and the times from and until

    def steps_at(self, node: int, of_job: int) -> int:
        site = self.world.floor.site
        return of_job + (int(site.dwell[node]) if site else 0)

    def begin(self, stretch: Stretch) -> None:
        self._stretch = stretch
        if self.world.floor.site:
            self._dwelt = self._steps_dwelt.add(stretch.causes == codes.DWELLING, stretch.is_moving)

    def load(self, time: int, agent: int, steps: int) -> None:
        if steps:
            self._loading.append((agent, time, time + steps))

    def unload(self, time: int, agent: int, steps: int, deed: str) -> None:
        if not steps:
            return
        dwelt = self._dwelt[time - self._stretch.first, agent] if self.world.floor.site else 0
        if dwelt < steps:
            self.ruling.add(TIMING, time, [agent], f"{deed} after {dwelt:.0f} of its {steps} steps of dwell")

    def end(self) -> None:
        stretch = self._stretch
        is_dwelling = stretch.causes == codes.DWELLING
        is_due = np.zeros_like(is_dwelling)
        for agent, start, end in self._loading:
            is_due[max(0, start - stretch.first) : end - stretch.first, agent] = True
        is_cut_short = is_due & ~(is_dwelling & (stretch.executed == WAIT))
        report(self.world, stretch, self.ruling, TIMING, is_cut_short, "has not finished loading")
        self._loading = [spell for spell in self._loading if spell[2] > stretch.first + len(is_due)]
