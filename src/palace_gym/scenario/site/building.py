"""A scenario's `Site`, or None where every move takes one step and only nodes have limits."""

import math

import numpy as np

from palace_gym.compiled import Ints, frozen
from palace_gym.files.yaml_file import Source
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.scenario.site.chargers import Chargers
from palace_gym.scenario.site.lanes import Pace, measured_edges
from palace_gym.scenario.spec.site import BatterySpec, MotionSpec
from palace_gym.scenario.team import Team
from palace_gym.world.rules import Demand
from palace_gym.world.site import BLOCK, LIFT, Site

_EAST = 0  # as in the League of Robot Runners


def build_site(
    team: Team, demand: Demand, motion: MotionSpec, pace: Pace, battery: BatterySpec | None, source: Source
) -> tuple[Site | None, Floor]:
    """And the floor with its travel times."""
    palace = team.palace
    dwell = np.zeros(len(palace), np.int32)
    dwell[: len(palace.nodes)] = [node.dwell or 0 for node in palace.nodes]
    dwells = [
        jobs[key] for jobs in (demand.streams, demand.listed) for key in ("pickup_dwell", "dropoff_dwell")
    ]
    takes_time = (
        motion.turning
        or palace.measured
        or (palace.cells is not None and pace.cell)
        or any(pace.of_roles[role] < pace.usual for role in team.present)
        or np.concatenate([dwell, *dwells]).any()
    )
    if not (takes_time or palace.blocks or palace.lifts or battery):
        return None, team.floor
    edges, cost = measured_edges(palace, pace, motion.turning, source)
    chargers = Chargers(battery, team, source) if battery else None
    if chargers:
        chargers.check(demand)
    site = frozen(
        Site,
        edges,
        np.array(pace.of_roles),
        dwell,
        *_by_node([block.nodes for block in palace.blocks], len(palace)),
        np.array([(block.capacity, block.same_direction) for block in palace.blocks], BLOCK),
        np.array([(lift.ride, lift.capacity) for lift in palace.lifts], LIFT),
        np.array(chargers.nodes if chargers else (), np.int32),
        chargers.moves_to if chargers else np.zeros((0, 0), np.int32),
        motion.turn if motion.turning else 0,
        _EAST if motion.turning and palace.cells is not None else NONE,
        battery.range if battery else 0,
        battery.charge if battery else 0,
        math.ceil(battery.threshold * battery.range - 1e-9) if battery else 0,
    )
    return site, team.floor.timed(cost)


def _by_node(members: list[Ints], nodes: int) -> tuple[Ints, Ints]:
    """From each block's nodes to each node's blocks."""
    places = np.concatenate([np.zeros(0, np.int32), *members])
    blocks = np.repeat(np.arange(len(members)), [len(each) for each in members])
    order = np.argsort(places, kind="stable")
    first = np.searchsorted(places[order], np.arange(nodes + 1))
    return first.astype(np.int32), blocks[order].astype(np.int32)
