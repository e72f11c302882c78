import json
import pickle
import random
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from datetime import datetime

import pytest

from palace_gym.errors import InputError
from palace_gym.memory import Memory, Note

WRITER = """
import sys
from palace_gym.memory import Memory
memory = Memory.open(sys.argv[1])
print("ready", flush=True)
sys.stdin.readline()
for number in range(25):
    memory.add(f"entry {number} about Topic{number % 3} by {sys.argv[2]}", id=f"{sys.argv[2]}{number}")
    memory.rate("f0", "doubt")
"""

# It stops for good with a large write half done, and more of it than SQLite's cache holds.
STALLED_WRITER = """
import sys
from palace_gym.memory import Memory
from palace_gym.memory.storage import store
memory = Memory.open(sys.argv[1])
memory.add("This one was acknowledged", id="acknowledged")
push = store.Store.push
def push_and_stall(*arguments):
    push(*arguments)
    print("writing", flush=True)
    sys.stdin.readline()
store.Store.push = push_and_stall
memory.add_all(f"unfinished {number}" for number in range(2500))
"""


def start(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(statement)


def test_two_writers_at_once_lose_nothing(store):
    reader = Memory.open(store)
    with start(WRITER, store, "a") as first, start(WRITER, store, "b") as second:
        assert [writer.stdout.readline() for writer in (first, second)] == ["ready\n"] * 2
        for writer in (first, second):
            writer.stdin.close()
        assert (first.wait(), second.wait()) == (0, 0)
    for memory in (reader, Memory.open(store)):
        assert (len(memory), memory.stats()["entities"]) == (56, 3)
        assert memory.reliability("f0").indeterminacy == 50 / 52


def test_a_writer_killed_mid_write_loses_only_that_write(store):
    size = store.stat().st_size
    with start(STALLED_WRITER, store) as writer:
        assert writer.stdout.readline() == "writing\n"
        assert store.stat().st_size > size + 2**20
        writer.kill()
    memory = Memory.open(store)
    assert [note.id for note in memory.notes()][6:] == ["acknowledged"]


def test_another_handles_write_is_seen_by_the_very_next_query(store):
    reader, writer = Memory.open(store), Memory.open(store)
    assert reader.recall("boiler")[0].id == "f0"
    writer.add("The kiln is fired on Fridays.", id="f0")
    assert (reader.recall("kiln")[0].id, reader.recall("boiler").hits) == ("f0", [])
    writer.quarantine("f0")
    assert not reader.recall("kiln").hits
    writer.release("f0")
    assert reader.recall("kiln")[0].id == "f0"


def foreign_database(path):
    path.unlink()
    execute(path, "CREATE TABLE customers (name)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("a shopping list"), "not a memory store"),
        (foreign_database, "not a memory store"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), r"newer \(format 99\)"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"boiler", b"toiler")), "damaged"),
        (lambda path: execute(path, "UPDATE links SET target = 9999"), "damaged"),
        (lambda path: execute(path, "DELETE FROM nodes WHERE number = 3"), "damaged"),
        (lambda path: execute(path, "DROP TABLE links"), "damaged"),
    ],
)
@pytest.mark.parametrize("create", [False, True])
def test_a_bad_store_is_refused_by_name_and_left_untouched(store, spoil, message, create):
    spoil(store)
    before = store.read_bytes()
    with pytest.raises(InputError, match=f"store.db: .*{message}"):
        Memory.open(store, create=create)
    assert (store.read_bytes(), list(store.parent.iterdir())) == (before, [store])


def test_a_store_refuses_another_embedder_and_a_missing_one_is_not_made(store, tmp_path):
    with pytest.raises(InputError, match="vectors of 'lexical'"):
        Memory.open(store, embedder="minilm")
    with pytest.raises(InputError, match=r"absent\.db"):
        Memory.open(tmp_path / "absent.db")
    assert not (tmp_path / "absent.db").exists()


def test_a_full_disk_changes_nothing(store):
    memory = Memory.open(store)
    memory._sync.store._database.execute("PRAGMA max_page_count = 1")
    with pytest.raises(InputError, match="nothing was changed"):
        memory.add_all(f"note {number}" for number in range(50))
    assert (len(memory), memory.recall("boiler")[0].id) == (6, "f0")


def test_a_copy_writes_back_only_when_asked_and_never_over_newer_changes(store):
    original = Memory.open(store)
    first, second = original.copy(), pickle.loads(pickle.dumps(original.copy()))
    first.add("From the first copy")
    second.add("From the second copy")
    assert len(original) == 6
    first.save(store)
    assert original.notes() == first.notes()
    with pytest.raises(InputError, match="would be lost"):
        second.save(store)
    assert original.notes() == first.notes()


def test_an_export_round_trips_with_ratings_and_learning(memory, tmp_path):
    memory.add(Note("  Ana wants to visit Bergen.", author="Ana", time=datetime(2024, 1, 1), scope="trips"))
    loser, winner = (memory.add_fact("Depot", "is_in", city) for city in ("Bergen", "Porto"))
    memory.resolve(winner)
    memory.rate("f1", "refute")
    memory.quarantine("f2")
    memory.remove("f3")
    for _ in range(7):
        memory.learn(memory.recall("whereabouts of Ana's depot", now=datetime(2024, 2, 1)), winner)
    lines = list(memory.export())
    (tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, lines)))
    restored = Memory.build(tmp_path / "out.jsonl", embedder="lexical")
    assert list(restored.export()) == lines
    assert restored.recall("whereabouts")[0].id == winner
    assert [line["status"] for line in lines if line.get("id") in ("f2", "f3", loser)] == [
        "quarantined",
        "superseded",
    ]


@pytest.mark.parametrize("seed", range(4))
def test_any_history_reads_the_same_in_memory_through_two_handles_and_reopened(tmp_path, seed):
    rng = random.Random(seed)
    handles = [Memory.open(tmp_path / "s.db", create=True, embedder="lexical") for _ in range(2)]
    unstored = Memory(embedder="lexical")
    words = [
        "Ana",
        "Oslo",
        "wants to",
        "must",
        "pump",
        "gate",
        "decided",
        "oil",
        "#kiln",
        "鍵",
        "2024",
        "why?",
    ]
    for _ in range(60):
        name, text = f"n{rng.randrange(8)}", " ".join(rng.choices(words, k=4))
        details = {"id": name, "room": rng.choice(["", "hall"]), "author": rng.choice(["", "Ben"])}
        method, arguments, options = rng.choice(
            [("add", [text], details)] * 3
            + [("add_fact", ["Ana", "is in", rng.choice(words)], {"id": name, "replace": rng.random() < 0.3})]
            + [(verb, [name], {}) for verb in ("remove", "quarantine", "release", "resolve")]
            + [("rate", [name, "refute"], {}), ("consolidate", [], {})]
            + [("learn", [unstored.recall(text, fresh=True), name], {})] * 3
        )
        for memory in (unstored, rng.choice(handles)):
            with suppress(InputError):
                getattr(memory, method)(*arguments, **options)
        expected = unstored.recall(text, depth=2, fresh=True)
        assert rng.choice(handles).recall(text, depth=2, fresh=True) == expected
        assert {hit.id for hit in expected} <= {note.id for note in unstored.notes()}
    assert list(Memory.open(tmp_path / "s.db").export()) == list(unstored.export())
    assert unstored.stats()["questions_learned_from"] > 0
