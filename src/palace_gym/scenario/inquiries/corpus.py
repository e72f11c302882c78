"""A generated corpus: notes on a laboratory's instruments, and questions about them.

Each instrument has a closet of its own, and shares its name with one other and its kind with several.
A topic is one drawer that people keep asking for, each time in another sentence.
"""

from itertools import product

import numpy as np

from palace_gym.chance import keys_of
from palace_gym.memory.notes import Note, Question, with_ids
from palace_gym.scenario.inquiries import corpus_words as words
from palace_gym.scenario.spec.memory import CorpusSpec

_CLOSETS_PER_DIRECTORY = 8  # one closet in so many lists crews and suppliers
_CLOSETS_PER_WING = 16
_TWO_HOP_SHARE = 0.25  # of the topics
_NEAR_DUPLICATE_SHARE = 0.25  # of the facts about instruments
_UNCONFIRMED_SHARE = 0.2  # of all notes


def generate_corpus(spec: CorpusSpec) -> tuple[list[Note], list[Question]]:
    writer = _Writer(spec)
    return writer.notes, writer.questions()


class _Writer:
    def __init__(self, spec: CorpusSpec) -> None:
        self.spec = spec
        self.rng = np.random.default_rng(keys_of(spec.seed).layout)
        stems = ("".join(parts) for parts in product(words.SYLLABLES, ("", *words.SYLLABLES), words.ENDINGS))
        self.names = [str(name).capitalize() for name in self.rng.permutation(sorted(set(stems)))]
        directories = max(1, spec.closets // _CLOSETS_PER_DIRECTORY)
        closets = self.rng.permutation(spec.closets).tolist()
        self.by_closet: list[list[Note]] = [[] for _ in closets]
        self.further = {
            trait: self._list_subjects(trait, closets[:directories]) for trait in words.FURTHER_TRAITS
        }
        self.topics: list[tuple[Note, words.Trait, tuple[str, ...]]] = []
        self.two_hop_topics: list[tuple[Note, words.Trait, tuple[str, ...]]] = []
        for number, closet in enumerate(closets[directories:]):
            if number % 2 == 0:
                name = self.names.pop()
            self._describe(name, *words.INSTRUMENTS[number % len(words.INSTRUMENTS)], closet)
        self.notes = [note for notes in self.by_closet for note in notes]

    def questions(self) -> list[Question]:
        two_hop = round(self.spec.topics * _TWO_HOP_SHARE)
        chosen = [
            topics[i]
            for topics, count in ((self.topics, self.spec.topics - two_hop), (self.two_hop_topics, two_hop))
            for i in self.rng.permutation(len(topics))[:count]
        ]
        return [
            Question(f"t{topic}-{number}", form.format(subject=subject), (answer.id,))
            for topic, (answer, trait, subjects) in enumerate(chosen)
            for number, (form, subject) in enumerate(product(trait.questions, subjects))
        ]

    def _list_subjects(self, trait: str, closets: list[int]) -> dict[str, Note]:
        """Three crews, or three suppliers, to each of these closets."""
        listed = {}
        for closet in closets * 3:
            name = self.names.pop()
            value = str(self.rng.integers(1000, 10_000)) if trait == "crew" else self.names.pop()
            listed[name] = self._write(words.FURTHER_TRAITS[trait], name, value, closet)
        return listed

    def _describe(self, name: str, kind: str, nickname: str, closet: int) -> None:
        subject = f"{name} {kind}"
        subjects = (subject, f"{name} {nickname}", f"{nickname} called {name}")
        for key, trait in words.TRAITS.items():
            value = self._value(key)
            self.topics.append((self._write(trait, subject, value, closet), trait, subjects))
            if key in self.further:
                self.two_hop_topics.append((self.further[key][value], words.FURTHER_TRAITS[key], subjects))
            if self.rng.random() < _NEAR_DUPLICATE_SHARE:
                double = str(self.rng.choice(words.NEAR_DUPLICATES)).format(subject=subject)
                self._write(trait, double, self._value(key), int(self.rng.integers(self.spec.closets)))

    def _value(self, trait: str) -> str:
        if trait == "watts":
            return str(10 * self.rng.integers(10, 300))
        listed = {"month": words.MONTHS, "part": words.PARTS, "place": words.PLACES} | self.further
        return str(self.rng.choice(list(listed[trait])))

    def _write(self, trait: words.Trait, subject: str, value: str, closet: int) -> Note:
        is_unconfirmed = self.rng.random() < _UNCONFIRMED_SHARE
        (note,) = with_ids(
            [
                Note(
                    trait.statement.format(subject=subject, value=value),
                    wing=f"w{closet // _CLOSETS_PER_WING}",
                    room=f"r{closet}",
                    agent=f"agent_{self.rng.integers(8)}" if is_unconfirmed else "",
                )
            ]
        )
        self.by_closet[closet].append(note)
        return note
