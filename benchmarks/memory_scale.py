"""Building and asking a store of 10,000 and of 100,000 generated drawers, in CPU time.

OPENBLAS_NUM_THREADS=1 python benchmarks/memory_scale.py
"""

import resource
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from time import process_time

import numpy as np

from palace_gym.memory import Memory, Note

QUERIES = 200
SMALL_BUILDS = 3


def generate(count, rng):
    """Rooms of 50 notes. A third of the words come from the room's topic, the rest follow Zipf's law."""
    syllables = np.array([first + second for first in "bdfgklmnprstvz" for second in "aeiou"])
    vocabulary = np.array(["".join(row) for row in rng.choice(syllables, (30_000, 3))])
    common = np.minimum(rng.zipf(1.2, (count, 16)), len(vocabulary)) - 1
    topics = rng.integers(len(vocabulary), size=(count // 50 + 1, 12))
    notes = []
    for number in range(count):
        room = number // 50
        words = vocabulary[rng.permutation(np.r_[common[number], rng.choice(topics[room], 8)])]
        name = vocabulary[rng.integers(count // 10)].title()
        time = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=room)
        where = {"wing": f"wing {room // 20}", "room": f"room {room}"}
        notes.append(Note(f"{' '.join(words)} with {name}.", author=f"user{number % 7}", time=time, **where))
    return notes


def build(notes, path):
    """The memory, the time to build and store it without the embedding, and the time of that."""
    memory = Memory.open(path, create=True, embedder="lexical")
    embed, embedding = memory.embedder.embed, []

    def timed_embed(texts):
        began = process_time()
        vectors = embed(texts)
        embedding.append(process_time() - began)
        return vectors

    memory.embedder.embed = timed_embed
    began = process_time()
    memory.add_all(notes)
    return memory, process_time() - began - sum(embedding), sum(embedding)


def measure(count, folder):
    rng = np.random.default_rng(0)
    notes = generate(count, rng)
    memory, building, embedding = build(notes, folder / f"{count}.db")
    memory.close()
    del memory
    began = process_time()
    memory = Memory.open(folder / f"{count}.db")
    memory.recall("first")
    opening = process_time() - began

    vectors = memory.embeddings(note.id for note in memory.notes())
    asking = scanning = found = 0
    for number in rng.integers(count, size=QUERIES):
        question = " ".join(rng.choice(notes[number].text.split(), 8, replace=False))
        vector = memory.embedder.embed([question])[0]
        began = process_time()
        hits = memory.recall(question)
        asked = process_time()
        (vectors @ vector).argmax()
        asking, scanning = asking + asked - began, scanning + process_time() - asked
        found += notes[number].text in [hit.text for hit in hits]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    report = (
        f"{count} drawers, {memory.stats()['links']} links: build {building:.2f} s (and {embedding:.1f} s "
        f"embedding), open and index {opening:.1f} s, query {1000 * asking / QUERIES:.1f} ms = "
        f"{asking / scanning:.2f} x a scan, found {found} of {QUERIES}, peak memory {peak:.2f} GB"
    )
    return building, report


def time_small_builds(folder):
    notes = generate(10_000, np.random.default_rng(0))
    times = []
    for _ in range(SMALL_BUILDS):
        memory, building, _ = build(notes, folder / "small.db")
        memory.close()
        (folder / "small.db").unlink()
        times.append(building)
    return times


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(500, folder)  # loads the kernels
        # A machine's speed drifts, so the small builds stand on both sides of the large one.
        small = time_small_builds(folder)
        large, report = measure(100_000, folder)
        small += time_small_builds(folder)
    print(report)
    print(f"10000 drawers: build {np.mean(small):.2f} s on average ({min(small):.2f} to {max(small):.2f})")
    print(f"building grew {large / np.mean(small):.1f} times")


if __name__ == "__main__":
    main()
