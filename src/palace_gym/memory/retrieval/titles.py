"""What drawers stand under: their headings, titles, files and folders."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

import numpy as np

from palace_gym.compiled import Ints
from palace_gym.memory.notes import TITLE_SEPARATOR, Note
from palace_gym.memory.retrieval.lexicon import Lexicon

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")  # BoilerRoom.md
_QUALIFIER = re.compile(r" \(.*\)$|, .*")  # Mercury (planet); Bergen, Norway

Title = frozenset[int]  # the numbers of its terms


class Titles:
    def __init__(self, notes: Sequence[Note], lexicon: Lexicon) -> None:
        places: dict[tuple[str, str, str, str], list[int]] = defaultdict(list)
        for slot, note in enumerate(notes):
            places[note.title, note.closet, note.room, note.source].append(slot)
        titles_at = {
            place: dict.fromkeys(frozenset(lexicon.read(wording).terms) for wording in _wordings(*place))
            for place in places
        }
        terms_at = {place: frozenset[int]().union(*titles) for place, titles in titles_at.items()}
        # The "day" of "day 1", "day 2" tells no drawer from another, and would hide those that say it.
        everywhere = frozenset.intersection(*terms_at.values()) if places else frozenset()
        hiding = {term for note in notes for term in everywhere.intersection(lexicon.read(note.text).terms)}
        self.terms_by_slot: dict[int, list[int]] = {}
        under: dict[Title, list[int]] = defaultdict(list)
        for place, slots in places.items():
            self.terms_by_slot |= dict.fromkeys(slots, sorted(terms_at[place] - hiding))
            for title in filter(None, titles_at[place]):
                under[title] += slots
        self._under = {title: np.array(sorted(slots), np.int32) for title, slots in under.items()}
        self._by_one_term: dict[int, list[Title]] = defaultdict(list)
        for title in under:
            self._by_one_term[max(title)].append(title)

    def under(self, title: Title) -> Ints:
        """The slots of the drawers that have a title of just these terms."""
        return self._under.get(title, np.empty(0, np.int32))

    def within(self, terms: Title) -> Iterator[Title]:
        """The titles that these terms spell out in full."""
        return (title for term in terms for title in self._by_one_term.get(term, ()) if title <= terms)


def _wordings(title: str, closet: str, room: str, source: str) -> Iterator[str]:
    path = PurePosixPath(source)
    # The outermost folder is the one that was built, and tells no note from another.
    for name in (*path.parent.parts[1:], path.stem):
        yield from (name, _HUMP.sub(" ", name))
    for heading in (*title.split(TITLE_SEPARATOR), closet, room):
        yield from (heading, _QUALIFIER.sub("", heading))
