"""How long throughput takes to come back once the faults are over."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.faults.catalogue import Fault
from palace_gym.world.state import State

_BACK = 0.9  # of the throughput before the fault
# Throughput is judged over a window that should hold so many jobs, since a few can come quickly by luck.
_WINDOW_JOBS = 50
_WINDOW_STEPS = 10  # at least


class Aftermath:
    """Several faults count as one, from the first start to the last end. One that never ends is left out."""

    def __init__(self, faults: Sequence[Fault], steps: int) -> None:
        ending = [fault for fault in faults if fault.intensity and fault.end < steps]
        self._start = min((fault.start for fault in ending), default=0)
        self._end = max((fault.end for fault in ending), default=0)
        self._completed = array("q", [0])  # before each step; kept only if there is anything to measure

    def note_step(self, state: State) -> None:
        if self._start:
            self._completed.append(state.clock["completed"][0])

    def metrics(self, state: State, has_arrivals: bool) -> dict[str, Any]:
        # Where jobs come at their own pace, a fleet with a job each at most does all that there is to do.
        no_queue = len(state.agents) if has_arrivals else 0
        is_back, steps = time_to_recover(
            np.array(self._completed), state.backlog, no_queue, self._start, self._end
        )
        return {"time_to_recover": steps, "throughput_recovered": is_back}


def time_to_recover(
    completed: Ints, backlog: Ints, no_queue: int, start: int, end: int
) -> tuple[bool | None, int | None]:
    """Whether throughput came back, and after how many steps. Neither is known without a before and an after.

    The arrays are by step, and hold for its beginning. A backlog of `no_queue` or less is no queue.
    """
    after = len(completed) - 1 - end
    if after < 2 or not completed[start]:
        return None, None
    warm = start // 2  # a run begins with nothing under way
    if completed[warm] == completed[start]:
        warm = 0
    rate = (completed[start] - completed[warm]) / (start - warm)
    window = min(max(_WINDOW_STEPS, math.ceil(_WINDOW_JOBS / rate)), after // 2)
    firsts = np.arange(end, end + after - window + 1)
    keeps_pace = completed[firsts + window] - completed[firsts] >= _BACK * rate * window
    # A window must open with a completion, or a rush at its end would hide a standstill at its start.
    is_moving = completed[firsts + 1] > completed[firsts]
    is_back = is_moving & (keeps_pace | (backlog[firsts + window] <= no_queue))
    is_back |= backlog[firsts] == 0
    return (True, int(is_back.argmax())) if is_back.any() else (False, None)
