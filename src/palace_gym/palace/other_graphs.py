"""Floors to and from other tools' graphs, whose nodes and edges carry the scenario's keys as attributes."""

import json
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from palace_gym.errors import InputError, unread
from palace_gym.files.schema import validate
from palace_gym.files.yaml_file import Source
from palace_gym.palace.parts import Drawing, Edge, Node

_EDGE_KEYS = ("relation", "one_way", "door", "steps", "lanes", "length", "speed")
_OF_BOTH_WAYS = ("relation", "steps", "lanes", "length", "speed")
_NODE_KEYS = (*Node.model_fields, "pos", "duration")
# What other tools call our keys. These only make suggestions.
_OTHER_NAMES = {
    "steps": ("weight", "cost", "time", "travel_time"),
    "length": ("distance", "metres", "meters"),
    "text": ("label", "name", "description"),
    "kind": ("type",),
}
_ORDER = "palace_edge"  # on an exported edge in its written direction: its place in the list


class Arc(NamedTuple):
    source: str
    target: str
    is_directed: bool
    attributes: Mapping[str, Any]


def drawing_of(
    nodes: Sequence[tuple[str, Mapping[str, Any]]],
    arcs: Sequence[Arc],
    name: str,
    on_notice: Callable[[str], None],
) -> Drawing:
    """Loops and repeats of an edge are passed over. Opposite arcs make one edge."""
    for what, attributes, known in (
        ("node attributes", [attributes for _, attributes in nodes], _NODE_KEYS),
        ("edge attributes", [arc.attributes for arc in arcs], _EDGE_KEYS),
    ):
        if others := _other_keys(attributes, (*known, _ORDER)):
            on_notice(f"{name}: {unread(what, others, known, _OTHER_NAMES)}")
    edges: dict[tuple[str, str], Edge] = {}
    seen: set[Edge] = set()
    for arc in sorted(arcs, key=lambda arc: _position(arc.attributes.get(_ORDER))):
        keys = {"from": arc.source, "to": arc.target, "one_way": arc.is_directed} | _known(
            arc.attributes, _EDGE_KEYS
        )
        place = Source(f"{name}, the edge from {arc.source} to {arc.target}")
        edge = validate(Edge, keys, place)
        is_stated = "one_way" in _known(arc.attributes, _EDGE_KEYS)
        same, opposite = edges.get((arc.source, arc.target)), edges.get((arc.target, arc.source))
        if arc.source == arc.target or edge in seen:
            continue
        seen.add(edge)
        if opposite and not (is_stated and edge.one_way) and _are_one_edge(opposite, edge):
            forward = edge if edge.door else opposite
            if forward is edge:
                del edges[arc.target, arc.source]
            edges[forward.source, forward.target] = forward.model_copy(update={"one_way": False})
        elif same:
            raise InputError(f"{place.name}: it is there twice, with different attributes. Keep one.")
        else:
            edges[arc.source, arc.target] = edge
    return Drawing(
        nodes=tuple(_node(id, attributes, name) for id, attributes in nodes), edges=tuple(edges.values())
    )


def from_networkx(graph: Any) -> Drawing:
    def name(node: Any) -> str:
        return ",".join(map(str, node)) if isinstance(node, tuple) else str(node)

    arcs = [Arc(name(a), name(b), graph.is_directed(), data) for a, b, data in graph.edges(data=True)]
    for arc in arcs:
        if not arc.is_directed and (arc.attributes.get("one_way") is True or arc.attributes.get("door")):
            reading = f"from {arc.source} to {arc.target}"
            warnings.warn(
                f"an undirected graph keeps no direction: this edge is read {reading}; use a DiGraph",
                stacklevel=3,
            )
    nodes = [(name(node), data) for node, data in graph.nodes(data=True)]
    return drawing_of(nodes, arcs, "the graph", lambda notice: warnings.warn(notice, stacklevel=5))


def to_networkx(nodes: Iterable[Node], edges: Iterable[Edge]) -> Any:
    """A DiGraph with an arc for each way that can be walked. Its attributes can be written as GraphML."""
    import networkx as nx

    graph = nx.DiGraph()
    for node in nodes:
        attributes = node.model_dump(exclude={"id", "tags", "device"}, exclude_none=True)
        if node.tags:
            is_plain = all(
                "," not in tag and tag == tag.strip() and not tag.startswith("[") for tag in node.tags
            )
            attributes["tags"] = ",".join(node.tags) if is_plain else json.dumps(node.tags)
        graph.add_node(node.id, **attributes, **({"device": node.device.duration} if node.device else {}))
    for position, edge in enumerate(edges):
        attributes = edge.model_dump(include=set(_EDGE_KEYS), exclude_none=True)
        graph.add_edge(edge.source, edge.target, **attributes, **{_ORDER: position})
        if not edge.one_way:
            attributes.pop("door", None)
            graph.add_edge(edge.target, edge.source, **attributes)
    return graph


def _known(attributes: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    lowered = {str(key).strip().lower(): value for key, value in attributes.items()}
    return {key: lowered[key] for key in keys if lowered.get(key) is not None and str(lowered[key]) != ""}


def _other_keys(elements: Iterable[Mapping[str, Any]], known: Sequence[str]) -> list[str]:
    keys = {str(key) for attributes in elements for key in attributes}
    return sorted(key for key in keys if key.strip().lower() not in known)


def _position(order: object) -> float:
    return int(str(order)) if str(order).isdecimal() and len(str(order)) < 12 else float("inf")


def _are_one_edge(first: Edge, second: Edge) -> bool:
    same_way = all(getattr(first, key) == getattr(second, key) for key in _OF_BOTH_WAYS)
    return same_way and not (first.door and second.door)


def _node(id: str, attributes: Mapping[str, Any], name: str) -> Node:
    keys = _known(attributes, _NODE_KEYS) | {"id": id}
    position, duration = keys.pop("pos", None), keys.pop("duration", None)
    if (
        position is not None
        and not isinstance(position, str)
        and hasattr(position, "__len__")
        and len(position) >= 2
    ):
        keys = {"x": position[0], "y": position[1]} | keys
    if isinstance(tags := keys.get("tags"), str):
        keys["tags"] = _split_tags(tags)
    device = keys.get("device")
    if str(device).lower() in ("true", "false"):
        keys["device"] = (
            None if str(device).lower() == "false" else {} if duration is None else {"duration": duration}
        )
    elif device is not None and not isinstance(device, Mapping):
        keys["device"] = {"duration": device}
    return validate(Node, keys, Source(f"{name}, the node {id}"))


def _split_tags(text: str) -> Any:
    try:
        if text.startswith("["):
            return json.loads(text)
    except (ValueError, RecursionError):
        text = text.strip("[]")
    return [tag.strip() for tag in text.split(",") if tag.strip()]
