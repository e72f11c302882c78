"""Recall beside BM25 on several kinds of notes, and what each mechanism adds.

python benchmarks/recall.py LOCOMO_FOLDER [--passages FOLDER] [--embedder minilm] [--ablate]
"""

import argparse
from functools import cache
from typing import NamedTuple

import numpy as np
import recall_corpora

from palace_gym.memory import EvidenceFinder, Memory, Settings, evaluate

SWITCHED_OFF = {
    "`meaning`": {"meaning": 0},
    "`words`": {"words": 0},
    "Neighbours in a passage": {"from_previous": 0, "from_question": 0, "from_next": 0, "from_two_away": 0},
    "`room`": {"room": 0},
    "`headings`, with `title`": {"headings": False},
    "`title`": {"title": 0},
    "`author`": {"author": 0},
    "`date`": {"date": 0},
    "`when`": {"when": 0},
    "`form`": {"question_penalty": 0},
    "The name hop": {"second_hop": 0},
    "`later`": {"later": 0},
    "`witnesses`": {"witnesses": False},
    "`trust`": {"reliability": False},
}
SWITCHED_ON = {"walk": 0.1, "similar": 1, "shared": 40, "together": 10, "recency": 0.05, "diversity": 0.3}
ATTENTION = {"Working memory": "working_memory", "Heat": "heat_bias", "Its diffusion": "heat_diffusion"}
ABLATED = ("Conversations", "Docstrings", "hotpot", "musique", "States")


class Corpus(NamedTuple):
    k: int
    stores: list  # of a memory and its questions


def embed_each_text_once(memory):
    embed = memory.embedder.embed
    one = cache(lambda text: embed([text])[0])
    memory.embedder.embed = lambda texts: np.array([one(text) for text in texts])
    return memory


def measure(corpus, part=slice(None), **changes):
    """Recall, BM25's recall, MRR and BM25's MRR in per cent, over all questions of all stores."""
    results = []
    for memory, questions in corpus.stores:
        memory.settings = Settings().changed(**changes)
        results.append(evaluate(memory, questions[part], corpus.k))
    rows = [(each.recall, each.bm25_recall, each.mrr, each.bm25_mrr) for each in results]
    return 100 * np.average(rows, axis=0, weights=[each.questions for each in results])


def in_a_row(corpus, **changes):
    """Recall when each question still has the ones before it in mind."""
    shares = []
    for untouched, questions in corpus.stores:
        memory = untouched.copy(**dict(Settings()) | changes)
        finder = EvidenceFinder(memory.notes())
        for question in questions:
            found = {hit.id for hit in memory.recall(question.text, corpus.k, brief=True)}
            shares.append(np.mean([not found.isdisjoint(group) for group in finder.drawers(question)]))
    return 100 * np.mean(shares)


def ablate(corpora):
    def row(title, gains):
        print(f"| {title} |", *(f"{gain:+.1f} |".replace("-0.0", "+0.0") for gain in gains), flush=True)

    print("\n| Points of recall that it adds |", *(f"{name} |" for name in corpora))
    full = np.array([measure(corpus)[0] for corpus in corpora.values()])
    for title, changes in SWITCHED_OFF.items():
        row(title, full - [measure(corpus, **changes)[0] for corpus in corpora.values()])
    for name, value in SWITCHED_ON.items():
        row(f"`{name}={value}`", [measure(corpus, **{name: value})[0] for corpus in corpora.values()] - full)
    full = np.array([in_a_row(corpus) for corpus in corpora.values()])
    for title, name in ATTENTION.items():
        row(title, full - [in_a_row(corpus, **{name: 0}) for corpus in corpora.values()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo")
    parser.add_argument("--passages", help="a folder of NAME.memories.jsonl and NAME.questions.jsonl")
    parser.add_argument("--embedder", default="minilm")
    parser.add_argument("--ablate", action="store_true")
    arguments = parser.parse_args()
    if not recall_corpora.labelled(arguments.locomo):
        raise SystemExit(f"{arguments.locomo} holds no *.memories.jsonl")
    passages = recall_corpora.labelled(arguments.passages) if arguments.passages else []
    sources = {
        "Conversations": (10, recall_corpora.labelled(arguments.locomo)),
        "Loose lines": (10, recall_corpora.loose_lines(arguments.locomo)),
        "Docstrings": (10, recall_corpora.docstrings()),
        **{each[0]: (5, [each]) for each in passages},
        "Two hops": (10, recall_corpora.two_hops()),
        "States": (1, recall_corpora.states()),
    }
    corpora = {}
    print(f"| {arguments.embedder} | Questions | k | Recall | BM25 | MRR | BM25 | Recall on every third |")
    for name, (k, source) in sources.items():
        stores = [
            (embed_each_text_once(Memory(notes, embedder=arguments.embedder)), questions)
            for _, notes, questions in source
        ]
        corpus = corpora[name] = Corpus(k, stores)
        count = sum(len(questions) for _, questions in stores)
        figures = [*measure(corpus), measure(corpus, slice(2, None, 3))[0]]
        print(f"| {name} | {count} | {k} |", *(f"{figure:.1f} |" for figure in figures), flush=True)
    if arguments.ablate:
        ablate({name: corpus for name, corpus in corpora.items() if name in ABLATED})


if __name__ == "__main__":
    main()
