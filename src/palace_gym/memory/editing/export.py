"""Export as JSON Lines, and the way back. What can be derived from the text is left out."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from palace_gym.errors import InputError
from palace_gym.memory.audience import overrulings
from palace_gym.memory.learning.hyperedges import drop_hubs, salience
from palace_gym.memory.notes import Note, check_text
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind, Origin, Status
from palace_gym.memory.text.embedders import Embedder
from palace_gym.memory.text.extraction import Subtype
from palace_gym.palace.relations import Relation

EXPORT_MARK = "palace_memory"
EXPORT_VERSION = 1

Record = tuple[str, dict[str, Any]]  # the place, for messages, and the fields

_RATINGS = ("confirmations", "doubts", "refutations")
# What a line may hold besides a note's fields:
_OF_MEMORIES = ("status", *_RATINGS, "last_used", "superseded_by", "overruled_by")
_OF_LEARNING = ("node", "label", "subtype", "salience", "link", "origin", "weight", "success")
EXPORT_KEYS = frozenset([EXPORT_MARK, *_OF_MEMORIES, *_OF_LEARNING])


def export(graph: Graph, settings: Settings) -> Iterator[dict[str, Any]]:
    """A line for each memory; then, once something was learned, the nodes and links that bear it."""
    nodes = graph.nodes
    links = graph.links
    mark = {EXPORT_MARK: EXPORT_VERSION}
    kept = nodes["status"] < Status.REMOVED
    drawers = np.flatnonzero(kept & (nodes["kind"] == Kind.DRAWER))
    overruled = overrulings(graph)
    for drawer in drawers[np.lexsort((nodes["position"][drawers], nodes["batch"][drawers]))]:
        record = nodes[drawer]
        line: dict[str, Any] = {
            "id": "",
            **graph.notes[drawer].to_json(),
            "status": Status(record["status"]).name.lower(),
        }
        line |= {name: int(record[name]) for name in _RATINGS}
        if record["last_used"]:
            line["last_used"] = float(record["last_used"])
        if record["successor"] >= 0 and kept[record["successor"]]:
            line["superseded_by"] = graph.notes[record["successor"]].id
        if drawer in overruled:
            line["overruled_by"] = sorted(graph.ids(overruled[drawer]))
        yield line | mark
    if not graph.bookkeeping.cycle:
        return
    changed = (links["origin"] != Origin.READ) | (links["success"] > 0)
    chosen = links[changed & (links["weight"] > 0) & kept[links["source"]] & kept[links["target"]]]
    ends = np.unique(np.concatenate([chosen["source"], chosen["target"]]))
    for node in sorted(ends[nodes["kind"][ends] != Kind.DRAWER], key=lambda node: graph.notes[node].id):
        note = graph.notes[node]
        line = {"node": note.id, "label": note.text}
        line |= {key: name for key, name in (("scope", note.scope), ("user", note.user)) if name}
        if nodes["kind"][node] == Kind.HUB:
            line["subtype"] = Subtype(nodes["subtype"][node]).name.lower()
            line["salience"] = float(salience(graph, np.array([node]), settings)[0])
        yield line | mark
    lines = [
        {
            "link": sorted(
                graph.ids([link["source"], link["target"]]),
                key=lambda name: (not name.startswith("@hub/"), name),
            ),
            "relation": Relation(link["relation"]).name,
            "origin": Origin(link["origin"]).name.lower(),
            "weight": float(link["weight"]),
            "success": float(link["success"]),
        }
        for link in chosen
    ]
    for line in sorted(lines, key=lambda line: (line["link"], line["relation"])):
        yield line | mark


def restore(
    graph: Graph, records: Sequence[Record], arrived: set[str], embedder: Embedder, settings: Settings
) -> None:
    """Apply an export's ratings and learning to the memories that have just `arrived` in the graph."""
    records = _about(graph, records, arrived)
    if any("text" not in record for _, record in records):
        graph.bookkeeping.cycle = max(graph.bookkeeping.cycle, 1)
        # The export says which of its memories' contexts are still salient.
        own = [graph.number[record["id"]] for _, record in records if record.get("id") in graph.number]
        held = graph.touching(own) & (graph.links["origin"] == Origin.MEMBERSHIP)
        drop_hubs(graph, np.unique(graph.links["source"][held]))
    links: dict[tuple[int, int, Relation], tuple[Origin, float, float]] = {}
    for place, record in records:
        try:
            if "text" in record:
                _restore_drawer(graph, record)
            elif "node" in record:
                _restore_node(graph, record, embedder, settings)
            else:
                first, second = (graph.number[name] for name in record["link"])
                state = (
                    Origin[record["origin"].upper()],
                    _number(record["weight"], 1),
                    _number(record["success"]),
                )
                if first == second or not state[1]:
                    raise ValueError("a link needs two ends and a weight")
                links[first, second, Relation[record["relation"]]] = state
        except (KeyError, ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{place}: this is not as it was exported ({error}). Export it again.") from None
    _restore_links(graph, links)
    graph.edition += 1


def _about(graph: Graph, records: Sequence[Record], arrived: set[str]) -> Sequence[Record]:
    """The store knows better than the export what has become of the memories that it held already."""
    listed = {str(record.get("id")) for _, record in records if "text" in record}
    removed = {
        name for name in listed & arrived if graph.nodes["status"][graph.number[name]] == Status.REMOVED
    }
    settled = (listed & graph.number.keys()) - arrived | removed
    if not settled:
        return records

    def ends(record: dict[str, Any]) -> set[str]:
        return set(map(str, record["link"])) if isinstance(record.get("link"), list) else set()

    wanted = listed - settled
    links = [
        (place, record)
        for place, record in records
        if ends(record) & wanted and not ends(record) & removed and record.get("origin") != "membership"
    ]
    wanted |= {name for _, record in links for name in ends(record)} - listed
    return [each for each in records if str(each[1].get("id", each[1].get("node"))) in wanted] + links


def _restore_drawer(graph: Graph, record: dict[str, Any]) -> None:
    drawer = graph.number[record["id"]]
    stored = graph.nodes[drawer]
    if stored["status"] == Status.LIVE:
        stored["status"] = Status[record["status"].upper()]
    for name in _RATINGS:
        stored[name] = _number(record[name], 2**30)
    stored["last_used"] = _number(record.get("last_used", 0))
    stored["successor"] = graph.number[record["superseded_by"]] if "superseded_by" in record else -1
    graph.touch(drawer)
    if stored["status"] == Status.SUPERSEDED and stored["successor"] >= 0:
        graph.connect([(drawer, stored["successor"])], Relation.SUPERSEDES, 1.0)
    winners = [graph.number[name] for name in record.get("overruled_by", ())]
    graph.connect([(drawer, winner) for winner in winners], Relation.SUPERSEDES, 1.0)


def _restore_node(graph: Graph, record: dict[str, Any], embedder: Embedder, settings: Settings) -> None:
    name = record["node"]
    label = record["label"]
    note = Note(label, name, scope=record.get("scope", ""), user=record.get("user", ""))
    check_text(name + label + note.scope + note.user, "its label")
    kind = {"@entity": Kind.ENTITY, "@word": Kind.WORD, "@hub": Kind.HUB}[name[: name.index("/")]]
    if kind == Kind.ENTITY and name in graph.number:
        return
    node = graph.add_node(note, kind, settings.threshold, graph.number.get(name))
    if kind == Kind.ENTITY:
        graph.vectors[node] = embedder.embed([label])[0]
    elif kind == Kind.HUB:
        stored = graph.nodes[node]
        stored["subtype"] = Subtype[record["subtype"].upper()]
        stored["salience"] = _number(record["salience"], 1)
        stored["cycle"] = graph.bookkeeping.cycle


def _restore_links(
    graph: Graph, states: dict[tuple[int, int, Relation], tuple[Origin, float, float]]
) -> None:
    if not states:
        return
    for relation in Relation:
        # A reference runs from the drawer to the entity.
        pairs = [key[:2] for key in states if key[2] == relation]
        if relation == Relation.REFERENCES:
            pairs = [pair[::-1] if graph.nodes["kind"][pair[0]] == Kind.ENTITY else pair for pair in pairs]
        graph.connect(pairs, relation, 1.0)
    links = graph.links
    for link in np.flatnonzero(graph.touching([key[0] for key in states])):
        source, target, relation = links[link].item()[:3]
        if state := states.get((source, target, relation)) or states.get((target, source, relation)):
            links["origin"][link], links["weight"][link], links["success"][link] = state
            graph.touch_links(link)


def _number(value: Any, highest: float = 1e12) -> float:
    if not 0 <= value <= highest:
        raise ValueError(f"{value} is out of range")
    return float(value)
