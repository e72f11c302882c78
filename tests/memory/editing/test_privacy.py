import json
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import palace_gym
from palace_gym import InputError, Scenario
from palace_gym.memory import Memory, Note

SECRET = Note(
    "Ask Quillfeather about the boiler, as Ana wants to see #quillfeathers.",
    "secret",
    author="Quillfeather",
    wing="quillfeather wing",
    room="quillfeather room",
    closet="quillfeather closet",
)


def with_secret(memory, **details):
    memory.add("Ana met Ben at the boiler.", id="met")
    memory.add(SECRET, **details)
    for _ in range(7):
        memory.learn(memory.recall("the boiler of Ana"), "f0")
    for _ in range(2):
        memory.learn(memory.recall("Ana and quillfeatherish things"), "secret")
    return memory


def scenario_of(store, evidence="f0", **keys):
    questions = [{"text": "Who does furnace upkeep in autumn?", "evidence": evidence}]
    jobs = {"kind": "inquiry", "questions": questions, "count": 2}
    return Scenario(steps=100, palace={"memory": str(store)}, agents={"count": 1}, jobs=jobs, memory=keys)


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_removing_erases_the_text_and_all_that_came_of_it(store, journal):
    with closing(sqlite3.connect(store)) as database:
        database.execute(f"PRAGMA journal_mode = {journal}")
    memory, other = with_secret(Memory.open(store)), Memory.open(store)
    other.recall("boiler")
    vector = memory.embeddings(["secret"]).tobytes()
    memory.remove("secret")
    for content in [pickle.dumps(other.copy()), *(file.read_bytes() for file in store.parent.iterdir())]:
        assert b"quillfeather" not in content.lower()
        assert vector[:400] not in content
    assert Memory.open(store).recall("boiler of Ana")[0].id in ("f0", "met")


def test_what_format_1_only_hid_is_erased_by_the_next_removal(tmp_path):
    store = Path(shutil.copy(Path(__file__).parents[2] / "promises/format-1/notes.db", tmp_path))
    with closing(sqlite3.connect(store, isolation_level=None)) as database:
        database.execute("UPDATE nodes SET status = 3 WHERE note LIKE '%out of order%'")
    memory = Memory.open(store)
    assert "out of order" not in json.dumps(memory.excerpt().to_dict())
    memory.remove("fact")
    assert b"out of order" not in store.read_bytes()
    assert Memory.open(store).recall("furnace")[0].id == "boiler"


@pytest.mark.parametrize("how", ["user", "scope", "quarantine", "remove", "resolve"])
def test_a_resolved_scenario_holds_no_trace_of_what_the_run_may_not_see(store, how):
    memory = with_secret(Memory.open(store), **({how: "b"} if how in ("user", "scope") else {}))
    vector = memory.embeddings(["secret"])[0]
    if how not in ("user", "scope"):
        getattr(memory, how)(*["f0"] * (how == "resolve"), "secret")
    keys = scenario_of(store).to_dict()
    assert not any(word in json.dumps(keys).lower() for word in ("quillfeather", "secret", str(store.parent)))
    assert (Memory.from_dict(keys["memory"]["store"])._sync.read().vectors @ vector).max() < 0.6
    assert Scenario(**keys).to_dict() == keys
    assert keys["memory"]["store"]["ledger"]["embedder_revision"] == memory.embedder.revision


def test_a_run_sees_the_notes_of_the_user_for_whom_it_acts(store):
    with_secret(Memory.open(store), user="b").add("Mine alone", id="other", user="c")
    with pytest.raises(InputError, match=r"memory\.user"):
        scenario_of(store, "secret")
    for user, count in (("b", 8), ("*", 9)):
        assert len(Scenario(**scenario_of(store, "secret", user=user).to_dict()).library.notes) == count


def test_the_record_of_format_1_keeps_its_private_notes(store):
    keys = scenario_of(store).to_dict()
    keys["memory"]["store"] = with_secret(Memory.open(store), user="b").to_dict() | {"format": 1}
    assert len(Scenario(**Scenario(**keys).to_dict()).library.notes) == 8


def test_writing_back_keeps_what_the_run_could_not_see(store):
    def private_lines():
        return [line for line in memory.export() if "secret" in json.dumps(line)]

    memory = with_secret(Memory.open(store), user="b")
    before = private_lines()
    scenario = scenario_of(store, write_back=True)
    used = scenario.library.fresh_memory()
    for _ in range(8):
        used.learn(used.recall("furnace upkeep for Ben and Ana"), "f0")
    used.rate("f0", "doubt")
    assert scenario.library.write_back(used) == []
    assert private_lines() == before
    assert list(memory.export(user="")) == list(used.export())
    assert palace_gym.run(scenario_of(store)).metrics["visits_per_answer"] == 1


def test_a_private_fact_overrules_a_shared_one_for_its_user_alone(store, tmp_path):
    def values(memory, user):
        return {hit.note.value for hit in memory.recall("Rover", user=user) if hit.note.value}

    memory, other = Memory.open(store), Memory.open(store)
    for user, place in (("", "Yard"), ("u2", "Roof"), ("u1", "Dock")):
        memory.add_fact("Rover", "parked_at", place, user=user, id=place)
    assert values(other, "u1") == {"Yard", "Dock"}
    assert memory.resolve("Dock") == ["Yard"]
    (tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, memory.export())))
    for each in (memory, other, Memory.build(tmp_path / "out.jsonl", embedder="lexical")):
        assert [values(each, user) for user in ("u1", "u2", "u3")] == [{"Dock"}, {"Yard", "Roof"}, {"Yard"}]
    memory.release("Yard")
    assert values(other, "u1") == {"Yard", "Dock"}


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("room 1.12", "room 11.2", 2),
        ("level -1", "level 1", 2),
        ("bay 1-23", "bay 12-3", 2),
        ("grade A+", "grade A-", 2),
        ("C#", "C++", 2),
        ("Acme-Labs", "ACME labs", 1),
        ("Tug-7", "tug 7", 1),
        ("user:ana", "Ana", 1),
    ],
)
def test_a_fact_replaces_only_those_of_its_own_subject(first, second, count):
    memory = Memory([Note.fact(first, "holds", "the archive")], embedder="lexical")
    memory.add_fact(second, "holds", "the canteen", replace=True)
    assert len(memory) == count


@pytest.mark.parametrize("writer", [{"user": "ana"}, {"scope": "east"}])
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_private_note_cannot_take_the_place_of_a_shared_one(store, writer, is_removed):
    memory = Memory.open(store)
    if is_removed:
        memory.remove("f0")
    before = memory.to_dict()
    with pytest.raises(InputError, match="taken by a shared memory"):
        memory.add("The boiler is mine.", id="f0", **writer)
    assert memory.to_dict() == before
    for text in ("My locker is number 12.", "My locker is number 14."):
        memory.add(text, id="locker", **writer)
    assert memory.notes()[-1].text.endswith("14.")


def test_an_id_that_is_taken_while_a_note_is_embedded_is_not_overwritten(store, monkeypatch):
    memory = Memory.open(store)
    embed = memory.embedder.embed

    def embed_while_ben_writes(texts):
        monkeypatch.undo()
        Memory.open(store).add("Ben's note.", id="new", user="ben")
        return embed(texts)

    monkeypatch.setattr(memory.embedder, "embed", embed_while_ben_writes)
    with pytest.raises(InputError, match="another user"):
        memory.add("Ana's note.", id="new", user="ana")
    assert memory.notes()[-1].user == "ben"


def test_a_path_takes_no_link_that_a_hidden_note_made(memory):
    memory.add_all(["We thank Ben Okafor for the cake.", "Parts come from Acme Labs by van."])
    memory.add("I saw Ben Okafor interviewing at Acme Labs.", user="ana")
    ways = {user: memory.path("Ben Okafor", "Acme Labs", user=user)[0] for user in ("ana", "ben")}
    assert len(ways["ana"].steps) == 1
    assert len(ways["ben"].steps) > 2


def test_the_words_of_a_users_question_are_learned_for_that_user_alone(store, tmp_path):
    def found(memory, user):
        return [hit.id for hit in memory.recall("quillfeather", user=user, fresh=True)]

    memory = Memory.open(store)
    for answer in ("f0", "f1"):
        memory.learn(memory.recall("quillfeather", user="ana"), answer)
    (tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, memory.export())))
    for each in (memory, Memory.open(store), Memory.build(tmp_path / "out.jsonl", embedder="lexical")):
        assert (
            found(each, "ana") == found(each, None) == found(each.excerpt(user="ana"), None) == ["f0", "f1"]
        )
        assert found(each, "ben") == []
        seen = [
            each.recall("boiler", user="ben"),
            *each.export(user="ben"),
            each.excerpt(user="ben").to_dict(),
        ]
        assert "quillfeath" not in repr(seen)
