"""What becomes of a message. It is drawn from the message's own lot, whatever else is sent."""

import numpy as np

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Floats, Ints, Table, tight_kernel

FATE_NAMES = (
    "delivered",
    "late",
    "lost",
    "out of range",
    "over bandwidth",
    "forged",
    "replayed",
    "rejected",
)
DELIVERED, LATE, LOST, OUT_OF_RANGE, OVER_BANDWIDTH, FORGED, REPLAYED, REJECTED = range(len(FATE_NAMES))

NEVER_DUE = -1
LONGEST_HOLD_BACK = 15  # ticks, for a message that is reordered or duplicated

# The faults whose strikes `draw_fates` counts.
STRIKES = ("HUB-CRASH", "NET-PARTITION", "COMMS-DROP", "COMMS-DELAY", "COMMS-REORDER")
_SILENCED, _CUT_OFF, _DROPPED, _DELAYED, _REORDERED = range(len(STRIKES))

# What is drawn from a lot.
_DROP, _DELAY, _DOUBLE, _DOUBLE_BY, _HOLD, _HOLD_BY, FALSE_PLACE, SPOOF, REPLAY, SOURCE = range(10)


def repeats(values: Ints) -> Ints:
    """For each value, how often it has come before."""
    order = values.argsort(kind="stable")
    counts = np.empty(len(values), np.int64)
    _count_repeats(values, order, counts)
    return counts


@tight_kernel
def _count_repeats(values: Ints, order: Ints, counts: Ints) -> None:
    for i in range(len(order)):
        is_repeat = i > 0 and values[order[i]] == values[order[i - 1]]
        counts[order[i]] = counts[order[i - 1]] + 1 if is_repeat else 0


@tight_kernel
def draw_lots(key: int, topic: int, tick: int, pairs: Ints, repeat: Ints, lots: Ints) -> None:
    """`pairs` numbers each message's sender and recipient."""
    key = draw(key, topic, tick)
    for i in range(len(pairs)):
        lots[i] = draw(key, pairs[i], repeat[i])


def uniforms(lots: Ints, purpose: int) -> Floats:
    """A draw in [0, 1) from each lot."""
    drawn = np.empty(len(lots))
    _draw_uniforms(lots, purpose, drawn)
    return drawn


@tight_kernel
def _draw_uniforms(lots: Ints, purpose: int, drawn: Floats) -> None:
    for i in range(len(lots)):
        drawn[i] = uniform(lots[i], purpose, 0)


@tight_kernel
def draw_fates(links: Table, words: Ints, lots: Ints, fates: Ints, ticks: Ints, strikes: Ints) -> None:
    """The ticks after which each message arrives (row 0) and arrives again (row 1), or NEVER_DUE.

    Only those whose fate is still DELIVERED are on the air. The worse of the two endpoints decides.
    """
    for i in range(len(words)):
        ticks[0, i] = ticks[1, i] = NEVER_DUE
        if fates[i] != DELIVERED:
            continue
        source = links[words[i, 0]]
        target = links[words[i, 1]]
        lot = lots[i]
        is_dropped = uniform(lot, _DROP, 0) < max(source.loss, target.loss)
        strikes[_SILENCED] += int(source.is_hub_down or target.is_hub_down)
        strikes[_CUT_OFF] += int(source.side != target.side)
        strikes[_DROPPED] += int(is_dropped)
        if source.silent or target.silent or source.side != target.side or is_dropped:
            fates[i] = LOST
            continue
        delay = int(uniform(lot, _DELAY, 0) * (max(source.delay, target.delay) + 1))
        is_doubled = uniform(lot, _DOUBLE, 0) < max(source.duplicate, target.duplicate)
        is_held_back = uniform(lot, _HOLD, 0) < max(source.reorder, target.reorder)
        strikes[_DELAYED] += int(delay > 0)
        strikes[_REORDERED] += int(is_doubled or is_held_back)
        ticks[0, i] = 1 + delay
        if is_doubled:
            ticks[1, i] = ticks[0, i] + 1 + draw(lot, _DOUBLE_BY, 0) % LONGEST_HOLD_BACK
        if is_held_back:
            ticks[0, i] += 1 + draw(lot, _HOLD_BY, 0) % LONGEST_HOLD_BACK
        if ticks[0, i] > 1:
            fates[i] = LATE
