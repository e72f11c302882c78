"""How well each endpoint's links work during one step."""

from dataclasses import dataclass

import numpy as np

from palace_gym.compiled import Table, row_type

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
