"""What feedback does to recall, and what a long life does to a store.

python benchmarks/memory_learning.py LOCOMO_FOLDER [--embedder minilm] [--ablate | --soak 100000]
"""

import argparse
import random
from time import process_time

import numpy as np
import recall_corpora
from recall import embed_each_text_once

from palace_gym.memory import Memory, evaluate

SPLITS = 3
QUERIES_BETWEEN_CONSOLIDATIONS = 5000
SWITCHED_OFF = {
    "All of learning": {"learning": False},
    "New links": {"links_per_query": 0},
    "Shortcuts": {"uses_for_shortcut": 10**9},
    "Fading": {"unused_kept": 1},
    "The limits on new links": {"links_per_query": 1000, "links_per_sitting": 1000, "max_span": 1000},
}
SWITCHED_ON = {
    "The Hebbian rule": {"learning_rate": 0.15},
    "Hyperedges": {"together": 10},
    "With cliques": {"together": 10, "cliques": True},
}


def teach(memory, question):
    recalled = memory.recall(question.text)
    for answer in question.evidence:
        memory.learn(recalled, answer)
        memory.rate(answer, "confirm")


def held_out(corpora, embedder):
    """Feedback on a random half of the questions, a consolidation, and then both halves."""
    print("| Conversation | Other half, before | After | Taught half, before | After |")
    for name, notes, questions in corpora:
        untaught = embed_each_text_once(Memory(notes, embedder=embedder))
        totals, worst = [0.0] * 4, 100.0
        for seed in range(SPLITS):
            shuffled = random.Random(seed).sample(questions, len(questions))
            taught, others = shuffled[::2], shuffled[1::2]
            memory = untaught.copy()
            for question in taught:
                teach(memory, question)
            memory.consolidate()
            row = [
                100 * evaluate(each, half).recall for half in (others, taught) for each in (untaught, memory)
            ]
            totals = [total + figure / SPLITS for total, figure in zip(totals, row, strict=True)]
            worst = min(worst, row[1] - row[0])
        print(
            f"| {name} |", *(f"{figure:.1f} |" for figure in totals), f"worst split {worst:+.1f}", flush=True
        )


def ablate(corpora, embedder):
    """Points of recall that each mechanism adds, on one split of each conversation."""
    stores = [(embed_each_text_once(Memory(notes, embedder=embedder)), asked) for _, notes, asked in corpora]

    def after_feedback(**changes):
        rows = []
        for untaught, questions in stores:
            shuffled = random.Random(0).sample(questions, len(questions))
            memory = untaught.copy(**changes)
            for question in shuffled[::2]:
                teach(memory, question)
            memory.consolidate()
            rows.append([100 * evaluate(memory, half).recall for half in (shuffled[1::2], shuffled[::2])])
        return np.average(rows, axis=0, weights=[len(questions) for _, questions in stores])

    full = after_feedback()
    print("| Mechanism | Other half | Taught half |")
    for title, changes in SWITCHED_OFF.items():
        print(f"| {title} |", *(f"{gain:+.1f} |" for gain in full - after_feedback(**changes)), flush=True)
    for title, changes in SWITCHED_ON.items():
        print(f"| {title} |", *(f"{gain:+.1f} |" for gain in after_feedback(**changes) - full), flush=True)


def soak(notes, count):
    """Ever new questions: a few words of a random note, and one that was never seen. Each is learned from."""
    memory, rng = Memory(notes, embedder="lexical"), random.Random(0)
    print("| Queries | Nodes | Links | Links per node | Most energy | ms per query and lesson |")
    began, most_energy, stretch = process_time(), 0.0, max(count // 10, 1)
    for number in range(1, count + 1):
        note = rng.choice(notes)
        recalled = memory.recall(" ".join([*rng.choices(note.text.split(), k=5), f"new{number}"]), k=3)
        memory.learn(recalled, note.id)
        most_energy = max(most_energy, sum(recalled.energies.values()))
        if number % stretch == 0:
            stats, spent = memory.stats(), 1000 * (process_time() - began) / stretch
            size = f"{stats['nodes']} | {stats['links']} | {stats['links'] / stats['nodes']:.2f}"
            print(f"| {number} | {size} | {most_energy:.2f} | {spent:.2f} |", flush=True)
            began = process_time()
        if number % QUERIES_BETWEEN_CONSOLIDATIONS == 0:
            memory.consolidate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo")
    parser.add_argument("--embedder", default="minilm")
    parser.add_argument("--soak", type=int, metavar="QUERIES")
    parser.add_argument("--ablate", action="store_true")
    arguments = parser.parse_args()
    corpora = recall_corpora.labelled(arguments.locomo)
    if not corpora:
        raise SystemExit(f"{arguments.locomo} holds no *.memories.jsonl")
    if arguments.soak:
        soak(corpora[0][1], arguments.soak)
    elif arguments.ablate:
        ablate(corpora, arguments.embedder)
    else:
        held_out(corpora, arguments.embedder)


if __name__ == "__main__":
    main()
