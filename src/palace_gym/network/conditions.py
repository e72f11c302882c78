"""How well each endpoint's links work during one step, and so what becomes of a message."""

from dataclasses import dataclass

import numpy as np

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Ints, Table, row_type, tight_kernel

LOST = -1
LONGEST_HOLD_BACK = 15  # ticks, for a message that is reordered or duplicated

# The faults whose strikes `draw_fates` counts.
FATES = ("HUB-CRASH", "NET-PARTITION", "COMMS-DROP", "COMMS-DELAY", "COMMS-REORDER")
_SILENCED, _CUT_OFF, _DROPPED, _DELAYED, _REORDERED = range(len(FATES))

LINK = row_type(
    loss=np.float64,
    delay=np.float64,  # the most extra ticks
    reorder=np.float64,
    duplicate=np.float64,
    spoof=np.float64,  # the chance that a message of its gets a forged twin
    replay=np.float64,
    side=np.int64,  # of the partitions, a bit for each
    silent=np.bool_,
    is_hub_down=np.bool_,  # it is silent for that reason
    poisons=np.bool_,
    underbids=np.bool_,
)


@dataclass(frozen=True)
class Conditions:
    """`links` has a row for each agent, then for the hub, the job board, and the zones' controllers."""

    links: Table
    nodes: int  # how many places there are to lie about


@tight_kernel
def draw_fates(links: Table, key: int, serial: int, tick: int, words: Ints, due: Ints, fates: Ints) -> None:
    """The tick at which each message arrives (row 0) and arrives again (row 1), or LOST.

    The worse of its two endpoints decides.
    """
    for i in range(len(words)):
        source, target, lot = links[words[i, 0]], links[words[i, 1]], draw(key, serial + i, 0)
        due[0, i] = due[1, i] = LOST
        is_dropped = uniform(lot, 0, 0) < max(source.loss, target.loss)
        fates[_SILENCED] += int(source.is_hub_down or target.is_hub_down)
        fates[_CUT_OFF] += int(source.side != target.side)
        fates[_DROPPED] += int(is_dropped)
        if source.silent or source.side != target.side or is_dropped:
            continue
        delay = int(uniform(lot, 1, 0) * (max(source.delay, target.delay) + 1))
        is_doubled = uniform(lot, 2, 0) < max(source.duplicate, target.duplicate)
        is_held_back = uniform(lot, 4, 0) < max(source.reorder, target.reorder)
        fates[_DELAYED] += int(delay > 0)
        fates[_REORDERED] += int(is_doubled or is_held_back)
        due[0, i] = tick + 1 + delay
        if is_doubled:
            due[1, i] = due[0, i] + 1 + draw(lot, 3, 0) % LONGEST_HOLD_BACK
        if is_held_back:
            due[0, i] += 1 + draw(lot, 5, 0) % LONGEST_HOLD_BACK
