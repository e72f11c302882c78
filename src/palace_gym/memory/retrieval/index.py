"""What recall looks things up in. An index holds only the drawers that the asker may see."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from palace_gym.compiled import Flags, Ints
from palace_gym.memory.audience import EVERYONE, Audience, hidden_links, visible_nodes
from palace_gym.memory.facts import Facts
from palace_gym.memory.learned_words import hidden_words
from palace_gym.memory.retrieval import bm25
from palace_gym.memory.retrieval.lexicon import Lexicon
from palace_gym.memory.retrieval.passages import Passages, passages
from palace_gym.memory.retrieval.timeline import Timeline
from palace_gym.memory.retrieval.titles import Titles
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import Graph, Kind
from palace_gym.memory.storage.placement import in_reading_order
from palace_gym.memory.text.languages import language_of
from palace_gym.memory.text.terms import terms
from palace_gym.palace.links import Rows
from palace_gym.palace.relations import Relation


class Index:
    """Per-drawer arrays are in reading order, by slot: `drawers[slot]` is the node."""

    def __init__(
        self, graph: Graph, lexicons: dict[str, Lexicon], audience: Audience, facts: Facts, settings: Settings
    ) -> None:
        self.audience = audience
        self.facts = facts
        self._open = visible_nodes(graph, audience)
        self.drawers, carries_on = in_reading_order(
            graph, np.flatnonzero(self._open & graph.live(Kind.DRAWER))
        )
        self.slot = np.full(len(graph), -1)
        self.slot[self.drawers] = np.arange(len(self.drawers))
        self.notes = notes = [graph.notes[drawer] for drawer in self.drawers]
        named = graph.bookkeeping.language if settings.language == "auto" else settings.language
        language = language_of([note.text for note in notes], named)
        self.lexicon = lexicon = lexicons.setdefault(language, Lexicon(language))

        parent = graph.nodes["parent"]
        rooms, self.room = np.unique(parent[parent[self.drawers]], return_inverse=True)
        self.room_is_named = np.array([bool(graph.notes[room].text) for room in rooms], bool)
        # Headings and file names say what the paragraphs under them are about, so each is matched with them.
        self.titles = Titles(notes if settings.headings else [], lexicon)
        texts = [self._text(slot) for slot in range(len(notes))]
        titles = [lexicon.read(graph.notes[room].text).terms for room in rooms]
        self.term_count = len(lexicon.number)
        self.in_drawers = bm25.postings_of(texts, np.arange(len(notes)), len(notes), self.term_count)
        holding_rooms = np.concatenate([self.room, np.arange(len(rooms))])
        self.in_rooms = bm25.postings_of(texts + titles, holding_rooms, len(rooms), self.term_count)
        asks = np.array(["?" in note.text for note in notes], bool)
        self.passages: Passages = passages(graph.vectors, self.drawers, carries_on, asks, settings)
        is_answered = np.append(carries_on[1:], False)[: len(notes)]
        self.ends_asking = np.array([note.text.endswith("?") for note in notes], bool) & is_answered
        self.in_passages = bm25.of_passages(self.in_drawers, self.passages)

        self.timeline = Timeline(notes)
        self.tells_time = np.array([lexicon.read(note.text).tells_time for note in notes], bool)
        self.goals = [graph.number[note.id] for note in notes if note.type.lower() == "goal"]
        self.by_author = _grouped([note.author for note in notes])
        self.authors_by_term: dict[str, list[str]] = defaultdict(list)
        for author in self.by_author:
            for term in self.terms(author):
                self.authors_by_term[term].append(author)
        self.about_author: dict[str, Ints] = {}  # filled as questions name them
        self._adjacencies: tuple[Rows, Rows] | None = None  # the graph's, and the audience's part of it
        self.links_per_drawer = _content_links(self.view(graph), self._open) / max(len(notes), 1)

    def __len__(self) -> int:
        return len(self.drawers)

    def view(self, graph: Graph) -> Graph:
        """The graph without others' links. Learning changes those between two editions."""
        if self.audience == EVERYONE:
            return graph
        whole = graph.adjacency()
        known = self._adjacencies
        if known is None or known[0] is not whole:
            seen = (graph.links["weight"] > 0) & ~hidden_links(graph, self.audience)
            known = self._adjacencies = whole, graph.rows_of(seen)
        return graph.with_adjacency(known[1])

    def open_nodes(self, graph: Graph) -> Flags:
        """Words and hubs come and go between two editions, so they are looked up for each query."""
        is_open = graph.nodes["kind"] >= Kind.WORD
        is_open[: len(self._open)] |= self._open
        is_open[hidden_words(graph, self.audience)] = False
        return np.asarray(is_open)

    def term_number(self, term: str) -> int | None:
        number = self.lexicon.number.get(term, self.term_count)
        return number if number < self.term_count else None

    def holders(self, term: str) -> Ints:
        """The slots of the drawers that hold a term."""
        number = self.term_number(term)
        postings = self.in_drawers
        return postings.holder[slice(0, 0) if number is None else slice(*postings.start[number : number + 2])]

    def holders_of_all(self, terms: Sequence[str]) -> Ints:
        slots, *others = sorted(map(self.holders, terms), key=len)
        for holders in others:
            slots = slots[is_among(slots, holders)]
        return slots

    def terms(self, text: str) -> list[str]:
        return terms(text, self.lexicon.language)

    def numbers(self, terms: Sequence[str]) -> frozenset[int]:
        return frozenset(self.lexicon.number.get(term, -1) for term in terms)

    def terms_in(self, slot: int) -> set[int]:
        return set(self._text(slot))

    def _text(self, slot: int) -> list[int]:
        return self.lexicon.read(self.notes[slot].text).terms + self.titles.terms_by_slot.get(slot, [])


def is_among(slots: Ints, holders: Ints) -> Flags:
    """`holders` must be sorted."""
    if not len(holders):
        return np.zeros(len(slots), bool)
    return np.asarray(holders.take(np.searchsorted(holders, slots), mode="clip") == slots)


def _content_links(graph: Graph, is_open: Flags) -> int:
    is_seen = np.zeros(len(graph.links), bool)
    is_seen[graph.adjacency().edge] = True
    links = graph.links
    content = is_seen & (links["relation"] != Relation.LINKED_BY)
    return int(np.count_nonzero(content & is_open[links["source"]] & is_open[links["target"]]))


def _grouped(keys: Sequence[str]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for slot, key in enumerate(keys):
        if key:
            groups.setdefault(key, []).append(slot)
    return groups
