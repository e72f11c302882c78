"""Recall measured against evidence, beside plain BM25 on the same drawers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

import numpy as np

from palace_gym.errors import InputError
from palace_gym.memory.arithmetic import log
from palace_gym.memory.memory import Memory
from palace_gym.memory.notes import Note, Question
from palace_gym.memory.retrieval.selection import best_first
from palace_gym.memory.text.languages import language_of
from palace_gym.memory.text.terms import stem_in
from palace_gym.memory.text.words import words

# The baseline has the usual defaults of a search engine, Lucene's short stop list among them.
_K1, _B = 1.5, 0.75
_STOP_WORDS = frozenset(
    words(
        "a an and are as at be but by for if in into is it no not of on or such that the their then there "
        "these they this to was will with"
    )
)


@dataclass(frozen=True)
class Evaluation:
    questions: int
    without_evidence: int  # these are left out
    k: int
    recall: float  # the share of a question's evidence among k hits, averaged over questions
    bm25_recall: float
    mrr: float  # the mean of 1 / the rank of the first evidence
    bm25_mrr: float


class EvidenceFinder:
    """Turns a question's evidence into drawer ids."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self._by_name: dict[str, list[str]] = {}
        for note in notes:
            parts = PurePosixPath(note.source).parts
            for start in range(len(parts)):
                self._by_name.setdefault("/".join(parts[start:]), []).append(note.id)
        self._by_name |= {note.id: [note.id] for note in notes}
        self._texts = {note.id: _flattened(note.text) for note in notes}

    def drawers(self, question: Question) -> list[list[str]]:
        """For each piece of evidence, the drawers of which any one will do."""
        groups = []
        for item in question.evidence:
            passage = _flattened(item)
            named = self._by_name.get(item) or self._by_name.get(item.replace("\\", "/").removeprefix("./"))
            group = named or [name for name, text in self._texts.items() if passage in text]
            if not group:
                raise InputError(
                    f"question '{question.id}': its evidence '{item[:80]}' matches no memory. "
                    "Give a drawer's id, a note's path or a passage quoted from one paragraph."
                )
            groups.append(group)
        return groups


class Bm25:
    """Over each memory's author, headings and text. It shares no setting with recall."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self._ids = [note.id for note in notes]
        self._language = language_of([note.text for note in notes])
        self._counts: dict[str, dict[int, int]] = {}
        lengths = np.zeros(len(notes))
        for slot, note in enumerate(notes):
            for term, count in Counter(
                self._terms(f"{note.author} {note.title} {note.closet} {note.text}")
            ).items():
                self._counts.setdefault(term, {})[slot] = count
                lengths[slot] += count
        self._damping = _K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1e-9))

    def search(self, text: str, count: int) -> list[str]:
        scores = np.zeros(len(self._ids))
        for term in self._terms(text):
            if held := self._counts.get(term):
                slots = np.array(list(held))
                counts = np.array(list(held.values()))
                rarity = log(1 + (len(scores) - len(slots) + 0.5) / (len(slots) + 0.5))
                scores[slots] += rarity * counts / (counts + self._damping[slots])
        return [self._ids[slot] for slot in best_first(scores, count)]

    def _terms(self, text: str) -> list[str]:
        kept = (word for word in words(text) if len(word) > 1 or not word.isascii())
        return [stem_in(word, self._language) for word in kept if word not in _STOP_WORDS]


def evaluate(
    memory: Memory, questions: Sequence[Question], k: int = 10, now: datetime | None = None
) -> Evaluation:
    """Each question is asked afresh, and recall sees only its text."""
    judged = [question for question in questions if question.evidence]
    if not judged:
        raise InputError("no question has 'evidence', so there is nothing to measure. Add it.")
    notes = memory.notes()
    finder = EvidenceFinder(notes)
    evidence = [finder.drawers(question) for question in judged]
    baseline = Bm25(notes)
    rows = []
    for question, groups in zip(judged, evidence, strict=True):
        ours = [hit.id for hit in memory.recall(question.text, k, now=now, fresh=True)]
        rows.append([*_judge(ours, groups), *_judge(baseline.search(question.text, k), groups)])
    recall, mrr, bm25_recall, bm25_mrr = np.mean(rows, axis=0).tolist()
    return Evaluation(len(judged), len(questions) - len(judged), k, recall, bm25_recall, mrr, bm25_mrr)


def _judge(found: Sequence[str], groups: Sequence[Sequence[str]]) -> tuple[float, float]:
    ranks = [next((rank for rank, name in enumerate(found, 1) if name in group), np.inf) for group in groups]
    return float(np.isfinite(ranks).mean()), 1 / min(ranks)


def _flattened(text: str) -> str:
    return f" {' '.join(words(text)) or text} "
