"""Erasing memories, and all that was derived from them alone."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.memory.audience import unfounded_relations
from palace_gym.memory.learning.hyperedges import drop_hubs_of
from palace_gym.memory.notes import Note
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind, Origin, Status
from palace_gym.memory.storage.placement import rebuild_structure
from palace_gym.memory.text.likeness import fingerprint, is_erased, tombstone
from palace_gym.memory.text.words import exact_key
from palace_gym.palace.relations import Relation


def erase(graph: Graph, settings: Settings) -> None:
    """Leave only a tombstone of each removed or deleted drawer, and nothing that no other drawer needs."""
    nodes = graph.nodes
    links = graph.links
    out = np.flatnonzero((nodes["kind"] == Kind.DRAWER) & (nodes["status"] >= Status.REMOVED))
    removed = out[nodes["status"][out] == Status.REMOVED]
    placed = out[nodes["parent"][out] >= 0]
    closets = nodes["parent"][placed].tolist()
    for drawer in placed.tolist():
        note = graph.notes[drawer]
        is_in_a_file = nodes["batch"][drawer] and nodes["status"][drawer] == Status.REMOVED
        graph.set_note(drawer, note if is_erased(note.text) else tombstone(note, bool(is_in_a_file)))
    nodes["parent"][placed] = -1
    graph.vectors[placed] = 0
    graph.touch(placed)
    graph.has_erased |= bool(len(placed))
    drop_hubs_of(graph, out)
    # A deleted paragraph may be on its way to another file, so its lessons stay until a consolidation.
    graph.cut(graph.touching(removed) | (graph.touching(out) & (links["origin"] != Origin.LEARNED)))
    if closets:
        rebuild_structure(graph, closets, settings)
    graph.cut(unfounded_relations(graph, graph.links["weight"] > 0))
    blank(graph, np.flatnonzero(~_needed(graph)))
    _forget_tallies(graph)
    graph.edition += 1


def keep_hidden(graph: Graph, note: Note, settings: Settings) -> None:
    """Before `note` takes the id of a file's text that is out of recall, give that text a tombstone.

    The file still holds it, and the next build would read it as new.
    """
    drawer = graph.number.get(note.id)
    if drawer is None:
        return
    former = graph.notes[drawer]
    batch, position, status = graph.nodes[["batch", "position", "status"]][drawer].item()
    if (
        not batch
        or status in (Status.LIVE, Status.GONE)
        or fingerprint(former.text) == fingerprint(note.text)
    ):
        return
    names = chain([f"{note.id}-removed"], (f"{note.id}-removed-{number}" for number in count(2)))
    name = next(name for name in names if name not in graph.number)
    node = graph.add_node(
        tombstone(replace(former, id=name), with_sketch=True), Kind.DRAWER, settings.threshold
    )
    graph.nodes["batch"][node] = batch
    graph.nodes["position"][node] = position
    graph.set_status([node], Status.REMOVED)


def blank(graph: Graph, nodes: Ints | Sequence[int]) -> None:
    """Leave nothing of these nodes but their numbers."""
    chosen = [int(node) for node in nodes if graph.notes[node].id != _blank_id(node)]
    graph.cut(graph.touching(chosen))
    for node in chosen:
        graph.add_node(Note("", _blank_id(node)), Kind(graph.kind(node)), 0.0, node)
    graph.set_status(chosen, Status.GONE)
    graph.has_erased |= bool(chosen)


def _blank_id(node: int) -> str:
    return f"@palace/{node}"


def _needed(graph: Graph) -> Flags:
    """Drawers, what holds them, and the entities, words and hubs that are still tied to them."""
    nodes = graph.nodes
    links = graph.links[graph.links["weight"] > 0]
    needed = np.isin(nodes["kind"], (Kind.DRAWER, Kind.PALACE)) | graph.live(Kind.HUB)
    level = np.flatnonzero(nodes["kind"] == Kind.DRAWER)
    for _ in range(Kind.DRAWER):
        level = np.unique(nodes["parent"][level])
        level = level[level >= 0]
        needed[level] = True
    needed[links["target"][links["relation"] == Relation.REFERENCES]] = True
    # An author is an entity through a context alone.
    members = links[links["origin"] == Origin.MEMBERSHIP]
    with_drawer = np.isin(
        members["source"], members["source"][nodes["kind"][members["target"]] == Kind.DRAWER]
    )
    authors = {exact_key(graph.notes[drawer].author) for drawer in np.unique(members["target"]).tolist()}
    for entity in np.unique(members["target"][with_drawer]).tolist():
        needed[entity] |= exact_key(graph.notes[entity].text) in authors
    needed[members["source"][~needed[members["target"]]]] = False
    tied = links[needed[links["source"]] | needed[links["target"]]]
    ends = np.concatenate([tied["source"], tied["target"]])
    needed[ends[nodes["kind"][ends] == Kind.WORD]] = True
    return np.asarray(needed)


def _forget_tallies(graph: Graph) -> None:
    def is_kept(name: str) -> bool:
        return name in graph.number and bool(graph.nodes["status"][graph.number[name]] < Status.REMOVED)

    for counts in (graph.bookkeeping.firings, graph.bookkeeping.trails):
        for key in [key for key in counts if not all(map(is_kept, json.loads(key)))]:
            del counts[key]
