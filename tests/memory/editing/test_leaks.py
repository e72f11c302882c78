"""A private or removed note does not get out through a file, a copy, a run or a link."""

import json
import os
import stat
from pathlib import Path

import pytest

import palace_gym
from palace_gym import InputError, Scenario
from palace_gym.memory import Memory, Note, read_notes, read_questions

LOCKER = "My locker is number 12."


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    former = os.umask(0o022)
    yield
    os.umask(former)


def build(name, text=None):
    """The memory, and the build's notices."""
    if text is not None:
        Path(name).write_text(text)
    notices = []
    return Memory.build(name, "built.db", embedder="lexical", notice=notices.append), " ".join(notices)


def inquiry(store, **keys):
    questions = [{"text": "Who does quillfeather upkeep of the boiler?", "evidence": "f0"}]
    jobs = {"kind": "inquiry", "questions": questions, "count": 1}
    return Scenario(steps=40, palace={"memory": str(store)}, agents={"count": 1}, jobs=jobs, memory=keys)


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize("key", ["user", "scope"])
@pytest.mark.parametrize(
    "front", ["{}: ana", "title: A: B\n{} : 'ana' # mine", 'tags: [a]\n"{}": ana', "{}:\n  ana\n# end"]
)
def test_front_matter_makes_a_note_private(key, front):
    build("a.md", LOCKER)
    memory, _ = build("a.md", f"---\n{front.format(key)}\n---\n{LOCKER}")
    assert [len(memory.recall("locker", **{key: name})) for name in ("ana", "ben")] == [1, 0]


@pytest.mark.parametrize(
    "front",
    [
        "---\nuser: [ana, ben]\n---",
        "---\nuser:\n- ana\n---",
        "---\nuser: ana\nUser: ben\n---",
        "---\nuser: {{name}}\n---",
        "---\nuser:ana\n---",
        "---\nuser: #ana\n---",
        "---\ntitle: A\n user: ana\n---",
        "---\n# mine\nuser: ana\n---",
        "\n---\nuser: ana\n---",
        "---\nuser: ana",
        '+++\nscope = "east"\n+++',
    ],
)
def test_an_owner_that_cannot_be_read_is_refused(front):
    with pytest.raises(InputError, match=r"a\.md, line \d"):
        build("a.md", f"{front}\n{LOCKER}")
    assert not Path("built.db").exists()


@pytest.mark.parametrize(
    ("name", "text", "named"),
    [
        ("a.md", "---\nowner: ana\nlast-seen: x\n---\nA", ["'owner' (did you mean 'user'?)", "'last-seen'"]),
        ("a.md", "---\ndate: 3 May\nauthor:\n- Ana\n- Ben\n---\nA", ["'date'", "'author'", "a.md"]),
        ("a.md", "---\ndate: 2026-03-02\nauthor: Ana\ntitle:\nuser:\n---\nA", []),
        ("a.csv", "text,type,subject\nA,bug,B", ["'type'", "'subject'"]),
        ("a.jsonl", '{"text": "A", "user_id": "ana"}', ["'user_id' (did you mean 'user'?)"]),
    ],
)
def test_no_key_is_passed_over_in_silence(name, text, named):
    _, notices = build(name, text)
    assert all(each in notices for each in named)
    told = []
    read_notes(name, told.append)
    assert " ".join(told).count("not read") == notices.count("not read")
    assert bool(notices) == bool(named)


def test_nor_is_a_key_of_an_export_or_a_question(memory):
    lines = [line | {"usr": "ana"} for line in memory.export()]
    assert "read: 'usr' (did you mean 'user'?)." in build("a.jsonl", "\n".join(map(json.dumps, lines)))[1]
    Path("q.jsonl").write_text('{"text": "Why?", "user": "ben"}')
    with pytest.warns(UserWarning, match="not read: 'user'"):
        read_questions("q.jsonl")


@pytest.mark.parametrize("key", ["user", "scope"])
def test_the_words_that_a_run_learns_belong_to_its_user(store, key):
    palace_gym.run(inquiry(store, write_back=True, **{key: "ana"}))
    memory = Memory.open(store)
    assert [len(memory.recall("quillfeather", **{key: name})) for name in ("ana", "ben")] == [1, 0]
    assert "quillfeath" not in json.dumps(list(memory.export(**{key: "ben"})))


@pytest.mark.parametrize(("mode", "wanted"), [(0o600, 0o600), (0o640, 0o640), (0o400, 0o600), (0o666, 0o644)])
def test_a_copy_is_no_more_open_than_its_store(store, mode, wanted):
    store.chmod(mode)
    memory = Memory.open(store)
    for number, copy in enumerate((memory, memory.copy().copy(), memory.excerpt(user="ana"))):
        copy.save(f"{number}.db")
        assert mode_of(f"{number}.db") == wanted


def test_nor_is_an_export_or_the_file_that_write_back_falls_back_on(store):
    from palace_gym.cli.memory import export

    store.chmod(0o600)
    scenario = inquiry(store, write_back=True)
    Memory.open(store).add("The gutter leaks.")
    palace_gym.run(scenario)
    export(store, Path("new/out.jsonl"))
    assert mode_of("store-learned-1.db") == mode_of("new/out.jsonl") == 0o600


def test_a_hidden_note_changes_nothing_of_what_a_user_recalls():
    shared = ["We thank Ben Okafor for the cake.", "Parts come from Acme Labs by van.", "I owe Ben Okafor."]
    private = [
        Note("I saw Ben Okafor interviewing at Acme Labs.", user="ana", wing="ana"),
        Note("I want to join Acme Labs.", author="Ben Okafor", type="goal", user="ana", wing="ana"),
    ]
    answers = []
    for notes in (shared, shared + private):
        memory = Memory(notes, embedder="lexical").copy(shared=40, together=10)
        if notes != shared:
            memory.recall("van", user="ana")
        answers.append([memory.recall(text, user="ben", depth=2) for text in ("cake", "parts", "owe")])
    assert answers[0] == answers[1]
    assert "@entity/acmelabs" in memory.recall("cake", user="ana", fresh=True).energies


@pytest.mark.parametrize("how", ["remove", "quarantine", "resolve"])
def test_a_paragraph_stays_hidden_when_its_id_gets_another_text(how):
    memory, _ = build("a.md", f"The boiler is old.\n\n{LOCKER}")
    boiler, locker = (note.id for note in memory.notes())
    getattr(memory, how)(*[boiler] * (how == "resolve"), locker)
    memory.add("Salt is in the shed.", id=locker)
    memory.release(locker)
    for _ in range(2):
        assert [note.text for note in build("a.md")[0].notes()] == [
            "The boiler is old.",
            "Salt is in the shed.",
        ]
    assert b"locker" not in Path("built.db").read_bytes()
    memory.release(f"{locker}-removed")
    assert len(build("a.md")[0]) == 3


def test_nor_does_it_return_when_another_file_takes_its_id():
    memory, _ = build("a.md", LOCKER)
    locker = memory.notes()[0].id
    memory.remove(locker)
    build("b.jsonl", json.dumps({"id": locker, "text": "Salt is in the shed."}))
    assert [note.text for note in build("a.md")[0].notes()] == ["Salt is in the shed."]


def test_records_are_shut_to_those_who_may_not_read_the_store(store):
    for mode, wanted in ((0o644, 0o755), (0o640, 0o750), (0o600, 0o700)):
        store.chmod(mode)
        palace_gym.run(inquiry(store), out=f"run-{mode}")
        assert mode_of(f"run-{mode}") == wanted
