"""Which stored drawer each note of a build is, after edits, renames and moves."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from palace_gym.memory.notes import Note
from palace_gym.memory.storage.graph import Status
from palace_gym.memory.text import likeness
from palace_gym.memory.text.likeness import LEAST_FOR_AN_EDIT
from palace_gym.memory.text.words import words

_LEAST_ACROSS_FILES = 0.7
_LEAST_FOR_A_PIECE = 0.6  # of a removed paragraph that was split
_LEAST_CONTAINED = 0.7
_MOST_HOLDERS = 100  # a word in more drawers than this suggests none of them
_MOST_COMPARED = 8
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+")


@dataclass(eq=False)
class Item:
    """A stored drawer, or a note that was just read."""

    note: Note
    path: Path | None  # the file or folder of this build that it belongs to
    drawer: int = -1
    status: Status = Status.LIVE
    has_given_id: bool = False

    @cached_property
    def fingerprint(self) -> str:
        return likeness.fingerprint(self.note.text)

    @cached_property
    def runs(self) -> set[str]:
        return likeness.runs(self.note.text)

    @cached_property
    def sketch(self) -> int:
        return likeness.sketch_of(self.note.text)

    @cached_property
    def piece_fingerprints(self) -> set[str]:
        lines = self.note.text.split("\n")
        heads_and_tails = (
            "\n".join(part) for at in range(1, len(lines)) for part in (lines[:at], lines[at:])
        )
        return set(
            map(likeness.fingerprint, [*lines, *heads_and_tails, *_SENTENCE_END.split(self.note.text)])
        )

    @property
    def file(self) -> str:
        return self.note.source.rpartition("/")[2]


Pairs = dict[Item, Item]  # a note, and the drawer that it is

# Of several equal texts, each takes the drawer with which it has most in common.
_SAMENESS: tuple[Callable[[Item], Hashable], ...] = (
    lambda item: (item.path, item.note.id),
    lambda item: (
        item.path,
        item.note.source,
        item.note.closet,
        item.note.author,
        item.note.time,
        item.note.user,
    ),
    lambda item: (item.path, item.note.source, item.note.user),
    lambda item: (item.file, item.note.closet),
    lambda item: item.file,
    lambda item: None,
)


def unchanged(stored: Sequence[Item], read: Sequence[Item]) -> Pairs:
    pairs: Pairs = {}
    for key in _SAMENESS:
        waiting: dict[Hashable, deque[Item]] = defaultdict(deque)
        for old in without(stored, pairs.values()):
            waiting[old.fingerprint, key(old)].append(old)
        for new in without(read, pairs) if waiting else ():
            if queue := waiting.get((new.fingerprint, key(new))):
                pairs[new] = queue.popleft()
    return pairs


def edited(stored: Sequence[Item], read: Sequence[Item], files: set[str]) -> Pairs:
    """The most alike first. `files` are the names of those that are still there."""
    removed = [old for old in stored if old.status == Status.REMOVED]
    holders: dict[str, list[Item]] = defaultdict(list)
    for old in without(stored, removed):
        for word in dict.fromkeys(words(old.note.text)):
            holders[word].append(old)
    scored = []
    for new in read if stored else ():
        telling = (holders.get(word, ()) for word in dict.fromkeys(words(new.note.text)))
        votes = Counter(old for group in telling if len(group) <= _MOST_HOLDERS for old in group)
        for old in [*(old for old, _ in votes.most_common(_MOST_COMPARED)), *removed]:
            score = _likeness(old, new)
            if score >= (LEAST_FOR_AN_EDIT if _same_file(old, new, files) else _LEAST_ACROSS_FILES):
                scored.append((score, new, old))
    pairs: Pairs = {}
    taken = set()
    for _, new, old in sorted(scored, key=lambda entry: -entry[0]):
        if new not in pairs and old not in taken:
            pairs[new] = old
            taken.add(old)
    return pairs


def carries_on(old: Item, new: Item, files: set[str]) -> bool:
    """Whether a note holds a hidden memory or a piece of it, as after a merge or a split."""
    if likeness.is_erased(old.note.text):
        least = _LEAST_FOR_A_PIECE if _same_file(old, new, files) else _LEAST_ACROSS_FILES
        return old.fingerprint in new.piece_fingerprints or _likeness(old, new) >= least
    return len(old.runs & new.runs) >= _LEAST_CONTAINED * min(len(old.runs), len(new.runs))


def without(items: Iterable[Item], others: Iterable[Item]) -> list[Item]:
    left_out = set(others)
    return [item for item in items if item not in left_out]


def _same_file(old: Item, new: Item, files: set[str]) -> bool:
    return old.file == new.file or old.file not in files


def _likeness(old: Item, new: Item) -> float:
    if likeness.is_erased(old.note.text):
        return likeness.of_sketches(old.sketch, new.sketch)
    return likeness.of_runs(old.runs, new.runs)
