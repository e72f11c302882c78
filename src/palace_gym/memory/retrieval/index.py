"""What recall looks things up in. An index holds only the drawers that the asker may see."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import scipy.sparse

from palace_gym.compiled import Flags, Floats, Ints
from palace_gym.memory.audience import Audience, visible_nodes
from palace_gym.memory.notes import Note
from palace_gym.memory.retrieval.passages import Passages, passages
from palace_gym.memory.settings import Settings
from palace_gym.memory.storage.graph import ASSOCIATIVE, Graph, Kind
from palace_gym.memory.storage.placement import in_reading_order
from palace_gym.memory.text.dates import SECONDS_A_DAY, TIME_WORDS
from palace_gym.memory.text.words import exact_key, terms
from palace_gym.palace.relations import Relation


class Postings(NamedTuple):
    """Term t occurs in `holder[start[t]:start[t + 1]]`, `frequency` times in each."""

    start: Ints
    holder: Ints
    frequency: Floats
    lengths: Floats  # per holder


class Lexicon:
    """Numbers for terms, and each text's terms, kept so that a new index need not read everything again."""

    def __init__(self) -> None:
        self.number: dict[str, int] = {}
        self._read: dict[str, tuple[list[int], bool]] = {}

    def read(self, text: str) -> tuple[list[int], bool]:
        """The text's terms, and whether it tells a time."""
        if text not in self._read:
            numbers = [self.number.setdefault(term, len(self.number)) for term in terms(text)]
            self._read[text] = numbers, bool(TIME_WORDS.search(text.lower()))
        return self._read[text]


class Index:
    """Per-drawer arrays are in reading order, by slot: `drawers[slot]` is the node."""

    def __init__(self, graph: Graph, lexicon: Lexicon, audience: Audience, settings: Settings) -> None:
        self.lexicon = lexicon
        self._open = visible_nodes(graph, audience)
        self.drawers, carries_on = in_reading_order(
            graph, np.flatnonzero(self._open & graph.live(Kind.DRAWER))
        )
        self.slot = np.full(len(graph), -1)
        self.slot[self.drawers] = np.arange(len(self.drawers))
        self.notes = notes = [graph.notes[drawer] for drawer in self.drawers]

        parent = graph.nodes["parent"]
        rooms, self.room = np.unique(parent[parent[self.drawers]], return_inverse=True)
        self.room_is_named = np.array([bool(graph.notes[room].text) for room in rooms], bool)
        # A heading says what its paragraphs are about, so it is matched with each of them.
        texts = [lexicon.read(note.text)[0] + lexicon.read(note.closet)[0] for note in notes]
        titles = [lexicon.read(graph.notes[room].text)[0] for room in rooms]
        self.term_count = len(lexicon.number)
        self.in_drawers = _postings(texts, np.arange(len(notes)), len(notes), self.term_count)
        self.in_rooms = _postings(texts + titles, np.r_[self.room, : len(rooms)], len(rooms), self.term_count)
        asks = np.array(["?" in note.text for note in notes], bool)
        self.passages: Passages = passages(graph.vectors, self.drawers, carries_on, asks, settings)
        is_answered = np.append(carries_on[1:], False)[: len(notes)]
        self.ends_asking = np.array([note.text.endswith("?") for note in notes], bool) & is_answered
        self.in_passages = self.in_drawers._replace(lengths=self.passages.gather(self.in_drawers.lengths))

        self.days = np.array(
            [note.time.timestamp() / SECONDS_A_DAY if note.time else np.nan for note in notes]
        )
        years = [note.time.year for note in notes if note.time]
        self.years = range(max(min(years), max(years) - 50), max(years) + 1) if years else range(0)
        self.last_day = float(np.nanmax(self.days)) if years else 0.0
        self.tells_time = np.array([lexicon.read(note.text)[1] for note in notes], bool)
        self.goals = [graph.number[note.id] for note in notes if note.type.lower() == "goal"]
        self.by_author = _grouped([note.author for note in notes])
        self.authors_by_term: dict[str, list[str]] = defaultdict(list)
        for author in self.by_author:
            for term in terms(author):
                self.authors_by_term[term].append(author)
        self.about_author: dict[str, Ints] = {}  # filled as questions name them
        self._by_claim = _grouped([claim(note) for note in notes])
        self._by_users_claim = _grouped([note.subject and f"{claim(note)}/{note.user}" for note in notes])
        self.links_per_drawer = _content_links(graph, self._open) / max(len(notes), 1)

    def __len__(self) -> int:
        return len(self.drawers)

    def open_nodes(self, graph: Graph) -> Flags:
        """Words and hubs come and go between two editions; they hold no text of any memory."""
        is_open = graph.nodes["kind"] >= Kind.WORD
        is_open[: len(self._open)] |= self._open
        return np.asarray(is_open)

    def term_number(self, term: str) -> int | None:
        number = self.lexicon.number.get(term, self.term_count)
        return number if number < self.term_count else None

    def holders(self, term: str) -> Ints:
        """The slots of the drawers that hold a term."""
        number, postings = self.term_number(term), self.in_drawers
        return postings.holder[slice(0, 0) if number is None else slice(*postings.start[number : number + 2])]

    def rivals(self, note: Note) -> Iterator[int]:
        """The facts that give this one's subject and relation another value."""
        if not note.subject:
            return
        slots = self._by_claim.get(claim(note), [])
        if note.user:
            slots = [
                slot
                for user in ("", note.user)
                for slot in self._by_users_claim.get(f"{claim(note)}/{user}", [])
            ]
        value = _value_key(note)
        for slot in slots:
            if _value_key(self.notes[slot]) != value and _can_meet(self.notes[slot], note):
                yield int(self.drawers[slot])

    def contradictions(self) -> list[list[str]]:
        """The ids of each group of facts that disagree."""
        groups = []
        for slots in self._by_claim.values():
            facts = [self.notes[slot] for slot in slots]
            if any(_value_key(fact) != _value_key(facts[0]) for fact in facts[1:]):
                groups.append([fact.id for fact in facts if next(self.rivals(fact), None) is not None])
        return [group for group in groups if group]


def claim(note: Note) -> str:
    return f"{exact_key(note.subject) or note.subject}/{exact_key(note.relation)}" if note.subject else ""


def _content_links(graph: Graph, is_open: Flags) -> int:
    links = graph.links
    content = (
        ASSOCIATIVE[links["relation"]] & (links["relation"] != Relation.LINKED_BY) & (links["weight"] > 0)
    )
    return int(np.count_nonzero(content & is_open[links["source"]] & is_open[links["target"]]))


def _value_key(note: Note) -> str:
    """Punctuation counts in a number: 1.5 is not 15."""
    return (
        "".join(note.value.casefold().split()) if any(map(str.isdigit, note.value)) else exact_key(note.value)
    )


def _can_meet(first: Note, second: Note) -> bool:
    """Facts kept for two different users or scopes do not contradict each other."""
    return Audience.of(first).may_see(second)


def _grouped(keys: Sequence[str]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for slot, key in enumerate(keys):
        if key:
            groups.setdefault(key, []).append(slot)
    return groups


def _postings(texts: Sequence[list[int]], owners: Ints, owner_count: int, term_count: int) -> Postings:
    holder = np.repeat(owners, [len(text) for text in texts]).astype(np.int32)
    term = np.fromiter(chain.from_iterable(texts), np.int32, len(holder))
    counts = scipy.sparse.csr_array((np.ones(len(term)), (term, holder)), (term_count, owner_count))
    lengths = np.bincount(holder, minlength=owner_count).astype(float)
    return Postings(counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data, lengths)
