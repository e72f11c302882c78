"""`swarm_stigmergy_priority`: agents follow the scent of work, and neither send nor read a message."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from palace_gym.chance import draw, uniform
from palace_gym.compiled import Flags, Floats, Ints, Table, inlined, tight_kernel
from palace_gym.methods.contract import Intents, LocalMethod, Setting
from palace_gym.methods.local.intentions import intend, is_free, new_intentions, review, shuns
from palace_gym.palace.floor import Floor
from palace_gym.palace.zones import ZoneMap, map_zones
from palace_gym.record.codes import NONE
from palace_gym.search.distances import UNREACHABLE, Distances, hops_between
from palace_gym.world.access import hops_to_job
from palace_gym.world.board import Board
from palace_gym.world.local_view import LocalView

_FAINT = 0.05  # a weaker scent is not noticed
_STEPS_PER_CLASS = 4  # how much further an agent goes for a job of the next priority
_WAIT_PER_STEP = 25  # and how long a job has to wait to be worth one step more
# Goals drawn at random may miss a place for ever. Steps of the golden ratio cover the list evenly.
_GOLDEN_STEP = (5**0.5 - 1) / 2
_CLIMBS, _PATROLS = range(2)


class _Swarm(NamedTuple):
    intentions: Table
    scent: Floats  # [zone]
    heading: Ints  # [agent]: the node that it is roaming to, or NONE
    gives_up: Ints  # and the step at which it picks another
    phase: Floats  # [agent]: how far along the list of places its last goal was, from 0 to 1
    tally: Ints


@dataclass
class Stigmergy(LocalMethod):
    """Take work that is in sight; else climb the zones' scent; else patrol. Wait in a frozen zone.

    `diffusion` is the share of a zone's scent that reaches its neighbours, a zone each step. With the
    chance `wander` an agent ignores the scent, so that faint work is found too.
    """

    diffusion: Annotated[float, Field(ge=0, lt=1)] = 0.6
    wander: Annotated[float, Field(ge=0, le=1)] = 0.15
    ablate: Literal["scent"] | None = None

    def reset(self, setting: Setting) -> None:
        self._zones, self._key = map_zones(setting.rules.floor), setting.new_key()
        heading, gives_up = np.full((2, setting.agents), NONE, np.int32)
        scent = np.zeros(len(setting.palace.zones))
        phase = np.random.default_rng(self._key).random(setting.agents)
        tally = np.zeros(2, np.int64)
        self._swarm = _Swarm(new_intentions(setting.agents), scent, heading, gives_up, phase, tally)

    def propose(self, view: LocalView) -> Intents:
        swarm = self._swarm
        review(view, swarm.intentions, listens=False)
        key = self._key ^ view.step
        _decide(
            view.floor,
            view.distances,
            view.board,
            view.agents,
            view.in_frozen_zone,
            self._zones,
            swarm,
            self.wander,
            key,
        )
        if self.ablate != "scent":
            laid = view.pheromones.levels("work", view.step)
            _diffuse(self._zones, laid, self.diffusion, swarm.scent.copy(), swarm.scent)
        return Intents(swarm.intentions["row"], swarm.heading)

    def metrics(self) -> dict[str, Any]:
        return {
            "gradient_climbs": int(self._swarm.tally[_CLIMBS]),
            "patrols": int(self._swarm.tally[_PATROLS]),
        }


@tight_kernel
def _diffuse(zones: ZoneMap, laid: Floats, diffusion: float, before: Floats, scent: Floats) -> None:
    for zone in range(len(scent)):
        scent[zone] = laid[zone]
        for other in zones.neighbours[zones.first_neighbour[zone] : zones.first_neighbour[zone + 1]]:
            scent[zone] = max(scent[zone], diffusion * before[other])


@tight_kernel
def _decide(
    floor: Floor,
    distances: Distances,
    board: Board,
    agents: Table,
    is_frozen: Flags,
    zones: ZoneMap,
    swarm: _Swarm,
    wander: float,
    key: int,
) -> None:
    for number in range(len(agents)):
        agent, intention, lot = agents[number], swarm.intentions[number], draw(key, number, 0)
        if is_free(agent, intention):
            _take_sensed_work(floor, distances, board, agent, number, intention, lot)
        if not is_free(agent, intention) or is_frozen[number]:
            swarm.heading[number] = NONE
        elif (
            swarm.heading[number] == NONE
            or swarm.heading[number] == agent.node
            or board.step >= swarm.gives_up[number]
        ):
            zone = floor.zone[agent.node]
            richest = zone
            for other in zones.neighbours[zones.first_neighbour[zone] : zones.first_neighbour[zone + 1]]:
                if swarm.scent[other] > max(swarm.scent[richest], _FAINT):
                    richest = other
            first, end = zones.first_node[richest], zones.first_node[richest + 1]
            if uniform(lot, 0, 1) < wander:
                first, end, richest = 0, len(zones.nodes), zone
            swarm.phase[number] = (swarm.phase[number] + _GOLDEN_STEP) % 1
            goal = zones.nodes[first + int(swarm.phase[number] * (end - first))]
            hops = hops_between(distances, floor, agent.node, goal, agent.lacks)
            can_return = hops != UNREACHABLE and floor.region[goal] == floor.region[agent.node]
            # With no goal at all it would count as without orders, and a poor link would send it home.
            swarm.heading[number] = goal if can_return else agent.node
            swarm.gives_up[number] = board.step + 2 * hops + 4
            swarm.tally[_PATROLS if richest == zone else _CLIMBS] += 1


@inlined
def _take_sensed_work(
    floor: Floor, distances: Distances, board: Board, agent: Table, number: int, intention: Table, lot: int
) -> None:
    least = np.inf
    for row in board.sensed[number]:
        if row == NONE:
            break
        job = board.jobs[row]
        hops = hops_to_job(distances, floor, agent, number, job)
        # The noise keeps two neighbours from always making for the same job.
        cost = (
            hops
            - _STEPS_PER_CLASS * int(job.priority)
            - (board.step - job.released) / _WAIT_PER_STEP
            + 1.5 * uniform(lot, job.id, 3)
        )
        if hops != UNREACHABLE and cost < least and not shuns(board, intention, row):
            least = cost
            intend(board, intention, row, hops, board.step)
