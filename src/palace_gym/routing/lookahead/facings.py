"""Turning, as the router plans it.

A path is a list of nodes, and its turns are implied: an agent that stands still may turn meanwhile. So
in place of a heading it has *facings*, a bit for each heading that it could have by then. Without
turning there is one heading, and every edge has it.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Ints, Words, inlined
from palace_gym.record.codes import NONE
from palace_gym.world.rules import Rules
from palace_gym.world.site import FULL_TURN

QUARTER_TURN = FULL_TURN // 4
ANY_FACING = 0b1111


class Compass(NamedTuple):
    headings: int  # 4 where turns are planned, or else 1
    of_edge: Words  # [edge]: its heading, in quarter turns clockwise from east


def compass_of(rules: Rules) -> Compass:
    """Turns are planned where all bends are square, and a move and a quarter turn each take a step.

    Anywhere else the executor turns an agent as it sets off, as it does for any router.
    """
    site = rules.site
    if site is not None and site.turn_steps == 1 and rules.floor.longest == 1:
        bearings = site.edges["bearing"]
        if not (bearings % QUARTER_TURN).any():
            return Compass(4, (bearings // QUARTER_TURN).astype(np.uint8))
    return Compass(1, np.zeros(len(rules.floor.head), np.uint8))


def facings_of(compass: Compass, bearings: Ints) -> Ints:
    """[agent]. One without a heading sets off any way it likes."""
    if compass.headings == 1:
        return np.ones(len(bearings), np.int32)
    return np.where(bearings == NONE, ANY_FACING, 1 << bearings.clip(0) // QUARTER_TURN).astype(np.int32)


@inlined
def after_waiting(compass: Compass, facings: int) -> int:
    turned = facings << 1 | facings >> 3 | facings >> 1 | facings << 3
    return (facings | turned) & ((1 << compass.headings) - 1)


@inlined
def after_crossing(compass: Compass, edge: int) -> int:
    return 1 << int(compass.of_edge[edge])
