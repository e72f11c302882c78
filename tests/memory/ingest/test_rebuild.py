import json
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from palace_gym import InputError
from palace_gym.memory import Memory

BOILER = "The boiler is serviced every autumn."
GATE = "The gate code is 1111."
KEY = "The spare key is under the pot."


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *paragraphs):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("\n\n".join(paragraphs))


def build(*paths, out="s.db", notice=lambda message: None):
    return Memory.build(paths or ["notes"], out, embedder="lexical", notice=notice)


def texts(memory):
    return sorted(note.text for note in memory.notes())


def id_of(memory, word):
    return next(note.id for note in memory.notes() if word in note.text)


@pytest.fixture
def house():
    """The boiler was taught, the gate refuted and the key removed."""
    write("notes/house.md", "# House", BOILER, GATE, KEY)
    with build() as memory:
        memory.learn(memory.recall("Who does furnace upkeep?"), id_of(memory, "boiler"))
        memory.rate(id_of(memory, "gate"), "refute")
        memory.remove(id_of(memory, "spare"))
        return id_of(memory, "boiler"), id_of(memory, "gate")


def edit(old, new, name="notes/house.md"):
    Path(name).write_text(Path(name).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("change", "path"),
    [
        (lambda: edit("# House", "---\ndate: 2026-03-02\n---\n# House"), "notes"),
        (lambda: edit("# House", "# The house"), "notes"),
        (lambda: edit("The ", "Note: the "), "notes"),
        (lambda: shutil.move("notes/house.md", "notes/home.md"), "notes"),
        (lambda: shutil.move("notes", "docs"), "docs"),
        (lambda: shutil.move("notes/house.md", "home.md"), "home.md"),
        (lambda: None, "notes/house.md"),
        (lambda: None, "."),
    ],
    ids=["date", "heading", "wording", "file", "folder", "moved-out", "one-file", "parent"],
)
def test_what_was_learned_rated_or_removed_outlasts(house, change, path):
    change()
    for _ in range(2):
        memory = build(path)
        assert tuple(note.id for note in memory.notes()) == house
        assert memory.recall("furnace upkeep")[0].id == house[0]
        assert memory.reliability(house[1]).falsity > 0
        assert b"under the pot" not in Path("s.db").read_bytes()


def test_a_corrected_figure_is_no_longer_refuted(house):
    edit("1111", "2222")
    assert build().reliability(house[1]).falsity == 0
    assert b"is 1111" not in Path("s.db").read_bytes()


def test_a_paragraph_that_was_deleted_and_put_back_is_as_it_was(house):
    write("notes/house.md", "Something else.")
    assert texts(build()) == ["Something else."]
    write("notes/house.md", BOILER, GATE, KEY)
    memory = build()
    assert texts(memory) == [BOILER, GATE]
    assert (memory.recall("furnace")[0].id, memory.reliability(house[1]).falsity > 0) == (house[0], True)


@pytest.mark.parametrize("hide", [Memory.quarantine, Memory.remove])
@pytest.mark.parametrize(
    "after",
    [
        ["# The boiler", "The boiler code is 4711. Ask the warden for it.", KEY],
        ["The boiler's code is 4711! Ask the warden for it.", KEY],
        [f"The boiler code is 4711. Ask the warden for it.\n{KEY}"],
        ["The boiler code is 4711.", "Ask the warden for it.", KEY],
        ["The boiler code is 4711. Ask the warden for it."] * 2,
    ],
    ids=["heading", "wording", "merged", "split", "copied"],
)
def test_what_is_hidden_stays_so_until_it_is_released(hide, after):
    write("notes/a.md", "# Boiler", "The boiler code is 4711. Ask the warden for it.", KEY)
    memory = build()
    hide(memory, name := id_of(memory, "4711"))
    write("notes/a.md", GATE, *after)
    for _ in range(2):
        assert [text for text in texts(build()) if "4711" in text or text == GATE] == [GATE]
    if "warden" in after[0] and after[-1] == KEY:
        memory.release(name)
        assert id_of(build(), "4711") == name


def test_a_build_names_what_it_holds_back(house):
    edit("the pot", "the red pot")
    notices = []
    build(notice=notices.append)
    assert "held back" in notices[0]


@pytest.mark.parametrize("folder", ["notes", "docs"])
def test_a_store_that_has_moved_still_updates_in_place(folder):
    write("notes/gate.md", GATE)
    build().close()
    Path("db").mkdir()
    shutil.move("s.db", "db")
    Path("notes").rename(folder)
    write(f"{folder}/gate.md", "The gate code is 2222.")
    assert texts(build(folder, out="db/s.db")) == ["The gate code is 2222."]


def test_a_source_that_is_out_of_reach_keeps_its_memories():
    write("stick/notes.md", BOILER, GATE, KEY)
    build("stick")
    shutil.rmtree("stick")
    write("desk/notes.md", KEY, "Wear gloves.")
    assert texts(build("desk")) == [BOILER, GATE, KEY, "Wear gloves."]


def test_two_files_of_one_name_are_two_notes():
    write("p/README.md", "Wear gloves.", "P only.")
    write("q/README.md", "Wear gloves.", "Q only.")
    assert len(build("p/README.md", "q/README.md", out="both.db")) == 4
    build("p/README.md")
    assert len(build("q/README.md")) == 4
    write("q/README.md", "Q only.")
    assert texts(build("q/README.md")) == ["P only.", "Q only.", "Wear gloves."]


def test_a_readme_takes_no_table_out_of_a_folder_and_an_export_there_is_not_read():
    write("notes/all.jsonl", json.dumps({"text": BOILER}), json.dumps({"text": GATE}))
    build()
    write("notes/README.md", "What this is for.", KEY)
    write("notes/export.jsonl", *map(json.dumps, build().export()))
    write("notes/README.md", "What this is for.")
    edit("1111", "2222", "notes/all.jsonl")
    assert texts(build()) == [BOILER, "The gate code is 2222.", "What this is for."]


def test_building_again_from_an_export_changes_nothing(house):
    write("export.jsonl", *map(json.dumps, build().export()))
    memory = build("export.jsonl", out="new.db")
    memory.learn(memory.recall("furnace"), house[0])
    memory.rate(house[0], "refute")
    memory.quarantine(house[1])
    before = list(memory.export())
    assert list(build("export.jsonl", out="new.db").export()) == before
    memory.remove(house[0])
    build("export.jsonl", out="new.db")
    assert b"furnac" not in Path("new.db").read_bytes()


@dataclass
class Paragraph:
    mark: str  # a word that no edit touches
    words: list[str]
    file: str
    id: str = ""
    is_hidden: bool = False
    is_removed: bool = False
    is_taught: bool = False
    refutations: int = 0


@pytest.mark.parametrize("seed", range(12))
def test_nothing_learned_is_lost_and_nothing_hidden_comes_back(seed):
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices("bcdfghjklmnpqrtvwxz", k=7))

    def new_paragraph():
        return Paragraph(word(), [word() for _ in range(8)], rng.choice(["a.md", "b.md", "sub/a.md"]))

    folder, store, deleted = Path("notes"), Path("s.db"), []
    paragraphs = [new_paragraph() for _ in range(10)]
    for turn in range(12):
        shutil.rmtree(folder, ignore_errors=True)
        for file in {each.file for each in paragraphs}:
            lines = (" ".join([each.mark, *each.words]) for each in paragraphs if each.file == file)
            write(folder / file, f"---\ndate: 2026-03-{turn + 1:02}\n---\n# {word()}", *lines)
        with build(folder, out=store) as memory:
            shown = {note.text.split()[0]: note for note in memory.notes()}
            assert len(memory) == len(shown)
            assert set(shown) == {each.mark for each in paragraphs if not each.is_hidden}
            refutations = {line["id"]: line["refutations"] for line in memory.export() if "id" in line}
            for each in (each for each in paragraphs if not each.is_hidden):
                each.id = each.id or shown[each.mark].id
                assert (shown[each.mark].id, shown[each.mark].text.split()[1:]) == (each.id, each.words)
                assert refutations[each.id] == each.refutations
            taught = {
                end for line in memory.export() if line.get("origin") == "learned" for end in line["link"]
            }
            assert {each.id for each in paragraphs if each.is_taught and not each.is_removed} <= taught
            for each in deleted + [each for each in paragraphs if each.is_removed]:
                assert each.mark.encode() not in store.read_bytes()

            chosen = rng.choice([each for each in paragraphs if not each.is_hidden])
            action = rng.choice(["teach", "teach", "rate", "rate", "remove", "quarantine"])
            if action == "teach":
                memory.learn(memory.recall(word()), chosen.id)
                chosen.is_taught = True
            elif action == "rate":
                memory.rate(chosen.id, "refute")
                chosen.refutations += 1
            else:
                getattr(memory, action)(chosen.id)
                chosen.is_hidden, chosen.is_removed = True, action == "remove"

        for each in rng.sample(paragraphs, 3):
            each.words[rng.randrange(8)] = word()
        rng.choice(paragraphs).file = rng.choice(paragraphs).file
        rng.shuffle(paragraphs)
        deleted.append(paragraphs.pop())
        paragraphs.append(new_paragraph())
        if rng.random() < 0.4:
            old, new = rng.choice(paragraphs).file, f"{word()}.md"
            for each in paragraphs:
                each.file = new if each.file == old else each.file
        if rng.random() < 0.3:
            folder = folder.rename(word())
        if rng.random() < 0.3:
            (home := Path(word())).mkdir()
            store = store.rename(home / store.name)


def test_a_note_that_left_its_file_and_was_added_by_hand_outlasts_a_build():
    write("notes.jsonl", *(json.dumps({"text": text}) for text in (BOILER, KEY)))
    build("notes.jsonl")
    write("notes.jsonl", json.dumps({"text": BOILER}))
    build("notes.jsonl").add(KEY)
    assert texts(build("notes.jsonl")) == [BOILER, KEY]


def test_a_build_does_not_erase_a_text_that_was_added_under_a_files_id():
    write("notes/house.md", BOILER)
    memory = build()
    memory.add(KEY, id=id_of(memory, "boiler"))
    assert texts(build()) == [BOILER, KEY]

    write("gate.jsonl", json.dumps({"id": "gate", "text": GATE}))
    build("gate.jsonl").add("The gate code is 2222.", id="gate")
    with pytest.raises(InputError, match="an earlier add"):
        build("gate.jsonl")
    write("gate.jsonl", json.dumps({"id": "gate", "text": "The gate code is 2222."}))
    assert len(build("gate.jsonl")) == 3
