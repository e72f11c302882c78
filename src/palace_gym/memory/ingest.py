"""Notes become drawers, entities and links."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.errors import InputError
from palace_gym.memory.embedders import Embedder
from palace_gym.memory.extraction import Mention, Subtype, mentions, type_of
from palace_gym.memory.graph import ASSOCIATIVE, Graph, Kind, Status
from palace_gym.memory.hyperedges import add_hubs, drop_hubs_of
from palace_gym.memory.index import claim
from palace_gym.memory.layout import Shelver, rebuild_structure
from palace_gym.memory.notes import Note, Type
from palace_gym.memory.settings import Settings
from palace_gym.memory.similarity import nearest
from palace_gym.memory.words import name_key
from palace_gym.palace.relations import Relation

Progress = Callable[[int, int], None]  # texts embedded, and how many there are

_OWNERS_CONFIRMATIONS = 2
_MOST_RELATED = 6  # entities of one drawer that are linked pairwise
_TEXTS_AT_ONCE = 128


class Intake:
    """Notes on their way in. The slow part, reading and embedding them, needs no lock on the store."""

    def __init__(self, notes: Sequence[Note], embedder: Embedder, settings: Settings) -> None:
        self.notes, self._embedder, self._settings = notes, embedder, settings
        self._vectors: dict[str, Floats] = {}
        self._mentions: dict[str, list[Mention]] = {}

    def prepare(self, graph: Graph, progress: Progress | None = None) -> None:
        fresh = [note for note in self.notes if not _is_stored(graph, note)]
        texts = [note.text for note in fresh]
        for found in self._names_in(graph, fresh):
            texts += [mention.name for mention in found if _entity_id(mention.key) not in graph.number]
        texts = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            chunk = texts[at : at + _TEXTS_AT_ONCE]
            self._vectors.update(zip(chunk, self._embedder.embed(chunk), strict=True))
            if progress:
                progress(at + len(chunk), len(texts))

    def commit(self, graph: Graph, batch_name: str | None = None, closet: int | None = None) -> None:
        """Add or update each note. A named batch replaces what that batch held before."""
        batch = self._batch_number(graph, batch_name)
        graph.reserve(len(graph) + len(self._vectors) * 6 // 5)
        closets = self._retire_missing(graph, batch) if batch else []
        shelver, fresh = Shelver(graph, self._settings), []
        first_position = 0 if batch else int(graph.nodes["position"].max(initial=-1)) + 1
        for position, note in enumerate(self.notes, first_position):
            drawer = graph.number.get(note.id, -1)
            before = graph.notes[drawer] if drawer >= 0 else None
            if before and graph.nodes["parent"][drawer] >= 0:
                closets.append(graph.nodes["parent"][drawer])
            if not _is_stored(graph, note, revive=not batch):
                drawer = self._write(graph, note, revive=not batch)
                fresh.append(drawer)
                if closet is not None:
                    shelver.put(drawer, closet)
                elif not before or _address(before) != _address(note):
                    shelver.shelve(drawer)
                closets.append(graph.nodes["parent"][drawer])
            record = graph.nodes[drawer]
            if (batch or not before) and (record["batch"], record["position"]) != (batch, position):
                record["batch"], record["position"] = batch, position
                graph.touch(drawer)
        self._unlink(graph, fresh)
        rebuild_structure(graph, closets, self._settings)
        self._link_entities(graph, fresh)
        _link_similar(graph, fresh, self._settings)
        graph.edition += 1

    def _batch_number(self, graph: Graph, name: str | None) -> int:
        if name is None:
            return 0
        batches = graph.ledger.batches
        for note in self.notes:
            if note.id in graph.number:
                record, stored = graph.nodes[graph.number[note.id]], graph.notes[graph.number[note.id]]
                elsewhere = not record["batch"] or batches[record["batch"] - 1] != name
                if elsewhere and record["status"] < Status.REMOVED and stored.text != note.text:
                    raise InputError(
                        f"{note.source}: the id '{note.id}' already names another memory, from "
                        f"{stored.source or 'an earlier add'}. Change the id, or remove that memory first."
                    )
        if name not in batches:
            batches.append(name)
        return batches.index(name) + 1

    def _retire_missing(self, graph: Graph, batch: int) -> list[int]:
        present = np.zeros(len(graph), bool)
        present[[graph.number[note.id] for note in self.notes if note.id in graph.number]] = True
        nodes = graph.nodes
        missing = np.flatnonzero((nodes["batch"] == batch) & ~present & (nodes["status"] < Status.REMOVED))
        graph.set_status(missing, Status.GONE)
        return list(nodes["parent"][missing])

    def _write(self, graph: Graph, note: Note, revive: bool) -> int:
        """A new text starts with new ratings. A quarantine outlasts every rewrite."""
        drawer = graph.number.get(note.id)
        is_new_text = drawer is None or (graph.notes[drawer].text, graph.notes[drawer].agent) != (
            note.text,
            note.agent,
        )
        if drawer is None:
            drawer = graph.add_node(note, Kind.DRAWER, self._settings.threshold)
        graph.set_note(drawer, note)
        record = graph.nodes[drawer]
        record["type"], record["subtype"] = type_of(note)
        if is_new_text:
            graph.vectors[drawer] = self._vector(note.text)
            record["confirmations"] = 0 if note.agent else _OWNERS_CONFIRMATIONS
            record["doubts"] = record["refutations"] = record["last_used"] = 0
        if record["status"] != Status.QUARANTINED and (
            revive or is_new_text or record["status"] == Status.GONE
        ):
            record["status"], record["successor"] = Status.LIVE, -1
        graph.touch(drawer)
        return drawer

    def _unlink(self, graph: Graph, drawers: list[int]) -> None:
        """What was derived from a drawer's former text no longer holds."""
        drop_hubs_of(graph, drawers)
        outdated = np.flatnonzero(np.isin(graph.nodes["successor"], drawers) & graph.live(Kind.DRAWER))
        graph.nodes["successor"][outdated] = -1
        graph.touch(outdated)
        relation = graph.links["relation"]
        graph.cut(graph.touching(drawers) & (ASSOCIATIVE[relation] | (relation == Relation.SUPERSEDES)))

    def _vector(self, text: str) -> Floats:
        return self._vectors[text] if text in self._vectors else self._embedder.embed([text])[0]

    def _names_in(self, graph: Graph, notes: Sequence[Note]) -> list[list[Mention]]:
        """A doubtful name counts once it is known from elsewhere."""
        for note in notes:
            if note.id not in self._mentions:
                self._mentions[note.id] = mentions(note)
        found = [self._mentions[note.id] for note in notes]
        sure = {
            each.key for names in found for each in names if each.confidence >= self._settings.min_confidence
        }
        return [
            [each for each in names if each.key in sure or _entity_id(each.key) in graph.number]
            for names in found
        ]

    def _entity(self, graph: Graph, mention: Mention) -> int:
        name = _entity_id(mention.key)
        if name not in graph.number:
            entity = graph.add_node(Note(mention.name, name), Kind.ENTITY, self._settings.threshold)
            graph.vectors[entity] = self._vector(mention.name)
            graph.nodes["type"][entity] = Type.CONCEPT if mention.subtype == Subtype.TOPIC else Type.ENTITY
        entity = graph.number[name]
        if mention.subtype and (mention.subtype == Subtype.ACTOR or not graph.nodes["subtype"][entity]):
            graph.nodes["subtype"][entity] = mention.subtype
            graph.touch(entity)
        return entity

    def _link_entities(self, graph: Graph, drawers: list[int]) -> None:
        settings = self._settings
        found = self._names_in(graph, [graph.notes[drawer] for drawer in drawers])
        entities = {
            drawer: [self._entity(graph, mention) for mention in names]
            for drawer, names in zip(drawers, found, strict=True)
        }
        references = [(drawer, entity) for drawer, named in entities.items() for entity in named]
        together = [pair for named in entities.values() for pair in combinations(named[:_MOST_RELATED], 2)]
        graph.connect(references, Relation.REFERENCES, settings.content_weight)
        graph.connect(together, Relation.RELATES_TO, settings.together_weight)
        if settings.hyperedges:
            self._form_contexts(graph, entities)

    def _form_contexts(self, graph: Graph, entities: dict[int, list[int]]) -> None:
        """Actor, goal and concept make a project; event, constraint and actor in one closet, a decision."""
        projects, decisions = [], []
        latest: dict[tuple[int, Type], tuple[int, int | None]] = {}
        for drawer, named in entities.items():
            kind, closet = Type(graph.nodes["type"][drawer]), int(graph.nodes["parent"][drawer])
            if kind not in (Type.GOAL, Type.EVENT, Type.CONSTRAINT):
                continue
            actor = self._actor(graph, drawer, named)
            if kind == Type.GOAL:
                concepts = [entity for entity in named if graph.nodes["subtype"][entity] != Subtype.ACTOR]
                if actor is not None and concepts:
                    projects.append([actor, drawer, concepts[0]])
                continue
            latest[closet, kind] = drawer, actor
            if (closet, Type.EVENT) in latest and (closet, Type.CONSTRAINT) in latest:
                (event, acted), (constraint, bound) = (
                    latest.pop((closet, each)) for each in (Type.EVENT, Type.CONSTRAINT)
                )
                if (actor := bound if acted is None else acted) is not None:
                    decisions.append([event, constraint, actor])
        add_hubs(graph, projects, Subtype.PROJECT_CONTEXT, self._settings)
        add_hubs(graph, decisions, Subtype.DECISION_CONTEXT, self._settings)

    def _actor(self, graph: Graph, drawer: int, named: list[int]) -> int | None:
        for entity in named:
            if graph.nodes["subtype"][entity] == Subtype.ACTOR:
                return entity
        author = graph.notes[drawer].author
        key = name_key(author)
        return self._entity(graph, Mention(key, author, Subtype.ACTOR, 1.0)) if key else None


def supersede(graph: Graph, loser: int, winner: int) -> None:
    """Take a memory out of recall. Its text stays, and it points to its successor."""
    graph.set_status([loser], Status.SUPERSEDED)
    graph.nodes["successor"][loser] = winner
    graph.connect([(loser, winner)], Relation.SUPERSEDES, 1.0)


def supersede_former_values(graph: Graph, fact: int) -> None:
    def topic(note: Note) -> tuple[str, str, str]:
        return claim(note), note.scope, note.user

    replaced = topic(graph.notes[fact])
    for drawer in np.flatnonzero(graph.live(Kind.DRAWER)).tolist():
        if drawer != fact and topic(graph.notes[drawer]) == replaced:
            supersede(graph, drawer, fact)


def _link_similar(graph: Graph, drawers: list[int], settings: Settings) -> None:
    live = graph.live(Kind.DRAWER)
    asking = np.array([drawer for drawer in drawers if live[drawer]], np.int64)
    pairs = nearest(
        graph.vectors, asking, np.flatnonzero(live), settings.similar_count, settings.min_similarity
    )
    graph.connect(pairs, Relation.SIMILAR_TO, settings.content_weight)
    updates = []
    for first, second in pairs.tolist():
        one, other = graph.notes[first], graph.notes[second]
        if not one.time or not other.time or one.time == other.time or _voice(one) != _voice(other):
            continue
        if graph.vectors[first] @ graph.vectors[second] >= settings.supersede_similarity:
            updates.append((first, second) if one.time < other.time else (second, first))
    # Likeness alone is no proof, so the older one stays in recall and only points to the newer.
    for older, newer in sorted(updates, key=lambda pair: graph.notes[pair[1]].time or 0):
        graph.nodes["successor"][older] = newer
        graph.touch(older)
    graph.connect(updates, Relation.SUPERSEDES, settings.content_weight)


def _is_stored(graph: Graph, note: Note, revive: bool = False) -> bool:
    drawer = graph.number.get(note.id)
    if drawer is None or graph.notes[drawer] != note:
        return False
    status = graph.nodes["status"][drawer]
    return bool(status <= Status.QUARANTINED if revive else status != Status.GONE)


def _entity_id(key: str) -> str:
    return f"@entity/{key}"


def _address(note: Note) -> tuple[str, ...]:
    return note.wing, note.room, note.closet


def _voice(note: Note) -> tuple[str, ...]:
    return note.author, note.agent, note.scope, note.user
