"""The one edge-cost model. Each formula takes numbers or whole arrays, in Python or in a kernel."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from palace_gym.compiled import Floats, inlined, kernel
from palace_gym.errors import InputError, unknown
from palace_gym.palace.relations import TRAITS, Relation

Amount = TypeVar("Amount", float, Floats)


class Weights(NamedTuple):
    """How much each of an edge's three costs counts."""

    semantic: float
    pheromone: float
    structural: float


CONTEXTS = {
    "default": Weights(0.40, 0.30, 0.30),
    "hypothesis_testing": Weights(0.30, 0.40, 0.30),
    "exploratory_research": Weights(0.50, 0.20, 0.30),
    "evidence_gathering": Weights(0.35, 0.35, 0.30),
    "memory_recall": Weights(0.50, 0.30, 0.20),
}

# Index these by relation.
STRUCTURAL_COSTS = np.array([TRAITS[relation].structural_cost for relation in Relation])
WALKABLE = np.array([TRAITS[relation].walkable for relation in Relation])


def weights_of(context: str | Sequence[float]) -> Weights:
    """The weights of a named context, or the caller's own once checked."""
    if isinstance(context, str):
        if context not in CONTEXTS:
            raise unknown("context", context, CONTEXTS)
        return CONTEXTS[context]
    if len(context) != len(Weights._fields) or not all(0 <= weight < np.inf for weight in context):
        raise InputError(f"context {tuple(context)}: give three weights, each a finite number, 0 or more.")
    return Weights(*map(float, context))


@inlined
def semantic_cost(cosine: Amount) -> Amount:
    """How unlike the goal an edge's target is, from 0 to 1."""
    cost: Amount = np.minimum(np.maximum(1.0 - cosine, 0.0), 1.0)
    return cost


@inlined
def pheromone_cost(success: Amount, recency: Amount, traversal: Amount) -> Amount:
    """How untrodden an edge is, from 0 to 1."""
    scent = 0.5 * np.minimum(success, 1.0) + 0.3 * np.minimum(recency, 1.0) + 0.2 * np.minimum(traversal, 1.0)
    cost: Amount = np.maximum(1.0 - scent, 0.0)
    return cost


@inlined
def edge_cost(weights: Weights, semantic: Amount, pheromone: Amount, structural: Amount) -> Amount:
    cost: Amount = (
        weights.semantic * semantic + weights.pheromone * pheromone + weights.structural * structural
    )
    return cost


@kernel
def cosine(first: Floats, second: Floats) -> float:
    """The cosine of two embeddings. Where one is missing (empty or all zero) it is 1, which costs nothing."""
    dot = first_square = second_square = 0.0
    for axis in range(len(first)):
        a, b = np.float64(first[axis]), np.float64(second[axis])
        dot += a * b
        first_square += a * a
        second_square += b * b
    scale = first_square * second_square
    return dot / np.sqrt(scale) if scale > 0 else 1.0
