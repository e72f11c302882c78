"""Finding a node by its id or name."""

import numpy as np

from palace_gym.errors import InputError, unknown
from palace_gym.memory.audience import EVERYONE, Audience, visible_nodes
from palace_gym.memory.storage.graph import Graph, Kind, Status
from palace_gym.memory.text.words import exact_key, name_key

_MOST_SUGGESTED_FROM = 5000


def find(graph: Graph, name: str, kind: Kind | None = None, audience: Audience = EVERYONE) -> int:
    """The node with this id; or, where any kind will do, the entity of this name.

    A drawer that the audience may not see is unknown to it.
    """
    node = graph.number.get(name)
    if node is None and kind is None:
        node = _entity_named(graph, name)
    if node is not None and not audience.may_see(graph.notes[node]):
        node = None
    if node is not None and graph.nodes["status"][node] >= Status.REMOVED:
        raise InputError(f"'{name}' has been removed. Add it again if it is wanted.")
    if node is None or kind not in (None, graph.nodes["kind"][node]):
        kind = Kind.DRAWER if kind is None else kind
        known = np.flatnonzero(graph.live(kind) & visible_nodes(graph, audience))
        raise unknown(kind.name.lower(), name, graph.ids(known[:_MOST_SUGGESTED_FROM]))
    return node


def _entity_named(graph: Graph, name: str) -> int | None:
    """In format 1, an entity's id left out signs and what parts two digits."""
    found = (graph.number.get(f"@entity/{key(name)}") for key in (exact_key, name_key))
    return next(
        (node for node in found if node and exact_key(graph.notes[node].text) == exact_key(name)), None
    )
