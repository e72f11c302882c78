"""Who may see which memories."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.memory.notes import Note
from palace_gym.memory.storage.graph import Graph, Kind, Origin, Status
from palace_gym.memory.text.words import exact_key
from palace_gym.palace.relations import Relation


class Audience(NamedTuple):
    """Who asks. A memory that names another scope or user is hidden; None hides nothing."""

    scope: str | None = None
    user: str | None = None

    @classmethod
    def of(cls, note: Note) -> "Audience":
        """Its writer, who is the store's owner where the note names nobody."""
        return cls(note.scope or None, note.user or None)

    def may_see(self, note: Note) -> bool:
        return (self.scope is None or note.scope in ("", self.scope)) and (
            self.user is None or note.user in ("", self.user)
        )

    def owns(self, note: Note) -> bool:
        """Whether a change to it touches nobody else."""
        return self.scope in (None, note.scope) and self.user in (None, note.user)


EVERYONE = Audience()


def overrulings(graph: Graph) -> dict[int, list[int]]:
    """For each shared memory that lost to private ones, the winners. Only their holders cease to see it."""
    links = graph.links
    status = graph.nodes["status"]
    settled = links[(links["relation"] == Relation.SUPERSEDES) & (links["weight"] == 1)]
    winners = defaultdict(list)
    for loser, winner in settled[["source", "target"]].tolist():
        if status[winner] < Status.REMOVED and not Audience.of(graph.notes[winner]).owns(graph.notes[loser]):
            winners[loser].append(winner)
    return winners


def visible_drawers(graph: Graph, audience: Audience) -> Flags:
    """The live ones that the audience may see."""
    visible = graph.live(Kind.DRAWER)
    if audience != EVERYONE:
        drawers = np.flatnonzero(visible)
        visible[drawers] = [audience.may_see(graph.notes[drawer]) for drawer in drawers]
        asker = Audience(audience.scope or "", audience.user or "")
        for loser, winners in overrulings(graph).items():
            visible[loser] &= not any(asker.may_see(graph.notes[winner]) for winner in winners)
    return visible


def visible_nodes(graph: Graph, audience: Audience) -> Flags:
    """The visible drawers, what holds them and the entities that they name."""
    visible = visible_drawers(graph, audience)
    links = graph.links
    level = np.flatnonzero(visible)
    named = (links["relation"] == Relation.REFERENCES) & (links["weight"] > 0) & visible[links["source"]]
    visible[links["target"][named]] = True
    for _ in range(Kind.DRAWER):
        level = np.unique(graph.nodes["parent"][level])
        visible[level] = True
    return visible


def hidden_links(graph: Graph, audience: Audience) -> Flags:
    """A mask of the links that are there only because of other users' and scopes' memories and words."""
    links = graph.links
    hidden = np.array([not audience.may_see(note) for note in graph.notes], bool)
    if not hidden.any():
        return np.zeros(len(links), bool)
    source, target = links["source"], links["target"]
    alive = links["weight"] > 0
    references = alive & (links["relation"] == Relation.REFERENCES)
    entities = np.setdiff1d(target[references & hidden[source]], target[references & ~hidden[source]])
    # An author is an entity through a context alone.
    authors = {exact_key(name) for name in {note.author for note in graph.notes if audience.may_see(note)}}
    hidden[entities] = [exact_key(graph.notes[entity].text) not in authors for entity in entities]
    hidden[source[alive & (links["origin"] == Origin.MEMBERSHIP) & hidden[target]]] = True
    mask = alive & (hidden[source] | hidden[target])
    mask[unfounded_relations(graph, alive & ~mask)] = True
    return np.asarray(mask)


def unfounded_relations(graph: Graph, among: Flags) -> Ints:
    """Of these links, those between two entities that no drawer names both of."""
    links = graph.links
    naming: dict[int, set[int]] = defaultdict(set)
    references = links[among & (links["relation"] == Relation.REFERENCES)]
    for drawer, entity in references[["source", "target"]].tolist():
        naming[entity].add(drawer)
    related = np.flatnonzero(among & (links["relation"] == Relation.RELATES_TO))
    pairs = links[related][["source", "target"]].tolist()
    return np.asarray(
        related[np.array([naming[first].isdisjoint(naming[second]) for first, second in pairs], bool)]
    )
