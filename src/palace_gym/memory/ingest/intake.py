"""Notes become drawers, entities and links."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from itertools import combinations

import numpy as np

from palace_gym.compiled import Floats
from palace_gym.memory.ingest.similarity import nearest
from palace_gym.memory.learning.hyperedges import add_hubs, drop_hubs_of
from palace_gym.memory.notes import Note, Type
from palace_gym.memory.reliability import OWNERS_CONFIRMATIONS
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import ASSOCIATIVE, Graph, Kind, Status
from palace_gym.memory.storage.placement import DrawerPlacer, rebuild_structure
from palace_gym.memory.text.embedders import Embedder, check_revision
from palace_gym.memory.text.extraction import Mention, Subtype, mentions, type_of
from palace_gym.memory.text.likeness import LEAST_FOR_AN_EDIT, fingerprint, likeness, says_the_same, tombstone
from palace_gym.memory.text.words import exact_key
from palace_gym.palace.relations import Relation

Progress = Callable[[int, int], None]  # texts embedded, and how many there are

_MOST_RELATED = 6  # entities of one drawer that are linked pairwise
_TEXTS_AT_ONCE = 128


class _Change(Enum):
    NONE = auto()
    PLACE = auto()  # of its file, heading or type
    VOICE = auto()  # of its time, writer or audience
    EDIT = auto()
    NEW = auto()


class Intake:
    """Notes on their way in. The slow part, reading and embedding them, needs no lock on the store."""

    def __init__(self, embedder: Embedder, settings: Settings) -> None:
        self.embedder = embedder
        self.settings = settings
        self._vectors: dict[str, Floats] = {}
        self._mentions: dict[tuple[str, ...], list[Mention]] = {}

    def prepare(self, graph: Graph, notes: Sequence[Note], progress: Progress | None = None) -> None:
        fresh = [note for note in notes if _content(_stored(graph, note)) != _content(note)]
        texts = [note.text for note in fresh]
        for found in self._names_in(graph, fresh):
            texts += [mention.name for mention in found if _entity_id(mention.key) not in graph.number]
        texts = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            chunk = texts[at : at + _TEXTS_AT_ONCE]
            self._vectors.update(zip(chunk, self.embedder.embed(chunk), strict=True))
            if progress:
                progress(at + len(chunk), len(texts))

    def commit(
        self,
        graph: Graph,
        notes: Sequence[Note],
        batch: int = 0,
        closet: int | None = None,
        held: Mapping[str, Status] | None = None,
    ) -> None:
        """Add or update each note. `held` names those that are to be quarantined or to stay removed.

        Without a `batch` the notes come from no file, so a new text leaves the batch that its drawer
        was in. The next build would otherwise erase it, as a text that its file no longer holds.
        """
        check_revision(self.embedder.name, graph.bookkeeping.embedder_revision, self.embedder.revision)
        graph.bookkeeping.embedder_revision = self.embedder.revision
        graph.reserve(len(graph) + len(self._vectors) * 6 // 5)
        placer = DrawerPlacer(graph, self.settings)
        closets = []
        changes: dict[_Change, list[int]] = {change: [] for change in _Change}
        first_position = 0 if batch else int(graph.nodes["position"].max(initial=-1)) + 1
        for position, note in enumerate(notes, first_position):
            before = _stored(graph, note)
            status = (held or {}).get(note.id)
            if before is None:
                graph.add_node(note, Kind.DRAWER, self.settings.threshold)
            drawer = graph.number[note.id]
            former_closet = graph.nodes["parent"].item(drawer)
            leaves_its_file = graph.nodes["batch"][drawer] and _content(before) != _content(note)
            if status == Status.REMOVED:
                graph.set_note(drawer, tombstone(note, with_sketch=True))
                graph.set_status([drawer], status)
            else:
                change = self._write(graph, drawer, before, note, revive=not batch)
                changes[change].append(drawer)
                if closet is not None and change != _Change.NONE:
                    placer.put(drawer, closet)
                elif not before or former_closet < 0 or _address(before) != _address(note):
                    placer.place(drawer)
                if status:
                    graph.set_status([drawer], status)
            record = graph.nodes[drawer]
            closets += [each for each in (former_closet, record["parent"]) if each >= 0]
            is_moved = (record["batch"], record["position"]) != (batch, position)
            if is_moved and (batch or leaves_its_file or not before):
                record["batch"] = batch
                record["position"] = position
                graph.touch(drawer)
        rewritten = sorted(changes[_Change.EDIT] + changes[_Change.NEW])
        compared = sorted(rewritten + changes[_Change.VOICE])
        self._unlink(graph, changes[_Change.NEW], changes[_Change.EDIT], compared)
        rebuild_structure(graph, closets, self.settings)
        self._link_entities(graph, rewritten)
        _link_similar(graph, compared, self.settings)
        graph.edition += 1

    def _write(self, graph: Graph, drawer: int, before: Note | None, note: Note, revive: bool) -> _Change:
        """A new claim starts with new ratings. A quarantine outlasts every rewrite."""
        record = graph.nodes[drawer]
        status = int(record["status"])
        is_same = before == note and _stamp(before) == _stamp(note)
        if is_same and status <= (Status.QUARANTINED if revive else Status.SUPERSEDED):
            return _Change.NONE
        is_edit = is_same_claim = False
        if before and status >= Status.REMOVED:
            is_back = status == Status.GONE and fingerprint(before.text) == fingerprint(note.text)
            is_edit = is_same_claim = is_back
        elif before:
            is_edit = before.text == note.text or likeness(before.text, note.text) >= LEAST_FOR_AN_EDIT
            is_same_claim = is_edit and says_the_same(before, note)
            graph.has_erased |= _content(before) != _content(note)
        graph.set_note(drawer, note)
        graph.touch(drawer)
        record["type"], record["subtype"] = type_of(note)
        if not is_same_claim:
            record["confirmations"] = 0 if note.agent else OWNERS_CONFIRMATIONS
            record["doubts"] = record["refutations"] = record["last_used"] = 0
        if status != Status.QUARANTINED and (revive or not is_same_claim or status >= Status.REMOVED):
            record["status"] = Status.LIVE
            record["successor"] = -1
        if not before or status >= Status.REMOVED or _content(before) != _content(note):
            graph.vectors[drawer] = self._vector(note.text)
            return _Change.EDIT if is_edit else _Change.NEW
        return _Change.PLACE if (before.time, _voice(before)) == (note.time, _voice(note)) else _Change.VOICE

    def _unlink(self, graph: Graph, new: list[int], edited: list[int], compared: list[int]) -> None:
        """What was derived from a former text goes. An edited drawer keeps what was learned of it."""
        drop_hubs_of(graph, new)
        nodes = graph.nodes
        links = graph.links
        relation = links["relation"]
        graph.cut(graph.touching(new) & (ASSOCIATIVE[relation] | (relation == Relation.SUPERSEDES)))
        similar = np.flatnonzero(graph.touching(edited) & (relation == Relation.SIMILAR_TO))
        ends = graph.vectors[links["source"][similar]], graph.vectors[links["target"][similar]]
        graph.cut(similar[np.einsum("ij,ij->i", *ends) < self.settings.min_similarity])
        # Which of two near copies is the later is worked out again; what a user settled has a weight of 1.
        graph.cut(graph.touching(compared) & (relation == Relation.SUPERSEDES) & (links["weight"] < 1))
        outdated = np.isin(nodes["successor"], compared)
        outdated[compared] = True
        outdated &= graph.live(Kind.DRAWER)
        nodes["successor"][outdated] = -1
        graph.touch(np.flatnonzero(outdated))

    def _vector(self, text: str) -> Floats:
        return self._vectors[text] if text in self._vectors else self.embedder.embed([text])[0]

    def _names_in(self, graph: Graph, notes: Sequence[Note]) -> list[list[Mention]]:
        """A doubtful name counts once it is known from elsewhere."""
        for note in notes:
            if _content(note) not in self._mentions:
                self._mentions[_content(note)] = mentions(note)
        found = [self._mentions[_content(note)] for note in notes]
        sure = {
            each.key for names in found for each in names if each.confidence >= self.settings.min_confidence
        }
        return [
            [each for each in names if each.key in sure or _entity_id(each.key) in graph.number]
            for names in found
        ]

    def _entity(self, graph: Graph, mention: Mention) -> int:
        name = _entity_id(mention.key)
        if name not in graph.number:
            entity = graph.add_node(Note(mention.name, name), Kind.ENTITY, self.settings.threshold)
            graph.vectors[entity] = self._vector(mention.name)
            graph.nodes["type"][entity] = Type.CONCEPT if mention.subtype == Subtype.TOPIC else Type.ENTITY
        entity = graph.number[name]
        if mention.subtype and (mention.subtype == Subtype.ACTOR or not graph.nodes["subtype"][entity]):
            graph.nodes["subtype"][entity] = mention.subtype
            graph.touch(entity)
        return entity

    def _link_entities(self, graph: Graph, drawers: list[int]) -> None:
        settings = self.settings
        found = self._names_in(graph, [graph.notes[drawer] for drawer in drawers])
        entities = {
            drawer: [self._entity(graph, mention) for mention in names]
            for drawer, names in zip(drawers, found, strict=True)
        }
        references = [(drawer, entity) for drawer, named in entities.items() for entity in named]
        together = [pair for named in entities.values() for pair in combinations(named[:_MOST_RELATED], 2)]
        former = np.flatnonzero(graph.touching(drawers) & (graph.links["relation"] == Relation.REFERENCES))
        named_now = set(references)
        pairs = graph.links[former][["source", "target"]].tolist()
        graph.cut(former[np.array([pair not in named_now for pair in pairs], bool)])
        graph.connect(references, Relation.REFERENCES, settings.content_weight)
        graph.connect(together, Relation.RELATES_TO, settings.together_weight)
        if settings.hyperedges:
            self._form_contexts(graph, entities)

    def _form_contexts(self, graph: Graph, entities: dict[int, list[int]]) -> None:
        """Actor, goal and concept make a project; event, constraint and actor in one closet, a decision."""
        projects = []
        decisions = []
        latest: dict[tuple[int, Type], tuple[int, int | None]] = {}
        for drawer, named in entities.items():
            kind = Type(graph.nodes["type"][drawer])
            closet = int(graph.nodes["parent"][drawer])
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
        add_hubs(graph, projects, Subtype.PROJECT_CONTEXT, self.settings)
        add_hubs(graph, decisions, Subtype.DECISION_CONTEXT, self.settings)

    def _actor(self, graph: Graph, drawer: int, named: list[int]) -> int | None:
        for entity in named:
            if graph.nodes["subtype"][entity] == Subtype.ACTOR:
                return entity
        author = graph.notes[drawer].author
        key = exact_key(author)
        return self._entity(graph, Mention(key, author, Subtype.ACTOR, 1.0)) if key else None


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


def _stored(graph: Graph, note: Note) -> Note | None:
    return graph.notes[graph.number[note.id]] if note.id in graph.number else None


def _content(note: Note | None) -> tuple[str, ...]:
    """What its vector and its entities come from."""
    return (note.text, note.subject, note.value) if note else ()


def _entity_id(key: str) -> str:
    return f"@entity/{key}"


def _stamp(note: Note) -> str:
    """Two times are equal though their zones, and so their days, differ."""
    return note.time.isoformat() if note.time else ""


def _address(note: Note) -> tuple[str, ...]:
    return note.wing, note.room, note.closet


def _voice(note: Note) -> tuple[str, ...]:
    return note.author, note.agent, note.scope, note.user
