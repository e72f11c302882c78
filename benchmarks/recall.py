"""Recall beside BM25 on four kinds of notes, and what each part of it adds.

python benchmarks/recall.py LOCOMO_FOLDER [--embedder minilm] [--ablate]
"""

import argparse
from functools import cache

import numpy as np
import recall_corpora

from palace_gym.memory import Memory, Settings, evaluate

ABLATIONS = {
    "meaning (embeddings)": {"meaning": 0},
    "words (BM25)": {"words": 0},
    "neighbours in a passage": {"from_previous": 0, "from_question": 0, "from_next": 0, "from_two_away": 0},
    "the room's match": {"room": 0},
    "a named author": {"author": 0},
    "a named date": {"date": 0},
    "a question of when": {"when": 0},
    "replies over questions": {"question_penalty": 0},
    "entity walk, both hops": {"walk": 0},
    "entity walk, second hop": {"second_hop": 0},
    "activation over similarity": {"similar": 0},
    "activation over entities": {"shared": 0},
    "time": {"recency": 0},
    "reliability": {"reliability": False},
}


def embed_each_text_once(memory):
    embed = memory.embedder.embed
    one = cache(lambda text: embed([text])[0])
    memory.embedder.embed = lambda texts: np.array([one(text) for text in texts])
    return memory


def measure(stores, **changes):
    """Recall, BM25's recall, MRR and BM25's MRR in per cent, over all questions of all stores."""
    results = []
    for memory, questions in stores:
        memory.settings = Settings().changed(**changes)
        results.append(evaluate(memory, questions))
    rows = [(each.recall, each.bm25_recall, each.mrr, each.bm25_mrr) for each in results]
    return 100 * np.average(rows, axis=0, weights=[each.questions for each in results])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo")
    parser.add_argument("--embedder", default="minilm")
    parser.add_argument("--ablate", action="store_true")
    arguments = parser.parse_args()
    corpora = {
        "conversations": recall_corpora.conversations(arguments.locomo),
        "loose lines": recall_corpora.loose_lines(arguments.locomo),
        "docstrings": recall_corpora.docstrings(),
        "two hops": recall_corpora.two_hops(),
    }
    if not corpora["conversations"]:
        raise SystemExit(f"{arguments.locomo} holds no *.memories.jsonl")
    stores, full = {}, {}
    print(f"| {arguments.embedder} | Questions | Recall@10 | BM25 | MRR | BM25 |")
    for name, corpus in corpora.items():
        stores[name] = [
            (embed_each_text_once(Memory(notes, embedder=arguments.embedder)), questions)
            for _, notes, questions in corpus
        ]
        full[name] = measure(stores[name])
        count = sum(len(questions) for _, questions in stores[name])
        print(f"| {name} | {count} |", *(f"{figure:.1f} |" for figure in full[name]), flush=True)
    if not arguments.ablate:
        return
    names = ["conversations", "docstrings", "two hops"]
    print("\n| Points of recall@10 that a part adds |", *(f"{name} |" for name in names))
    for part, changes in ABLATIONS.items():
        gains = [full[name][0] - measure(stores[name], **changes)[0] for name in names]
        print(f"| {part} |", *(f"{gain:+.1f} |" for gain in gains), flush=True)
    gains = [measure(stores[name], diversity=0.3)[0] - full[name][0] for name in names]
    print("| diversity 0.3 (off by default) |", *(f"{gain:+.1f} |" for gain in gains))


if __name__ == "__main__":
    main()
