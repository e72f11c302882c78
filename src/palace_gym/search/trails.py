"""The edge costs of the `trails` and `semantic` guides, from the pheromones as they lie."""

from typing import Annotated

import numpy as np
from pydantic import Field

from palace_gym.compiled import Floats
from palace_gym.files.schema import Schema
from palace_gym.palace.floor import NO_EDGE, Floor
from palace_gym.palace.pheromones import CROSSING_DEPOSIT, TRAVERSAL, WAITING, Pheromones
from palace_gym.search.costs import STRUCTURAL_COSTS, Weights, edge_cost, pheromone_cost

INTENT_KEPT = 0.98  # per step

_Weight = Annotated[float, Field(ge=0, le=1_000)]


class TrailWeights(Schema):
    """Extra steps for entering v from u, for each event per step."""

    against: _Weight = 8.0  # a crossing from v to u
    against_lane: _Weight = 16.0  # one beyond those from u to v: this is what sorts traffic into lanes
    waiting: _Weight = 10.0  # a wait at v
    intent: _Weight = 0.7  # an agent whose route leads through v


def trail_costs(
    floor: Floor, pheromones: Pheromones, step: int, intent: Floats, weights: TrailWeights
) -> Floats:
    """In steps, for each edge. A level times its channel's loss is the rate of deposit that keeps it up."""
    loss = 1 - pheromones.kept[:, 1]
    flow = pheromones.levels("traversal", step) * np.float32(loss[TRAVERSAL] / CROSSING_DEPOSIT)
    waiting = pheromones.levels("waiting", step) * np.float32(loss[WAITING])
    oncoming = np.where(floor.reverse == NO_EDGE, 0, flow[floor.reverse])
    at_head = weights.waiting * waiting + weights.intent * (1 - INTENT_KEPT) * intent
    return np.asarray(
        1
        + weights.against * oncoming
        + weights.against_lane * np.maximum(oncoming - flow, 0)
        + at_head[floor.head]
    )


def semantic_costs(floor: Floor, pheromones: Pheromones, step: int, weights: Weights) -> tuple[Floats, float]:
    """Each edge's cost without its semantic part, and that part's weight. An untrodden hall costs 1."""
    scent = pheromone_cost(
        *(pheromones.levels(channel, step).astype(float) for channel in ("success", "recency", "traversal"))
    )
    hall = weights.pheromone + weights.structural * STRUCTURAL_COSTS[0]
    return edge_cost(
        weights, np.zeros_like(scent), scent, STRUCTURAL_COSTS[floor.relation]
    ) / hall, weights.semantic / hall
